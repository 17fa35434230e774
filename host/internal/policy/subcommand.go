package policy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/errand/errand/sdk"
)

// These are lists in a string so that they cost nothing at launch.
const (
	// interpreters take a program as an argument or on standard input.
	interpreters = " ash awk bash bun busybox csh dash dc deno ed elixir erl ex expect fish gawk gdb ghci groovy guile irb java jshell" +
		" julia ksh lua luajit mawk mysql nawk node nodejs nu nvim osascript perl php powershell psql pwsh py pypy python pythonw ipython r" +
		" racket rscript ruby sbcl scala sed sh sqlite ssh tclsh tcsh ts-node tsx vi vim wish zsh cmd "
	// launchers run whatever their arguments name.
	launchers = " . builtin bunx chroot command doas env eval exec find flock ionice nice nohup npx nsenter parallel pnpx runuser script" +
		" setsid source stdbuf strace su sudo taskset time timeout tmux screen unshare uvx watch xargs "
	// launchingSubcommands do the same, as in `uv run` and `npm exec`.
	launchingSubcommands = " dlx eval exec run run-script shell x "
	// suites do unrelated things by subcommand, so that their name alone is too wide.
	suites = " apt apt-get aws az brew bundle cargo composer conda docker dotnet errand gcloud gem gh git go gradle gradlew helm hg just" +
		" kubectl make mvn mvnw npm pip pipx pnpm podman poetry rustup svn systemctl terraform uv yarn "
)

func listed(list, name string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(list, " "+name+" ")
}

// family strips a program of its folder and version: /usr/bin/python3.12 is python.
func family(program string) string {
	name := strings.TrimSuffix(strings.ToLower(baseName(program)), ".exe")
	if trimmed := strings.TrimRight(name, "0123456789.-"); trimmed != "" {
		return trimmed
	}
	return name
}

func baseName(program string) string { return program[strings.LastIndexAny(program, `/\`)+1:] }

// Subcommand returns the program of a run and its subcommand, if it has one.
// It returns nil where allowing them with any arguments would allow anything.
func Subcommand(words []sdk.Word) []string {
	if len(words) == 0 || words[0].Unknown || !utf8.ValidString(words[0].Text) {
		return nil
	}
	program := words[0].Text
	name := family(program)
	switch {
	case listed(interpreters, name), listed(launchers, name), len(words) > 1 && words[1].Unknown:
		return nil
	case len(words) > 1 && listed(launchingSubcommands, words[1].Text):
		// A package's script is as good as a subcommand.
		if listed(" npm pnpm yarn ", name) && strings.HasPrefix(words[1].Text, "run") && len(words) > 2 && isName(words[2]) {
			return []string{program, words[1].Text, words[2].Text}
		}
		return nil
	case len(words) > 1 && isName(words[1]):
		return []string{program, words[1].Text}
	case listed(suites, name):
		return nil
	}
	return []string{program}
}

// isName reports whether a word looks like a subcommand, not an option or a file.
func isName(w sdk.Word) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return !w.Unknown && w.Text != "" && strings.Contains(letters, w.Text[:1]) && strings.Trim(w.Text, letters+"0123456789-_:") == ""
}

// runsItsInput reports whether the run may take its program from standard
// input, which no effect shows: `python3 <<EOF`, `curl … | sh`.
func runsItsInput(words []sdk.Word) bool {
	if len(words) == 0 {
		return false
	}
	interpreter := func(w sdk.Word) bool { return listed(interpreters, family(w.Text)) }
	if !interpreter(words[0]) {
		// As in `uv run python`.
		last := len(words) - 1
		return interpreter(words[last]) || last > 0 && words[last].Text == "-" && interpreter(words[last-1])
	}
	if len(words) == 1 || listed(" dc ed ex gdb mysql psql sqlite ssh ", family(words[0].Text)) {
		return true
	}
	first := words[1].Text
	named := !strings.HasPrefix(first, "-") || len(words) > 2 && listed(" -c -e -m ", first)
	return !named || slices.ContainsFunc(words, func(w sdk.Word) bool {
		return w.Text == "-" || strings.HasPrefix(w.Text, "/dev/") || strings.HasPrefix(w.Text, "/proc/")
	})
}
