//go:build linux

package planner

import "strings"

// grammar makes a command out of a list of choices, so that a fuzzer can steer it.
//
// What it makes is run for real. So that no combination of its pieces can spell
// a path outside the scratch folder, none of them holds two dots as a name, and
// every slash comes behind text that is part of the same piece.
type grammar struct {
	choices []byte
	// noise is how many pieces in 256 are dropped or get stray syntax in front.
	noise int
	out   strings.Builder
}

// rules gives the forms of each symbol. The first is the plainest, and ends the recursion.
var rules = map[string][]string{
	"list": {"<and>", "<and>; <list>", "<and>\n<list>", "<and>; <list>", "<and> & <list>", "<and> # <word>\n<list>", "<document>\n<list>"},
	"and":  {"<pipe>", "<pipe>", "<pipe> && <and>", "<pipe> || <and>", "! <pipe>"},
	"pipe": {"<command>", "<command>", "<command>", "<command> | <pipe>", "time <simple>"},
	"command": {
		"<simple>", "<simple>", "<simple>", "<simple> <redirect>", "<redirect> <simple>", "<builtin>", "<builtin>", "<builtin> <redirect>",
		"<name>=<word>", "<name>=<word>", "<compound>", "<compound> <redirect>", "<wrapper> <simple>", "CI=<word> <simple>",
		"<listing>", "<listing>", "PYTHONPATH=<word> <simple>", "GOCACHE=<folder> <simple>", "source $TMPDIR/venv/bin/activate",
	},
	"listing": {
		"<find> -exec <receiver> {} +", "<find> -exec <receiver> {} \\;", "<find> | xargs <receiver>", "<find> -print0 | xargs -0 <receiver>",
		"<find> | <filter> | xargs -n1 <receiver>", "<find> | xargs -I% <receiver> %", "<receiver> $(<find>)", "for x in $(<find>); do rev $x; done",
	},
	"find":     {"find . <match>", "find sub <match>", "find link <match>", "find . -maxdepth 1 <match>", "find sub -mindepth 2 <match>"},
	"match":    {"-type f", "-name a", "-name <word>", "-path '*sub*'", "! <match>", "<match> <match>", "<match> -o <match>", "\\( <match> \\)", "-prune", "-type d", "-size +0"},
	"filter":   {"sort", "sort -r", "head -2", "head -c3", "cat"},
	"receiver": {"rev", "rev", "rev <word>", "aa", "env", "sh -c", "timeout 9 rev"},
	"compound": {
		"( <list> )", "{ <list>; }", "if <list>; then <list>; fi", "if <list>; then <list>; else <list>; fi",
		"for <name> in <words>; do <list>; done", "while <list>; do <list>; break; done", "while read <name>; do <list>; done <<<<word>",
		"for ((i=0; i<2; i++)); do <list>; done", "case <word> in <word>) <list>;; *) <list>;; esac",
		"case a in a) <list>;& b) <list>;; esac", "[[ <word> <test> <word> ]]", "[[ -n <word> ]]", "((<sum>))",
		"bash -c <script>", "sh -c <script>", "<name>=(<words>)", "<name>=(<words>)<stray>", "<name>[<sum>]=<word>",
	},
	"simple":  {"<program>", "<program> <words>", "<program> <words>", "rev <words>", "<word> <word>"},
	"program": {"aa", "bb", "ff", "'a'a", "\\bb", "a\"\"a", "$'\\x62b'", "{aa,bb}"},
	"wrapper": {"env", "env CI=1", "timeout 9", "nice -n 1", "command", "exec", "env -C sub", "\\command --"},
	"builtin": {
		"true", "false", "cd <folder>", "cd <folder>", "cd <folder>", "cd -", "cd", "cd -P <folder>", "pushd <folder>", "popd", "exit", "exit <word>",
		"break", "continue", "break 2", "continue 2", "set -e", "set -u", "set <word>", "shift", "echo <words>", ": <words>", "printf <words>",
		"printf -v <word> <word>", "test <words>", "[ <word> <test> <word> ]", "read <word>", "unset <word>", "export <word>",
		"export CI=<word>", "command cd <folder>", "wait", "exec",
	},
	"test":   {"=", "-eq", "=~", "!=", "-v"},
	"folder": {"sub", "link", "missing", "deep", "<word>"},
	"name":   {"x", "y", "x", "y", "i", "V", "CI", "_", "PATH", "PYTHONPATH"},
	"words":  {"<word>", "<word> <words>", "<word> \\\n <words>"},
	"word":   {"<part>", "<part>", "<part><word>"},
	"part": {
		"a", "b", "sub", "'sub'/a", "ev", "1", "x", "-v", "'a b'", "''", "'z[$(ev)]'", "\"<quoted>\"", "\"<quoted>\"", "<expansion>", "<expansion>",
		"*", "?", "[ab]", "[!a]", "{a,b}", "{1..2}", "{,<part>}", "~", "x=~", "\\ ", "$'a\\tb'", "%n", "%s", "<(<list>)", ">(<list>)",
	},
	"quoted": {"a", "<expansion>", "<quoted> <quoted>", "'<quoted>'", "\\$", "\\\"", "\\a", "*", "\\\n"},
	"expansion": {
		"$<name>", "$<name>", "${<name>}", "$(<list>)", "`<simple>`", "$((<sum>))", "${<name><modifier><word>}", "${#<name>}", "${<name>[<sum>]}",
		"${<name>:<sum>}", "${x/a/b}", "$?", "$@", "$PWD", "$(pwd)", "$(basename <word>)", "$(dirname 'sub'/a)", "$PYTHONPATH",
		"$(cat <<'E'\n<lines>E\n)", "$(<document>\n)", "$(<simple> <<E)\n<lines>E\n",
	},
	"modifier": {":-", ":=", "+", "#", "%", "?", "^", "@"},
	"sum":      {"1", "<name>", "<sum>+<sum>", "1/0", "<name>=<sum>", "<name>++", "<expansion>", "(<sum>)", "0&&<sum>", "z[<sum>]", "\"<quoted>\""},
	"redirect": {"><word>", ">><word>", "<<word>", "2>&1", "2>/dev/null ", "&><word>", ">&<word>", "<><word>", "<<<<word>", "3><word>", ">|<word>", "{<name>}><word>", "{z[<word>]}><word>"},
	"document": {"<simple> <<E\n<lines>E", "<simple> <<'E'\n<lines>E", "<simple> <<-E\n<lines>\tE", "<simple> <<E; <simple>\n<lines>E"},
	"lines":    {"", "<quoted>\n<lines>", "<simple>\n<lines>", "E<stray>\n<lines>", "<stray><lines>"},
	"stray": {
		" ", "\n", "\\\n", "\\", "'", "\"", "`", "$", "#", "(", ")", "{", "}", "[", "]", ";", "&", "|", "<", ">", "!", "=", "-", ",", "\t", "E", "$(", "${", "ev",
	},
}

