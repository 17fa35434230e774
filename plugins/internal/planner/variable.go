package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// harmlessVariables choose among a program's own behaviors, and name no
// program, library or configuration file for it to load.
const harmlessVariables = ` CI DEBUG VERBOSE TZ LANG LANGUAGE TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE
 LOG_LEVEL PORT SOURCE_DATE_EPOCH DEBIAN_FRONTEND
 CGO_ENABLED GOOS GOARCH GOARM GOARM64 GOAMD64 GO111MODULE GOMAXPROCS GOGC GOMEMLIMIT GOTRACEBACK GODEBUG GOEXPERIMENT
 NODE_ENV NODE_NO_WARNINGS NODE_DISABLE_COLORS BABEL_ENV NEXT_TELEMETRY_DISABLED
 PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING PYTHONUTF8 PYTHONFAULTHANDLER PY_COLORS
 RUST_BACKTRACE RUST_LIB_BACKTRACE RUST_LOG RUST_TEST_THREADS CARGO_TERM_COLOR CARGO_INCREMENTAL CARGO_BUILD_JOBS
 RAILS_ENV RACK_ENV MIX_ENV APP_ENV FLASK_ENV OMP_NUM_THREADS CUDA_VISIBLE_DEVICES
 GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE
 GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS
`

// harmlessWords returns the words that a variable's value may be made of, for
// variables that can also name a program. A final * stands for a number.
func harmlessWords(name string) string {
	switch name {
	case "GOFLAGS":
		return " -mod=mod -mod=readonly -mod=vendor -buildvcs=false -trimpath -count=* -p=* "
	case "GOWORK", "GOPROXY":
		return " off "
	case "GOTOOLCHAIN":
		return " local "
	case "NODE_OPTIONS":
		return " --max-old-space-size=* --max_old_space_size=* --experimental-vm-modules --enable-source-maps --no-warnings "
	case "RUSTFLAGS", "RUSTDOCFLAGS":
		return " -D -A warnings -Dwarnings -Awarnings "
	case "GIT_PAGER":
		return " cat " // to Git, the name for no pager
	case "GIT_EDITOR", "GIT_SEQUENCE_EDITOR":
		return " true : " // these accept the text as it is
	}
	return ""
}

func isHarmlessValue(name, text string) bool {
	words := harmlessWords(name)
	for word := range strings.SplitSeq(text, " ") {
		if option, number, _ := strings.Cut(word, "="); isNumber(number) {
			word = option + "=*"
		}
		if !listed(words, word) {
			return false
		}
	}
	return true
}

// shellVariables mean something to the shell itself, exported or not. Some
// change how it runs commands; it sets others by itself, or
// evaluates what is assigned to them.
const shellVariables = ` _ PATH IFS HOME PWD OLDPWD CDPATH ENV SHELL SHELLOPTS GLOBIGNORE GLOBSORT EXECIGNORE POSIXLY_CORRECT
 PS0 PS1 PS2 PS3 PS4 PROMPT_COMMAND RANDOM SRANDOM SECONDS LINENO OPTIND OPTARG OPTERR REPLY MAPFILE PIPESTATUS DIRSTACK
 FUNCNAME FUNCNEST GROUPS UID EUID PPID SHLVL EPOCHSECONDS EPOCHREALTIME HOSTNAME HOSTTYPE MACHTYPE OSTYPE MAILCHECK
 HISTCMD HISTFILE TMOUT TMPDIR TEXTDOMAIN TEXTDOMAINDIR COMP_WORDBREAKS histchars
`

// listed reports whether name is one of the words of list.
func listed(list, name string) bool {
	for at := 0; name != ""; at++ {
		i := strings.Index(list[at:], name)
		if i < 0 {
			break
		}
		at += i
		if at > 0 && list[at-1] == ' ' && at+len(name) < len(list) && list[at+len(name)] <= ' ' {
			return true
		}
	}
	return false
}

func isShellVariable(name string) bool {
	return strings.HasPrefix(name, "BASH") || listed(shellVariables, name)
}

func (p *planner) isHarmless(name string) bool {
	return strings.HasPrefix(name, "LC_") && syntax.ValidName(name) || listed(harmlessVariables, name) ||
		slices.ContainsFunc(p.opts.Settings.HarmlessVariables, func(pattern string) bool {
			prefix, family := strings.CutSuffix(pattern, "*")
			return name == pattern || family && strings.HasPrefix(name, prefix) && syntax.ValidName(name) && !isShellVariable(name)
		})
}

func isLocale(name string) bool { return name == "LANG" || name == "LC_ALL" || name == "LC_CTYPE" }

// Export implements [programs.Planner].
func (p *planner) Export(name, text, dir string) {
	if isLocale(name) && text != "C" && !strings.HasSuffix(text, ".UTF-8") {
		p.hazards.localeChanged = true
	}
	if isPathVariable(name) && p.exportPaths(name, text, dir) {
		return
	}
	if !p.isHarmless(name) && !isHarmlessValue(name, text) {
		p.unanalyzed("the variable %s may change what a program does", name)
	}
}

// assignable checks an assignment that lasts. It reaches programs only if the
// variable is exported already, as one with a harmless value may be.
func (p *planner) assignable(name string) {
	if p.overLimit() {
		return
	}
	_, exported := p.getenv(name)
	mayBeExported := exported || harmlessWords(name) != "" || isPathVariable(name) || len(p.venvFolders) > 0 && isActivationVariable(name)
	if mayBeExported || isShellVariable(name) || isLocale(name) || !syntax.ValidName(name) {
		p.Export(name, "", p.opts.Dir)
	}
}

