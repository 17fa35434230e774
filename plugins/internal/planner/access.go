package planner

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// hazards are facts about a command that make it unanalyzed only in pairs. The
// order of a pair is ignored, since a loop or a background job can reverse it.
type hazards struct {
	// Opening /dev/stdout opens the file behind it again. After a redirection
	// such as 1<file, that would write a file that the plan only reads.
	descriptorsSwapped, streamReopened bool
	// A glob can match a new file whose name looks like an option.
	globbed, optionLikeFile bool
	// A listing, as by find, can meet a new link, or a new file whose name does not stay one word.
	listed, oddFile bool
	// In a locale such as GBK, the last byte of a UTF-8 character can join the
	// backslash, bar or backquote after it.
	localeChanged, multibyteBeforeSyntax bool
	// concurrent is set by a pipe or a background job, in which a new link can
	// be there before a command that is written ahead of it.
	concurrent bool
	// inputReplaced is set by `exec <file`.
	inputReplaced bool
	// arrays is set once there is an array, to which export assigns as code.
	arrays bool
	// ignoresChanged is set by a write that may outdate a listing by git or rg.
	ignoresChanged bool
}

// Add implements [programs.Planner].
func (p *planner) Add(effect sdk.Effect) {
	switch effect.Kind {
	case sdk.KindRun:
		effect.Harmless = effect.Harmless || p.speculative
		if p.speculative && effect.Words[0].Unknown {
			return
		}
		if p.launcher != nil && !effect.Harmless {
			if effect.Written != nil {
				p.effects.add(sdk.Effect{Kind: sdk.KindRun, Words: effect.Words, Written: effect.Written, Harmless: true})
			}
			effect.Written = p.launcher
		}
	case sdk.KindConnect:
		effect.Possible = effect.Possible || p.speculative
	case sdk.KindUnanalyzed:
		if p.speculative {
			return
		}
	default:
		p.changes.some = p.changes.some || effect.Kind == sdk.KindWrite && effect.Path != "/dev/null"
		p.access(effect)
		return
	}
	p.effects.add(effect)
}

// AddCopied implements [programs.Planner].
func (p *planner) AddCopied(write sdk.Effect) bool {
	if p.effects.full() || p.effects.copied >= maxCopied {
		return false
	}
	p.effects.copied++
	p.changes.newFiles = true // assumed, to save a look at each
	p.Add(write)
	return true
}

// access adds a read or a write.
func (p *planner) access(effect sdk.Effect) {
	if p.speculative {
		effect.Possible, effect.Tree = true, false
		effect.Listed, effect.Files = false, nil
	}
	if p.effects.full() || p.device(effect) {
		return
	}
	if !filepath.IsAbs(effect.Path) || len(effect.Path) > disk.MaxPath {
		if !effect.Possible {
			p.unanalyzed("the path %s cannot be followed", effect.Path)
		}
		return
	}
	if effect.Kind == sdk.KindWrite && p.writtenHere != nil {
		p.writtenHere[effect.Path] = true
	}
	p.noteIgnoreChange(effect)
	if p.effects.add(effect) && effect.Kind == sdk.KindWrite && !effect.Possible {
		p.disk.Create(effect.Path)
		p.changes.newFiles = p.changes.newFiles || p.disk.Lstat(effect.Path) == nil
		p.hazards.oddFile = p.hazards.oddFile || p.isOddNewFile(effect.Path)
		p.hazards.optionLikeFile = p.hazards.optionLikeFile || !effect.NoFollow && strings.HasPrefix(filepath.Base(effect.Path), "-")
	}
	p.throughLinks(effect)
}

// markPossibleWrites leaves to the sandbox the writes that depend on whether a cd
// fails, if it would stop them. The host refuses a call for a certain one.
func (p *planner) markPossibleWrites() {
	if p.opts.Unwritable == nil {
		return
	}
	for i := range p.effects.list {
		e := &p.effects.list[i]
		if e.Kind == sdk.KindWrite && p.uncertainWrites[e.Path] && p.opts.Unwritable(e.Path) {
			e.Possible = true
		}
	}
}

// isOddNewFile reports whether a path is a new file whose name xargs or Bash would take apart, or take for an option.
func (p *planner) isOddNewFile(path string) bool {
	name, _ := fspath.Rel(path, p.opts.Dir)
	odd := !programs.StaysOneWord(name, `'"\*?[`) || strings.Contains("/"+name, "/-")
	return odd && p.disk.Lstat(path) == nil
}

