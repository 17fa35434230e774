// Package buildinfo says which build of errand is running.
package buildinfo

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// The Makefile sets these through the linker.
var version, commit string

// Version is the release, or "dev" if that is not known.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// Commit is the revision of the source, or "unknown".
func Commit() string {
	info, ok := debug.ReadBuildInfo()
	if commit != "" || !ok {
		return cmp.Or(commit, "unknown")
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	// `go install` of an untagged commit gives v0.0.0-TIME-COMMIT.
	if parts := strings.Split(info.Main.Version, "-"); len(parts) >= 3 {
		return parts[len(parts)-1]
	}
	return "unknown"
}
