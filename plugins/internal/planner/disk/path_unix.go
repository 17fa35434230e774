//go:build !windows

package disk

import "strings"

// absolute returns the path that name means wherever it is used, if there is one.
func absolute(name string) (string, bool) { return name, strings.HasPrefix(name, "/") }
