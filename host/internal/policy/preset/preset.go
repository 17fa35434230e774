// Package preset holds the sets of rules that come with errand. Each is an HCL
// file in this folder, and is named for it.
//
// A preset holds rules, and two things that only presets have:
//
//   - An allow rule may have registries, which are scripts for /bin/sh. The host
//     of each URL that they print is allowed.
//   - A sandbox block holds writable, read_only, outside and visible_unless_secret,
//     and cache "PROGRAM" blocks with a writable of their own. A writable path may
//     have braces, and may start with $VARIABLE.
//
// Add the commands that a preset decides to a table in test/e2e/testdata/decisions.
// Every errand process parses the presets that its configuration names, and
// BenchmarkStarter in package config measures that.
package preset

import (
	"embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed *.hcl
var files embed.FS

// Names lists the presets in alphabetical order.
func Names() []string {
	entries, _ := files.ReadDir(".") // an embedded folder can always be read
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".hcl")
	}
	return names
}

// Source returns the HCL of a preset.
func Source(name string) ([]byte, error) {
	source, err := files.ReadFile(name + ".hcl")
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q; the presets are: %s", name, strings.Join(Names(), ", "))
	}
	return source, nil
}

// File returns the name by which a preset's rules are cited.
func File(name string) string { return "presets/" + name + ".hcl" }

// IsFile reports whether a rule's file is a preset.
func IsFile(file string) bool {
	return slices.ContainsFunc(Names(), func(name string) bool { return File(name) == file })
}
