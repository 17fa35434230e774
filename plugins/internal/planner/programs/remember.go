package programs

import (
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

var (
	// interpreters take a program as an argument or on standard input.
	interpreters = strings.Fields(`ash awk bash bun busybox cmd csh dash dc deno ed elixir erl ex expect fish gawk gdb ghci groovy guile
		irb java jshell julia ksh lua luajit mawk mysql nawk node nodejs nu nvim osascript perl php powershell psql pwsh py pypy python
		pythonw ipython r racket rscript ruby sbcl scala sed sh sqlite ssh tclsh tcsh ts-node tsx vi vim wish zsh`)
	// inputInterpreters run their standard input even when they are given arguments.
	inputInterpreters = strings.Fields("dc ed ex gdb mysql psql sqlite ssh")
	// commandRunners run whatever their arguments name, and so do runningSubcommands, as in `uv run`.
	commandRunners = strings.Fields(`. builtin bunx chroot corepack command doas env eval exec find flock ionice nice nohup npx nsenter parallel
		pnpx runuser script setsid source stdbuf strace su sudo taskset time timeout tmux screen unshare uvx watch xargs`)
	runningSubcommands = strings.Fields("dlx eval exec run run-script shell x")
	// suites do unrelated things by subcommand, so that their name alone is too wide.
	suites = strings.Fields(`apt apt-get brew bundle cargo composer conda docker dotnet errand gem git go gradle gradlew helm hg just
		kubectl make mvn mvnw npm pip pipx pnpm podman poetry rustup svn systemctl terraform uv yarn`)
	// nestedSuites do so by the word after that, as in `gh pr view` and `gh pr merge`.
	nestedSuites = strings.Fields("aws az gcloud gh glab")
	// patternPrograms take a search pattern and files, whose reads are effects of their own.
	patternPrograms = []string{"grep", "egrep", "fgrep", "zgrep", "rg", "git grep"}
)

// freeTextOptions lists, by command, the options whose value is a message or a search pattern.
var freeTextOptions = map[string][]string{
	"git commit": {"-m", "-am", "-qm", "-sm", "-qam", "-sam", "--message"},
	"git tag":    {"-m", "-am", "--message"},
	"git merge":  {"-m"},
	"git stash":  {"-m", "-um", "--message"},
	"git notes":  {"-m", "--message"},
	"git log":    {"-S", "-G", "--grep", "--author"},
	"hg commit":  {"-m", "--message"},
	"svn commit": {"-m", "--message"},
	"gh pr":      {"-t", "--title", "-b", "--body", "-S", "--search"},
	"gh issue":   {"-t", "--title", "-b", "--body", "-S", "--search"},
	"go test":    {"-run", "-skip", "-bench"},
	"pytest":     {"-k"},
	"find":       {"-name", "-iname", "-path", "-ipath", "-regex"},
}

// MarkForRemembering fills in what the host needs to remember the approval of a
// run: which words name the command, which are free text, and whether the words
// tell all that the program does.
func MarkForRemembering(run *sdk.Effect) {
	run.Words, run.Written = slices.Clone(run.Words), slices.Clone(run.Written)
	markFreeText(run.Words)
	// The written form has more words in front, and ends as the other does.
	for i, k := len(run.Words)-1, len(run.Written)-1; i > 0 && k > 0 && run.Words[i].Text == run.Written[k].Text; i, k = i-1, k-1 {
		run.Written[k] = run.Words[i]
	}
	run.CommandWords = commandWords(run.Words)
	run.RunsInput = runsInput(run.Words)
}

func markFreeText(words []sdk.Word) {
	for _, length := range []int{1, 2} {
		if len(words) <= length {
			return
		}
		command := words[0].Text
		if length == 2 {
			command += " " + words[1].Text
		}
		if slices.Contains(patternPrograms, command) {
			markOperands(words[length:])
		}
		markValues(words[length:], freeTextOptions[command])
	}
}

// knownStart returns what a word is sure to start with.
func knownStart(w sdk.Word) string {
	if w.Unknown {
		return w.Prefix
	}
	return w.Text
}

func markOperands(args []sdk.Word) {
	afterDashes := false
	for i := range args {
		isOption := strings.HasPrefix(knownStart(args[i]), "-") && !afterDashes
		afterDashes = afterDashes || args[i].Text == "--"
		if !isOption {
			markWord(&args[i], 0)
		}
	}
	markValues(args, []string{"-e", "--regexp"})
}

// markValues marks the value in -m TEXT, -mTEXT and --message=TEXT.
func markValues(args []sdk.Word, options []string) {
	for i := 0; i < len(args) && args[i].Text != "--"; i++ {
		if slices.Contains(options, args[i].Text) && i+1 < len(args) {
			i++
			markWord(&args[i], 0)
			continue
		}
		for _, option := range options {
			if len(option) > len("-m") {
				option += "="
			}
			if strings.HasPrefix(knownStart(args[i]), option) && strings.HasPrefix(args[i].Text, option) {
				markWord(&args[i], len(option))
			}
		}
	}
}

// markWord leaves out a word that may become several, since the later ones could be anything.
func markWord(w *sdk.Word, from int) {
	if !w.Unknown || w.Single {
		w.FreeText, w.FreeFrom = true, from
	}
}

// family strips a program of its folder and version: /usr/bin/python3.12 is python.
func family(program string) string {
	name := strings.TrimSuffix(strings.ToLower(BaseName(program)), ".exe")
	if trimmed := strings.TrimRight(name, "0123456789.-"); trimmed != "" {
		return trimmed
	}
	return name
}

// commandWords counts the program and its subcommands. It returns 0 where
// allowing them with any arguments would allow anything.
func commandWords(words []sdk.Word) int {
	name := family(words[0].Text)
	if words[0].Unknown || slices.Contains(interpreters, name) || slices.Contains(commandRunners, name) {
		return 0
	}
	var first, second sdk.Word
	if len(words) > 1 {
		first = words[1]
	}
	if len(words) > 2 {
		second = words[2]
	}
	isPackageScript := slices.Contains([]string{"npm", "pnpm", "yarn"}, name) && (first.Text == "run" || first.Text == "run-script")
	switch {
	case first.FreeText:
		return 1
	case isPackageScript || slices.Contains(nestedSuites, name):
		if looksLikeSubcommand(first) && looksLikeSubcommand(second) {
			return 3
		}
		return 0
	case first.Unknown || slices.Contains(runningSubcommands, first.Text):
		return 0
	case looksLikeSubcommand(first):
		return 2
	case slices.Contains(suites, name):
		return 0
	}
	return 1
}

func looksLikeSubcommand(w sdk.Word) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return !w.Unknown && w.Text != "" && strings.Contains(letters, w.Text[:1]) && strings.Trim(w.Text, letters+"0123456789-_:") == ""
}

// runsInput reports whether a run may take its program from standard input, as
// in `python3 <<EOF` and `curl … | sh`.
func runsInput(words []sdk.Word) bool {
	isInterpreter := func(w sdk.Word) bool { return !w.FreeText && slices.Contains(interpreters, family(w.Text)) }
	if !isInterpreter(words[0]) {
		// As in `uv run python` and `docker exec -i db psql -`.
		last := len(words) - 1
		return isInterpreter(words[last]) || last > 0 && words[last].Text == "-" && isInterpreter(words[last-1])
	}
	if len(words) == 1 || slices.Contains(inputInterpreters, family(words[0].Text)) {
		return true
	}
	first := words[1].Text
	namesProgram := !strings.HasPrefix(first, "-") || len(words) > 2 && slices.Contains([]string{"-c", "-e", "-m"}, first)
	return !namesProgram || slices.ContainsFunc(words, func(w sdk.Word) bool {
		return w.Text == "-" || strings.HasPrefix(w.Text, "/dev/") || strings.HasPrefix(w.Text, "/proc/")
	})
}