// InWorkspace implements [programs.Planner]. A workspace that holds the home
// folder has no inside, as to the policy.
func (p *planner) InWorkspace(path string, noFollow bool) bool {
	if p.workspace == "" {
		p.workspace, _ = p.disk.Target(p.opts.Workspace, false)
	}
	target, ok := p.disk.Target(path, noFollow)
	return ok && p.workspace != "" && fspath.Within(target, p.workspace) && !fspath.Within(p.opts.Home, p.opts.Workspace)
}

// MayList implements [programs.Planner].
func (p *planner) MayList() bool {
	return !p.changes.unseen && !p.changes.newFiles && !p.speculative && !p.overLimit()
}

// UseListing implements [programs.Planner].
func (p *planner) UseListing() { p.hazards.listed = true }

// ReadFile implements [programs.Planner].
func (p *planner) ReadFile(path string) (string, bool) {
	if p.changes.unseen {
		return "", false
	}
	p.filesRead = append(p.filesRead, path)
	return p.disk.ReadFile(path)
}

// throughLinks adds what an access means once the command's own links are there.
func (p *planner) throughLinks(effect sdk.Effect) {
	if p.disk.Placements() == 0 {
		return
	}
	targets, sure := p.disk.Through(effect.Path, !effect.NoFollow)
	if !sure && (!effect.Possible || effect.Kind == sdk.KindWrite) {
		p.unanalyzed("%s may lead through a link that the command itself puts there", effect.Path)
	}
	for _, target := range targets {
		effect.Path, effect.Listed, effect.Files = target, false, nil
		if effect.Kind == sdk.KindWrite && !p.speculative {
			effect.Possible = effect.Possible && p.InWorkspace(target, false)
		}
		p.noteIgnoreChange(effect)
		if p.effects.add(effect) {
			p.throughLinks(effect)
		}
	}
}

// device reports whether an access is to something that is no file.
func (p *planner) device(effect sdk.Effect) bool {
	if !effect.NoFollow {
		switch effect.Path {
		case "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom":
			return true
		case "/dev/stdin", "/dev/fd/0", "/dev/stdout", "/dev/fd/1", "/dev/stderr", "/dev/fd/2":
			input := effect.Path == "/dev/stdin" || effect.Path == "/dev/fd/0"
			p.hazards.streamReopened = true
			p.hazards.descriptorsSwapped = p.hazards.descriptorsSwapped || !effect.Possible && input != (effect.Kind == sdk.KindRead)
			return true
		}
	}
	if strings.Contains(effect.Path, "/dev/") || strings.Contains(effect.Path, "/proc/") {
		clean := path.Clean(effect.Path)
		for _, prefix := range [...]string{"/dev/fd/", "/dev/std", "/proc/self/", "/proc/thread-self/"} {
			if strings.HasPrefix(clean, prefix) || strings.HasPrefix(effect.Path, prefix) {
				p.unanalyzed("%s means something else to each process", effect.Path)
				return true
			}
		}
	}
	return false
}

// finish adds what only the whole command shows.
func (p *planner) finish() {
	p.dropOutdatedListings()
	if p.hazards.concurrent {
		for _, effect := range p.effects.list {
			if effect.Path != "" && p.disk.HasLinks() {
				p.throughLinks(effect)
			}
		}
	}
	if p.hazards.descriptorsSwapped && p.hazards.streamReopened {
		p.unanalyzed("a standard stream is opened again by name, and may be another file by then")
	}
	for _, path := range p.filesRead {
		if p.disk.Overwritten(path) {
			p.unanalyzed("what the command does depends on %s, which it also changes", path)
		}
	}
	for _, bin := range p.venvFolders {
		if p.disk.Created(bin) {
			p.unanalyzed("the command changes %s, where it looks for programs", bin)
		}
	}
	if p.hazards.listed && (p.hazards.oddFile || p.disk.Placements() > 0) {
		p.unanalyzed("the files that the command lists may be ones that it makes or moves")
	}
	if p.hazards.globbed && p.hazards.optionLikeFile {
		p.unanalyzed("a glob may match a new file whose name looks like an option")
	}
	if p.hazards.localeChanged && p.hazards.multibyteBeforeSyntax {
		p.unanalyzed("in the locale that it sets, Bash may cut the command's characters differently")
	}
	if p.overLimit() || p.effects.full() || p.disk.Exhausted() {
		p.unanalyzed("the command is too large to follow in full")
	}
}

// harmless adds a run that needs no rule.
func (p *planner) harmless(args []arg) { p.Add(programs.Run(args, true)) }
