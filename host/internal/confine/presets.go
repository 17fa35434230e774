package confine

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/ancestors"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/fspath"
)

// withOutside adds the commands that presets run outside the sandbox. A sandbox
// that has no network gets none, since they all use it.
func withOutside(settings config.Sandbox, presets []policy.Preset) config.Sandbox {
	if settings.Network == config.NetworkOff {
		return settings
	}
	settings.Outside = slices.Clone(settings.Outside)
	for _, preset := range presets {
		for _, p := range preset.Outside {
			settings.Outside = append(settings.Outside, config.RunPattern{Run: p.Run, Text: p.Text})
		}
	}
	return settings
}

// addPresetPaths adds to a layout what the presets need. Unlike the operator's own
// paths, one that the sandbox could not take is left out, and refuses nothing.
func (b *Boundary) addPresetPaths(l *layout) {
	env := b.commandEnv(nil)
	guarded := resolveAll(slices.Concat(l.hidden, b.caller.Protected))
	canGrant := func(path string) bool {
		target := resolve(path)
		if withinAny(target, guarded) || fspath.Within(resolve(b.caller.Home), target) && path != "/tmp" {
			return false
		}
		holdsGuarded := slices.ContainsFunc(guarded, func(inner string) bool { return fspath.Within(inner, target) })
		return l.noNamespaces == nil || !holdsGuarded
	}
	for _, preset := range b.presets {
		for _, folder := range preset.Writable {
			path := b.placeInHome(folder.Path, env)
			if filepath.IsAbs(path) && isNeeded(path, folder.Program) && canGrant(path) && !slices.Contains(l.writable, path) {
				l.writable = append(l.writable, path)
			}
		}
	}
}

// presetsReadOnly places the presets' read-only paths in each folder from the
// workspace up to top, since editors and clients look for their settings there too.
func (b *Boundary) presetsReadOnly(top string) (paths []string) {
	for _, folder := range ancestors.UpTo(b.caller.Workspace, top) {
		for _, preset := range b.presets {
			for _, name := range preset.ReadOnly {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	// A workspace such as .claude/skills/mine must stay writable.
	return slices.DeleteFunc(paths, func(path string) bool { return fspath.Within(b.caller.Workspace, path) })
}

// isNeeded keeps the sandbox from creating the cache of a program that the user lacks.
func isNeeded(folder, program string) bool {
	if isFolder(folder) {
		return true
	}
	_, err := exec.LookPath(program)
	return err == nil && !exists(folder)
}

// placeInHome replaces the ~ or $VARIABLE that a path starts with. It returns ""
// if the variable is not set to one absolute path.
func (b *Boundary) placeInHome(path string, env []string) string {
	first, rest, _ := strings.Cut(path, "/")
	if first == "~" {
		return filepath.Join(b.caller.Home, rest)
	}
	name, isVariable := strings.CutPrefix(first, "$")
	if !isVariable {
		return path
	}
	value := environ.Get(env, name)
	if !filepath.IsAbs(value) || strings.ContainsRune(value, filepath.ListSeparator) {
		return ""
	}
	return filepath.Join(value, rest)
}

// credential matches a setting that may hold one, and a URL with a user.
var credential = regexp.MustCompile(`(?i)_auth|token|passw|secret|key|://[^/\s]*@`)

// mayHoldCredential is true also of a file that cannot be read.
func mayHoldCredential(path string) bool {
	content, err := os.ReadFile(path)
	return err != nil || credential.Match(content)
}

// toolSettings returns the denied files that commands may read while they hold no credential.
func (b *Boundary) toolSettings() (paths []string) {
	for _, preset := range b.presets {
		for _, name := range preset.VisibleUnlessSecret {
			paths = append(paths, resolve(b.placeInHome(name, nil)))
		}
	}
	return paths
}
