// Package buildinfo says which build of errand is running.
package buildinfo

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// The Makefile sets these through the linker. Without it, what the go command
// has put in the binary is all there is.
var version, commit string

const (
	// commitLength is that of the commit in a pseudo-version.
	commitLength = 12
	// timeLength is that of the time before it.
	timeLength = len("20060102150405")
)

// Version is the release, or "dev" if that is not known.
func Version() string {
	if version != "" {
		return version
	}
	return cmp.Or(moduleVersion(embedded()), "dev")
}

// Commit is the revision of the source, or "unknown". After `go install` of a
// tagged release it is the tag, since the go command then keeps no hash.
func Commit() string {
	if commit != "" {
		return commit
	}
	return cmp.Or(revision(embedded()), "unknown")
}

func embedded() *debug.BuildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info
	}
	return &debug.BuildInfo{}
}

func moduleVersion(info *debug.BuildInfo) string {
	if info.Main.Version == "(devel)" {
		return ""
	}
	return info.Main.Version
}

func revision(info *debug.BuildInfo) string {
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value[:min(len(setting.Value), commitLength)]
		}
	}
	// A commit with no tag has a pseudo-version, which ends in TIME-COMMIT.
	name := moduleVersion(info)
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' })
	if n := len(parts); n > 2 && len(parts[n-2]) == timeLength && len(parts[n-1]) == commitLength {
		return parts[n-1]
	}
	return name
}
