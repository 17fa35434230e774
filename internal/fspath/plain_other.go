//go:build unix && !linux

package fspath

func resolvePlain(string) (Path, bool) { return Path{}, false }
