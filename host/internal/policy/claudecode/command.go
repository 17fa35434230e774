package claudecode

import (
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// Claude Code matches a pattern against a command's text, where a * takes any
// characters, spaces included. errand matches the command's words.

// token is a word of a pattern, or a shell operator.
type token struct {
	// parts is the literal text around the word's wildcards.
	parts []string
	// expands says that the shell may put other text in the word's place.
	expands  bool
	operator rune
}

func (t token) isStar() bool { return len(t.parts) > 1 && strings.Join(t.parts, "") == "" }

func (t token) isAssignment() bool { return t.operator == 0 && strings.Contains(t.parts[0], "=") }

// glob returns the word as a pattern whose wildcards stay inside it.
func (t token) glob() string {
	quoted := slices.Clone(t.parts)
	for i, part := range quoted {
		if part != "" || len(quoted) == 1 {
			quoted[i] = pattern.Quote(part)
		}
	}
	return strings.Join(quoted, "*")
}

func allowedCommand(text string) translation {
	tokens, ok := tokenize(text)
	if !ok {
		return translation{note: "its quoting is not closed"}
	}
	var t translation
	var words []string
	stars := 0
	for i, word := range tokens {
		last := i == len(tokens)-1
		stars += len(word.parts) - 1
		switch {
		case word.operator != 0:
			return translation{note: "errand judges each command of a list or a pipe alone, and a redirection as a read or a write"}
		case word.expands && strings.Contains(strings.Join(word.parts, ""), "$"):
			return translation{note: "a word that the shell expands cannot be matched by its text"}
		case i == 0 && word.isAssignment():
			return translation{note: "a rule cannot ask for a variable, and would allow the command without it"}
		case word.isStar() && last && stars == 1:
			words = append(words, "*")
		case word.isStar():
			// Only a single, final * may stand for no word at all.
			words = append(words, "?*", "*")
		case last && word.parts[len(word.parts)-1] == "" && len(word.parts) > 1:
			words = append(words, word.glob(), "*")
		default:
			words = append(words, word.glob())
			if len(word.parts) > 1 {
				t.note = "a * inside a word stays within that word"
			}
		}
	}
	t.lines = newLines(policy.KindRun, strings.Join(words, " "))
	return t
}

func restrictedCommand(text string) translation {
	tokens, closed := tokenize(text)
	if !closed {
		tokens[len(tokens)-1].expands = true
	}
	commands, written := splitCommands(tokens)
	if written != "" {
		return translation{newLines(policy.KindWrite, written), "imported as a write of that path, by any command"}
	}
	var note string
	if slices.ContainsFunc(tokens, func(t token) bool { return t.operator != 0 || t.expands }) || len(tokens) > 0 && tokens[0].isAssignment() {
		note = "widened, as a rule matches one command, without its variables and redirections"
	}
	// To refuse one command of a list is to refuse the list. The last is usually the one meant, as in `curl * | sh`.
	for _, words := range slices.Backward(commands) {
		for len(words) > 0 && words[0].isAssignment() {
			words = words[1:]
		}
		if slices.ContainsFunc(words, func(word token) bool { return !word.isStar() && !word.expands }) {
			return translation{newLines(policy.KindRun, spanning(words)...), note}
		}
	}
	return translation{newLines(policy.KindRun, "*"), "it names no program, " + coversEverything}
}

// splitCommands returns the words of each simple command, and a pattern for a
// file outside the workspace that output is redirected to, if there is one.
func splitCommands(tokens []token) (commands [][]token, written string) {
	var words []token
	var redirection rune
	for _, t := range tokens {
		switch {
		case t.operator == '>' || t.operator == '<':
			// The word before may be a descriptor's number, and more words may follow the file.
			if len(words) > 0 && slices.Contains([]string{"1", "2"}, words[len(words)-1].glob()) {
				words = words[:len(words)-1]
			}
			redirection = t.operator
			words = append(words, token{parts: []string{"", ""}})
		case t.operator == '&' && redirection != 0:
		case t.operator != 0:
			commands, words, redirection = append(commands, words), nil, 0
		case redirection != 0:
			if redirection == '>' && !t.expands && isFilePath(t.parts[0]) {
				written = pathGlob(t)
			}
			redirection = 0
		default:
			words = append(words, t)
		}
	}
	return append(commands, words), written
}

// isFilePath reports whether a redirection to a path that starts so is planned as a write.
func isFilePath(start string) bool {
	isStream := slices.ContainsFunc([]string{"/dev/null", "/dev/std", "/dev/fd/"}, func(stream string) bool { return strings.HasPrefix(start, stream) })
	return !isStream && (strings.HasPrefix(start, "/") || strings.HasPrefix(start, "~/"))
}

func pathGlob(t token) string {
	if len(t.parts) == 1 {
		return pattern.Escape(t.parts[0])
	}
	return pattern.Escape(t.parts[0]) + "*/**"
}

// maxSpanning bounds the patterns for one command, which double with each * inside a word.
const maxSpanning = 16

// spanning returns patterns that together match words whose wildcards may take in spaces.
func spanning(words []token) []string {
	patterns := []string{""}
	extend := func(choices ...string) {
		var longer []string
		for _, start := range patterns {
			for _, choice := range choices {
				longer = append(longer, start+choice)
			}
		}
		patterns = longer
	}
	for _, word := range words {
		if word.isStar() || word.expands {
			extend(" *")
			continue
		}
		extend(" ")
		for i, part := range word.parts {
			switch {
			case i == 0:
			case i == 1 && word.parts[0] == "":
				extend("* *")
			case i == len(word.parts)-1 && part == "":
				extend("* *")
			case len(patterns) < maxSpanning:
				extend("*", "* * *")
			default:
				extend("* *")
				return trimAll(patterns)
			}
			if part != "" || len(word.parts) == 1 {
				extend(pattern.Quote(part))
			}
		}
	}
	return trimAll(patterns)
}

func trimAll(patterns []string) []string {
	for i, text := range patterns {
		patterns[i] = strings.TrimPrefix(text, " ")
	}
	return patterns
}

// tokenize splits a pattern as the shell would, and reports whether its quoting is closed.
func tokenize(text string) (tokens []token, closed bool) {
	if prefix, ok := strings.CutSuffix(text, ":*"); ok {
		text = prefix + " *"
	}
	text = strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(text)
	var word token
	var part strings.Builder
	var quote rune
	inWord, escaped := false, false
	endWord := func() {
		if inWord {
			word.parts = append(word.parts, part.String())
			tokens = append(tokens, word)
		}
		word, inWord = token{}, false
		part.Reset()
	}
	for _, r := range text {
		switch {
		case escaped:
			part.WriteRune(r)
			escaped = false
		case r == '*':
			// Two wildcards in a row are one.
			if part.Len() > 0 || len(word.parts) == 0 {
				word.parts = append(word.parts, part.String())
			}
			part.Reset()
			inWord = true
		case quote != 0 && r == quote:
			quote = 0
		case quote != '\'' && (r == '$' || r == '`'):
			part.WriteByte('$')
			word.expands, inWord = true, true
		case quote != 0:
			part.WriteRune(r)
		case r == '\'' || r == '"':
			quote, inWord = r, true
		case r == '\\':
			escaped, inWord = true, true
		case r == ' ' || r == '\t':
			endWord()
		case strings.ContainsRune("|&;<>()\n", r):
			endWord()
			tokens = append(tokens, token{operator: r})
		default:
			part.WriteRune(r)
			word.expands = word.expands || strings.ContainsRune("?[{", r)
			inWord = true
		}
	}
	endWord()
	return tokens, quote == 0 && !escaped
}