// generate returns the command that choices stand for.
func generate(choices []byte) string {
	g := &grammar{choices: choices}
	g.noise = []int{0, 0, 4, 12}[g.choose(4)]
	g.symbol("list", 0)
	return g.out.String()
}

func (g *grammar) choose(n int) int {
	if len(g.choices) == 0 {
		return 0
	}
	choice := int(g.choices[0])
	g.choices = g.choices[1:]
	return choice % n
}

func (g *grammar) symbol(name string, depth int) {
	const maxNesting = 24
	if name == "script" {
		inner := &grammar{choices: g.choices, noise: g.noise}
		inner.symbol("list", depth+1)
		g.choices = inner.choices
		g.out.WriteString("'" + strings.ReplaceAll(inner.out.String(), "'", `'\''`) + "'")
		return
	}
	form := rules[name][0]
	if depth < maxNesting {
		form = rules[name][g.choose(len(rules[name]))]
	}
	for form != "" {
		piece, symbol, rest := nextSymbol(form)
		g.piece(piece)
		form = rest
		if symbol != "" {
			g.symbol(symbol, depth+1)
		}
	}
}

func (g *grammar) piece(text string) {
	if g.noise > 0 && 255-g.choose(256) < g.noise {
		if g.choose(4) == 0 {
			return
		}
		g.out.WriteString(rules["stray"][g.choose(len(rules["stray"]))])
	}
	g.out.WriteString(text)
}

// nextSymbol splits a form at its first <symbol>.
func nextSymbol(form string) (before, symbol, after string) {
	for i := range len(form) {
		if name, rest, ok := strings.Cut(form[i+1:], ">"); form[i] == '<' && ok && (rules[name] != nil || name == "script") {
			return form[:i], name, rest
		}
	}
	return form, "", ""
}
