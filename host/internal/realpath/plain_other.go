//go:build unix && !linux

package realpath

func resolvePlain(string) (Path, bool) { return Path{}, false }