// lookup returns what is known about a variable. Of the environment, only the
// places are known: a value such as a token must not end up in a plan.
func (p *planner) lookup(s *state, name string) value {
	if i := s.find(name); i >= 0 {
		return s.variables[i].value
	}
	switch name {
	case "?", "$", "#", "!", "RANDOM", "SECONDS", "PIPESTATUS", "UID", "EUID", "PPID", "LINENO", "EPOCHSECONDS":
		return someNumber
	case "PWD":
		if len(s.dirs) == 1 {
			return knownValue(s.dir())
		}
	}
	text, exported := p.getenv(name)
	if exported && (name == "HOME" || name == "TMPDIR") && !p.isHarmless(name) {
		return knownValue(text)
	}
	if isPathVariable(name) {
		// The usual PYTHONPATH=src:$PYTHONPATH needs the value, which is most often empty.
		if !exported && !p.pathsExported && !s.incomplete {
			return knownValue("")
		}
		return value{}
	}
	if len(p.venvFolders) > 0 && isActivationVariable(name) {
		return value{}
	}
	// A variable that was never set is empty, which makes it safe in arithmetic. It
	// still counts as unknown, since a command that uses it expects a value.
	return value{unset: !exported && !s.incomplete && syntax.ValidName(name) && !isShellVariable(name) && !p.isHarmless(name) && harmlessWords(name) == ""}
}

// mayAssign notes an assignment that may or may not happen.
func (p *planner) mayAssign(name string, v value, s *state) {
	s.set(name, either(p.lookup(s, name), v))
}

// assigned plans the right side of an assignment, and returns its value.
func (p *planner) assigned(assign *syntax.Assign, s *state) value {
	if assign.Append {
		p.bashOnly("+=")
	}
	if assign.Index != nil {
		p.arithmetic(assign.Index, assign.Pos(), s)
	}
	if assign.Array != nil {
		// To Bash the word goes on, where the parser may start a comment.
		if rest := p.shell.source[min(int(assign.Array.End().Offset()), len(p.shell.source)):]; rest != "" && !strings.Contains(" \t\n;&|)", rest[:1]) {
			p.unanalyzed("Bash may not take %s for an array", p.text(assign))
			line, _, _ := strings.Cut(rest, "\n")
			p.scanForCommands(line, s.dir())
		}
		commented := strings.Contains(p.text(assign.Array), "#")
		for _, element := range assign.Array.Elems {
			p.arithmetic(element.Index, assign.Pos(), s)
			if element.Index != nil && commented {
				p.unanalyzed("Bash may not take the # in %s for a comment", p.text(assign))
			}
			if element.Value != nil {
				if strings.HasPrefix(p.text(element.Value), "[") {
					p.unanalyzedText(p.text(element.Value), s, "%s may be taken as a subscript")
				}
				p.words([]*syntax.Word{element.Value}, s)
			}
		}
	}
	v := valueOf(p.assignment(assign.Value, s))
	if assign.Index != nil || assign.Array != nil {
		p.hazards.arrays = true
		return value{}
	}
	if assign.Append {
		return value{}
	}
	return v
}

func valueOf(a arg) value {
	if a.Unknown {
		return value{numeric: a.Numeric, inert: a.Inert && a.Template == programs.Placeholder}
	}
	return knownValue(a.Text)
}

// declaration plans export and its kin, whose arguments are assignments.
func (p *planner) declaration(clause *syntax.DeclClause, s state) outcome {
	args := []arg{programs.Known(clause.Variant.Value)}
	if len(clause.Assigns) > 0 {
		p.unanalyzed("a variable is set for %s", clause.Variant.Value)
	}
	for _, assign := range slices.Concat(clause.Assigns, clause.Args) {
		switch {
		case assign.Name == nil:
			args = append(args, p.words([]*syntax.Word{assign.Value}, &s)...)
		case assign.Naked && assign.Index == nil:
			args = append(args, programs.Known(assign.Name.Value))
		case assign.Index != nil || assign.Array != nil || assign.Append:
			p.assigned(assign, &s)
			args = append(args, programs.Unknown(p.text(assign)))
		default:
			word, start := p.assignment(assign.Value, &s), assign.Name.Value+"="
			if p.shell.posix && assign.Value != nil && slices.ContainsFunc(assign.Value.Parts, isExpansion) || strings.ContainsAny(word.Text, "{") && !word.Unknown {
				p.unanalyzed("%s may become several words", p.text(assign))
			}
			word.Text, word.Numeric = start+word.Text, false
			if word.Unknown {
				word.Prefix, word.Template = start+word.Prefix, start+word.Template
			}
			args = append(args, word)
		}
	}
	return p.dispatch(args, s)
}

func isExpansion(part syntax.WordPart) bool {
	switch part.(type) {
	case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return false
	}
	return true
}

// export plans export and unset.
func (p *planner) export(args []arg, s *state) {
	// Alone, export prints every variable.
	p.Add(programs.Run(args, len(args) > 1 && !args[1].Is("-p")))
	for _, word := range args[1:] {
		if word.Is("-v") || word.Is("-p") {
			continue
		}
		name, text, assigns := word.Assignment()
		if assigns && args[0].Text == "export" && syntax.ValidName(name) && !p.hazards.arrays {
			p.Export(name, text, s.dir())
			s.set(name, value{})
		} else if !p.validName(word, s) {
			continue
		} else if args[0].Text == "export" {
			p.Export(name, "", s.dir())
		} else {
			p.assignable(name)
			s.set(name, value{})
		}
	}
}
