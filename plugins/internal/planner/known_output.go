package planner

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
)

// currentBranch returns the branch that is checked out in the repository around dir.
func (p *planner) currentBranch(dir string) value {
	top, ok := p.repository(dir)
	if !ok {
		return value{}
	}
	head, _ := p.disk.ReadFile(disk.Join(top, ".git/HEAD"))
	branch, ok := strings.CutPrefix(strings.TrimSuffix(head, "\n"), "ref: refs/heads/")
	// A repository that keeps its references in tables has this name there.
	if !ok || branch == ".invalid" {
		return value{}
	}
	return knownValue(branch)
}

// repository returns the top of the work tree around dir, unless the command may have changed it by now.
func (p *planner) repository(dir string) (string, bool) {
	_, moved := p.getenv("GIT_DIR")
	top, ok := p.disk.Repository(dir)
	return top, ok && !moved && !p.changes.some
}

// goEnv returns what `go env` prints for GOPATH or GOMODCACHE.
func (p *planner) goEnv(name string) value {
	if p.pathsExported || p.isHarmless("GOPATH") || p.isHarmless("GOMODCACHE") || p.opts.OS == "windows" {
		return value{}
	}
	gopath := cmp.Or(p.goSetting("GOPATH"), filepath.Join(p.home, "go"))
	if name == "GOPATH" {
		return knownValue(gopath)
	}
	first, _, _ := strings.Cut(gopath, ":")
	return knownValue(cmp.Or(p.goSetting(name), filepath.Join(first, "pkg/mod")))
}

// goSetting returns a setting of the go command from the environment, or else from the file that `go env -w` writes.
func (p *planner) goSetting(name string) string {
	setting, _ := p.getenv(name)
	if setting != "" {
		return setting
	}
	config, _ := p.getenv("XDG_CONFIG_HOME")
	config = cmp.Or(config, filepath.Join(p.home, ".config"))
	if p.opts.OS == "darwin" {
		config = filepath.Join(p.home, "Library/Application Support")
	}
	file, _ := p.getenv("GOENV")
	content, _ := p.disk.ReadFile(cmp.Or(file, filepath.Join(config, "go/env")))
	for line := range strings.Lines(content) {
		if text, ok := strings.CutPrefix(line, name+"="); ok {
			setting = strings.TrimSuffix(text, "\n")
		}
	}
	return setting
}
