// Package planner tells what a shell command would do, without running it.
//
// It walks a real parse in the order in which Bash would run it, and keeps what
// is certain on the way: the working directory and the variables that the
// command sets. It plans only from the syntax that it knows to be safe. The
// rest is unanalyzed, and is still searched for programs, so that deny rules hold.
package planner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/listing"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// Options describe where and how a command would run.
type Options struct {
	// Dir is the absolute working directory, and Home the user's home folder.
	Dir, Home string
	// Workspace is the session's folder. It is Dir if it is empty.
	Workspace string
	// OS names the system as runtime.GOOS does. It is this system if it is empty.
	OS string
	// Shell is the shell's path. Its base name tells whether the syntax is known.
	Shell string
	// Env is the command's environment, as NAME=value.
	Env      []string
	Settings Settings
	// Lister tells which files a search reads. Without it, a search reads whole folders.
	Lister *listing.Lister
	// Unwritable reports whether the sandbox stops every write at and below a path.
	// It is nil without a sandbox.
	Unwritable func(path string) bool
}

// Plan returns the effects of a command, the read of its working directory
// included. It never fails: what it cannot tell is an unanalyzed effect.
func Plan(ctx context.Context, command string, opts Options) []sdk.Effect {
	opts.Workspace, opts.OS = cmp.Or(opts.Workspace, opts.Dir), cmp.Or(opts.OS, runtime.GOOS)
	p := &planner{ctx: ctx, opts: opts, home: opts.Home, uncertainWrites: map[string]bool{}}
	if home, ok := p.getenv("HOME"); ok {
		p.home = home
	}
	p.Add(sdk.Read(opts.Dir))
	p.Script(programs.BaseName(filepath.ToSlash(opts.Shell)), programs.Known(command), opts.Dir)
	p.finish()
	p.markPossibleWrites()
	for i := range p.effects.list {
		if p.effects.list[i].Kind == sdk.KindRun {
			programs.MarkForRemembering(&p.effects.list[i])
		}
	}
	return p.effects.list
}

// The limits of one plan.
const (
	// maxSteps bounds the statements and words that are planned in full. Past it,
	// each statement is visited once more, only to find its program.
	maxSteps = 50_000
	// maxDepth bounds the nesting of statements and expansions.
	maxDepth = 100
	// maxStarted bounds the nesting of commands that other commands start.
	maxStarted = 16
)

// arg is a word after expansion.
type arg = programs.Arg

// planner holds one plan as it grows.
type planner struct {
	ctx  context.Context
	opts Options
	home string
	disk disk.Disk

	effects effects
	hazards hazards
	shell   *shell
	input   programs.Input
	// printed is the output of the simple command that was planned last.
	printed programs.Output
	// piped is the output of the command before the one being planned, in a pipeline.
	piped programs.Output
	// appending is the command whose `>>` is being planned, if any.
	appending syntax.Command
	// unignoredReads are the folders of [planner.UseIgnoreRules].
	unignoredReads []string
	// venvFolders are the bin folders of the Python environments that the command activates.
	venvFolders []string
	// pathsExported says that the command has set a path variable for some program.
	pathsExported bool
	// launcher is the words of the launcher whose command is being planned, if any.
	launcher []sdk.Word
	// workspace is opts.Workspace with its links resolved, once that is needed.
	workspace string
	// filesRead are the files on whose content the plan relies.
	filesRead []string
	// writtenHere has the paths that a statement writes in the folder being tried,
	// if it may run in several. uncertainWrites has those that depend on the folder.
	writtenHere, uncertainWrites map[string]bool

	// These count towards the limits. parsed and scanned are bytes of shell text.
	steps, depth, started, parsed, scanned int
	// speculative is set while planning a guess at what unanalyzed text may run.
	// Its effects are only for deny and ask rules.
	speculative bool
	changes     changes
}

// changes say what the command may have done to the disk so far.
type changes struct {
	// some is set by every change, such as the removal of a folder.
	some bool
	// newFiles is set by the write of a path that does not exist yet.
	newFiles bool
	// unseen is set by a program that may change files which the plan does not show.
	unseen bool
}

// shell is one shell process, and the text that it runs.
type shell struct {
	source string
	// posix says that the shell may be dash as well as Bash.
	posix bool
	// scanned says that the text has been searched without a parse.
	scanned bool
	scope
}

// scope is what a subshell has of its own.
type scope struct {
	loop *loop
	// aborted is the state in which an error may have ended the current line
	// early. Bash goes on with the next line.
	aborted *state
	// substitution is where the enclosing command substitution ends, if there is one.
	substitution syntax.Pos
	// heredocUnsafe says that a here-document is not safe there. Inside backquotes its
	// end is found differently, and Bash 5.2 loses a semicolon that follows one
	// inside $(...), which joins two commands into one.
	heredocUnsafe bool
}

// Disk implements [programs.Planner].
func (p *planner) Disk() *disk.Disk { return &p.disk }

// DiskChanged implements [programs.Planner].
func (p *planner) DiskChanged() bool { return p.changes.some }

// Lister implements [programs.Planner].
func (p *planner) Lister() *listing.Lister { return p.opts.Lister }

// Home implements [programs.Planner].
func (p *planner) Home() string { return p.home }

// BSD implements [programs.Planner].
func (p *planner) BSD() bool { return p.opts.OS != "linux" && p.opts.OS != "windows" }

// Input implements [programs.Planner].
func (p *planner) Input() programs.Input {
	if p.hazards.inputReplaced {
		return programs.Input{}
	}
	return p.input
}

func (p *planner) getenv(name string) (string, bool) {
	for i := len(p.opts.Env) - 1; i >= 0; i-- {
		if entry := p.opts.Env[i]; len(entry) > len(name) && entry[len(name)] == '=' && strings.HasPrefix(entry, name) {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

// unanalyzed adds an unanalyzed effect whose reason quotes texts, shortened.
func (p *planner) unanalyzed(format string, texts ...string) {
	if p.effects.reasons >= maxReasons {
		return
	}
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = plaintext.Clip(text, programs.MaxQuoted)
	}
	p.Add(sdk.Unanalyzed(fmt.Sprintf(format, args...)))
}

// bashOnly marks syntax that dash reads in another way.
func (p *planner) bashOnly(what string) {
	if p.shell.posix {
		p.unanalyzed("%s may not mean to sh what it means to Bash", what)
	}
}

// spend counts work, and reports whether there is room for more.
func (p *planner) spend(steps int) bool {
	const between = 1024 // steps between looks at the context
	if (p.steps+steps)/between != p.steps/between && p.ctx.Err() != nil {
		p.steps = max(p.steps, maxSteps)
	}
	p.steps += steps
	return !p.overLimit()
}

func (p *planner) overLimit() bool { return p.steps > maxSteps }
