// Package environ makes the environment of commands: the login shell's, the
// host's, an overlay that keeps programs from waiting for a person, the
// operator's changes and the plugins' bin folders.
package environ

import (
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

// defaultPath is for an environment that has no PATH. Bash's own default may
// hold the working directory.
const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// overlay keeps programs from starting a pager or an editor, coloring their
// output and asking for credentials. CI is not among them: it changes what
// builds and tests do.
var overlay = []string{
	"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"TERM=dumb", "NO_COLOR=1", "CLICOLOR=0",
	"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1", "SSH_ASKPASS_REQUIRE=never",
	"PIP_NO_INPUT=1", "DEBIAN_FRONTEND=noninteractive",
}

// notInherited would undo the overlay, or describes the host's own terminal.
// ENV is a file for shells to source, but the operator may set it: it is also a
// common name for a deployment's stage.
var notInherited = []string{
	"FORCE_COLOR", "CLICOLOR_FORCE", "COLORTERM", "GIT_ASKPASS", "SSH_ASKPASS", "SUDO_ASKPASS",
	"GPG_TTY", "COLUMNS", "LINES", "ENV",
}

// Barred reports whether a variable never reaches a command, whoever sets it.
func Barred(name string) bool {
	switch name {
	// go-plugin's, which would make a plugin that a command starts by hand serve and hang.
	case "ERRAND_PLUGIN_COOKIE", "PLUGIN_MIN_PORT", "PLUGIN_MAX_PORT", "PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_CLIENT_CERT",
		"PLUGIN_MULTIPLEX_GRPC", "PLUGIN_UNIX_SOCKET_DIR", "PLUGIN_UNIX_SOCKET_GROUP":
		return true
	// Those that make Bash run other code, or read a command otherwise than it was planned.
	case "BASH_ENV", "SHELLOPTS", "BASHOPTS", "BASH_COMPAT", "BASH_XTRACEFD", "BASH_ARGV0", "BASH_LOADABLES_PATH",
		"POSIXLY_CORRECT", "POSIX_PEDANTIC", "CDPATH", "GLOBIGNORE", "GLOBSORT", "EXECIGNORE", "FUNCNEST", "IFS",
		"PS4", "PROMPT_COMMAND", "TMOUT":
		return true
	// Each command has its own.
	case "PWD", "OLDPWD", "_":
		return true
	}
	return strings.HasPrefix(name, "BASH_FUNC_") || strings.HasPrefix(name, "__BASH_FUNC<")
}

// Build returns the environment of commands as NAME=VALUE, sorted by name.
// Login is what the login shell adds, if it was asked.
func Build(config sdk.Environment, login []string) []string {
	host, vars := parse(config.Host), parse(login)
	search := mergePath(splitPath(host.get("PATH")), splitPath(vars.get("PATH")))
	maps.Copy(vars, host)
	vars.set("PATH", joinPath(search))

	for _, name := range notInherited {
		delete(vars, key(name))
	}
	maps.Copy(vars, parse(overlay))

	maps.DeleteFunc(vars, func(name, _ string) bool { return matchesAny(config.Unset, name) })
	for name, value := range config.Set {
		vars.set(name, value)
	}
	maps.DeleteFunc(vars, func(name, _ string) bool { return Barred(name) })

	search = splitPath(vars.get("PATH"))
	if len(search) == 0 && runtime.GOOS != "windows" {
		search = splitPath(defaultPath)
	}
	vars.set("PATH", joinPath(slices.Concat(slices.DeleteFunc(slices.Clone(config.BinDirs), UnfitForPath), search)))
	return vars.list()
}

// UnfitForPath reports whether a folder on PATH would mean some other folder.
func UnfitForPath(dir string) bool {
	return !filepath.IsAbs(dir) || strings.ContainsRune(dir, filepath.ListSeparator)
}

// Get returns the value of a variable in a list of NAME=VALUE, or "".
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		have, value, _ := strings.Cut(entry, "=")
		if key(have) == key(name) {
			return value
		}
	}
	return ""
}

// mergePath keeps the host's entries in their order, and puts each that only
// the login shell has before the first shared one that follows it there.
func mergePath(host, login []string) []string {
	merged := slices.Clone(host)
	var waiting []string
	for _, dir := range login {
		same := func(other string) bool { return filepath.Clean(other) == filepath.Clean(dir) }
		at := slices.IndexFunc(merged, same)
		switch {
		case slices.ContainsFunc(host, same):
			merged, waiting = slices.Insert(merged, at, waiting...), nil
		case at < 0 && filepath.IsAbs(dir) && !slices.ContainsFunc(waiting, same):
			waiting = append(waiting, dir)
		}
	}
	return append(merged, waiting...)
}

// splitPath leaves out empty entries, which are slips that mean the working directory.
func splitPath(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == filepath.ListSeparator })
}

func joinPath(dirs []string) string { return strings.Join(dirs, string(filepath.ListSeparator)) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(key(pattern), name) // the host refuses a malformed pattern
		return matched
	})
}

// variables maps the key of each name to its NAME=VALUE.
type variables map[string]string

// key is what names are compared by.
func key(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func parse(env []string) variables {
	vars := make(variables, len(env))
	for _, entry := range env {
		if name, _, ok := strings.Cut(entry, "="); ok && name != "" {
			vars[key(name)] = entry
		}
	}
	return vars
}

func (v variables) get(name string) string {
	_, value, _ := strings.Cut(v[key(name)], "=")
	return value
}

func (v variables) set(name, value string) { v[key(name)] = name + "=" + value }

func (v variables) list() []string {
	env := make([]string, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		env = append(env, v[name])
	}
	return env
}
