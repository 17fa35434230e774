package planner

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// changeDir plans cd, pushd and popd. Where the new folder is not known, later
// paths are planned from the old one, so that deny rules still see them.
func (p *planner) changeDir(args []arg, s state) outcome {
	p.harmless(args)
	name := args[0].Text
	if name != "cd" {
		p.bashOnly(name)
	}
	target, physical := p.destination(args, &s)
	if p.overLimit() {
		return eitherWay(s)
	}
	if target == "" || len(s.dir())+len(target) > disk.MaxPath {
		p.unanalyzed("the folder that %s goes to is not known", programs.Joined(args).Text)
		return eitherWay(s)
	}
	p.spend(len(s.dir()) / 32)
	moved := s
	moved.dirs, moved.previous = p.cdResults(s.dir(), target, physical), s.dir()
	switch name {
	case "pushd":
		moved.pushed = append(slices.Clip(s.pushed[max(0, len(s.pushed)-maxDirs):]), s.dir())
	case "popd":
		moved.pushed = s.pushed[:len(s.pushed)-1]
	}
	for _, dir := range moved.dirs {
		p.Add(sdk.Read(dir))
	}
	if len(moved.dirs) == 1 && p.surelyEnters(s.dir(), target, moved.dir()) {
		return outcome{moved, s.unreached()}
	}
	if name == "popd" {
		s.pushed = nil
	}
	return outcome{moved, s}
}

// destination returns the folder that the command names, or "" if it is not known.
func (p *planner) destination(args []arg, s *state) (target string, physical bool) {
	name, operands := args[0].Text, args[1:]
	for name == "cd" && len(operands) > 0 && (operands[0].Is("-L") || operands[0].Is("-P")) {
		physical, operands = operands[0].Is("-P"), operands[1:]
	}
	ended := len(operands) > 0 && operands[0].Is("--")
	if ended {
		operands = operands[1:]
	}
	switch {
	case len(operands) == 0 && name == "cd":
		return p.home, physical
	case len(args) == 1 && name == "popd" && len(s.pushed) > 0:
		return s.pushed[len(s.pushed)-1], false
	case len(operands) != 1 || operands[0].Unknown || name == "popd":
		return "", false
	}
	target = operands[0].Text
	if target == "-" {
		return s.previous, physical
	}
	if searched, _ := p.getenv("CDPATH"); searched != "" || !ended && strings.IndexAny(target, "-+") == 0 {
		return "", false
	}
	return target, physical
}

// cdResults returns where a cd may end up. Bash takes ".." from the path as it
// is written, and falls back on what it means to the kernel. Through a link,
// those differ.
func (p *planner) cdResults(dir, target string, physical bool) []string {
	path := disk.Join(dir, target)
	logical := filepath.Clean(path)
	if !physical && !strings.Contains(path, "..") {
		return []string{logical}
	}
	resolved, exists := p.disk.Resolve(path)
	if _, sure := p.disk.Through(path+"/", true); !sure {
		return []string{path}
	}
	switch {
	case physical && exists:
		return []string{resolved}
	case physical:
		return []string{path}
	case exists && !p.sameFolder(logical, resolved):
		return []string{logical, resolved}
	}
	return []string{logical}
}

func (p *planner) sameFolder(a, b string) bool {
	infoA, infoB := p.disk.Stat(a), p.disk.Stat(b)
	return infoA != nil && infoB != nil && os.SameFile(infoA, infoB)
}

// surelyEnters reports whether a cd cannot fail. Once the command has changed
// files, that holds only of going back to where it came from.
func (p *planner) surelyEnters(dir, target, dest string) bool {
	if p.changes.some {
		above := dest != dir && fspath.Within(dir, dest)
		if !above && dest != filepath.Clean(p.opts.Dir) || p.disk.Touched(dest) {
			return false
		}
	}
	// Looking inside needs the same permission as entering.
	info := p.disk.Stat(disk.Join(dir, target) + "/.")
	return info != nil && info.Mode()&fs.ModeDir != 0
}

func (p *planner) readPath(name string, s *state) { p.Add(sdk.Read(disk.Join(s.dir(), name))) }
