package pattern

import (
	"errors"
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/errand/errand/sdk"
)

// TestMain seeds the generated cases. -rapid.seed=0 draws others.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")); err != nil {
		panic(err)
	}
	m.Run()
}

func known(texts ...string) []sdk.Word { return sdk.Run(texts[0], texts[1:]...).Words }

func TestRun(t *testing.T) {
	for _, c := range []struct {
		pattern, command string // | parts the words
		written, wide    Answer
	}{
		{"git *", "git", Yes, Yes},
		{"git", "git|status", No, No},
		{"git * main", "git|push|origin|main", Yes, Yes},
		{"git * * main", "git|main", Yes, Yes},
		{"cat src/*.go", "cat|src/a/b.go", Yes, Yes},
		{"git commit -m 'a b'", "git|commit|-m|a b", Yes, Yes},
		{`echo "*"`, "echo|x", No, No},
		{`echo \* ''`, "echo|*|", Yes, Yes},
		{"find * {} ;", "find|.|{}|;", Yes, Yes},
		{"[ *", "[|-f|x|]", Yes, Yes},
		{"{npm,pnpm} {test,run{,-script}}", "pnpm|run-script", Yes, Yes},
		{"echo caf\u00e9", "echo|cafe\u0301", Yes, Yes},
		{"rm *", "/bin/rm|x", No, Yes},
		{"/bin/rm *", "rm|x", No, Yes},
		{"*rm *", "./x/rm", No, Yes},
		{"*", "./anything|x", Yes, Yes},
		{"./gradlew *", "./gradlew", Yes, Yes},
		{"./scripts/* *", "./scripts/a.sh", Yes, Yes},
		{"./scripts/* *", "/work/scripts/a.sh", No, Yes},
		{"./scripts/* *", "./scripts/../../bin/rm", No, No},
		{"./scripts/* *", "ls", No, No},
		{"tool deploy *", "tool|-v|--env|prod|deploy", No, Yes},
		{"tool deploy *", "tool|--env=prod|log|deploy", No, No},
		{"tool deploy *", "tool|log|deploy", No, No},
	} {
		run, err := ParseRun(c.pattern, "")
		if err != nil {
			t.Fatalf("%s: %v", c.pattern, err)
		}
		words := known(strings.Split(c.command, "|")...)
		if written, wide := run.Match(words, AsWritten), run.Match(words, PastOptions); written != c.written || wide != c.wide {
			t.Errorf("%s against %s: got %d and %d, want %d and %d", c.pattern, c.command, written, wide, c.written, c.wide)
		}
	}
}

func TestRestrictionsIgnoreCaseWhereDisksDo(t *testing.T) {
	defer func(was bool) { ignoreCase = was }(ignoreCase)
	ignoreCase = true
	run, _ := ParseRun("Rm *", "")
	paths, _ := ParsePath("**/.Env*")
	if run.Match(known("/bin/RM"), ByName) != Yes || run.Match(known("RM"), AsWritten) != No || !paths[0].Glob.Folded().Match(Fold("a/.ENV")) {
		t.Error("case is not folded for restricting rules alone")
	}
}

// Whatever unknown words turn out to be, a Yes or a No must have been right.
func TestAnswersHoldForEveryValue(t *testing.T) {
	values := rapid.SampledFrom([]string{"a", "b", "ab", "-a", "-b", "--a=b", "x/a"})
	globs := rapid.SampledFrom([]string{"*", "*", "a", "b", "a*", "-?", "{a,-b}", "--a=*", "*b"})
	rapid.Check(t, func(t *rapid.T) {
		run, err := ParseRun(strings.Join(rapid.SliceOfN(globs, 1, 4).Draw(t, "pattern"), " "), "")
		if err != nil {
			t.Fatal(err)
		}
		actual := rapid.SliceOfN(values, 1, 5).Draw(t, "command")
		var planned []sdk.Word
		for rest := actual; len(rest) > 0; {
			word, taken := sdk.Word{Text: rest[0]}, 1
			switch rapid.IntRange(0, 3).Draw(t, "hide") {
			case 2:
				word = sdk.Word{Unknown: true, Single: true, Prefix: rest[0][:rapid.IntRange(0, len(rest[0])).Draw(t, "prefix")]}
			case 3:
				word, taken = sdk.Word{Unknown: true}, rapid.IntRange(0, len(rest)).Draw(t, "words")
			}
			planned, rest = append(planned, word), rest[taken:]
		}
		for _, mode := range []Mode{AsWritten, ByName} {
			if answer, truth := run.Match(planned, mode), run.Match(known(actual...), mode); answer != Maybe && answer != truth {
				t.Fatalf("mode %d: said %d, but it is %d", mode, answer, truth)
			}
		}
	})
}

// matchSlowly is the definition of a path glob.
func matchSlowly(glob, names []string) bool {
	switch {
	case len(glob) == 0:
		return len(names) == 0
	case glob[0] == "**":
		return matchSlowly(glob[1:], names) || len(names) > 0 && matchSlowly(glob, names[1:])
	}
	return len(names) > 0 && doublestar.MatchUnvalidated(glob[0], names[0]) && matchSlowly(glob[1:], names[1:])
}

func TestGlobAgreesWithItsDefinition(t *testing.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"**", "*", "a", "b", "a*", "*b", "[!a]", ".?"}), 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		glob := append([]string{rapid.SampledFrom([]string{"*", "**"}).Draw(t, "first")}, parts.Draw(t, "glob")...)
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab", ".a"}), 1, 6).Draw(t, "path")
		paths, err := ParsePath(strings.Join(glob, "/"))
		if err != nil {
			t.Fatal(err)
		}
		g, want := paths[0].Glob, matchSlowly(glob, names)
		if g.Match(strings.Join(names, "/")) != want {
			t.Fatalf("want %v", want)
		}
		for depth := range names {
			if want && !g.CouldMatchBelow(strings.Join(names[:depth], "/")) {
				t.Fatalf("a walk would stop at depth %d", depth)
			}
		}
	})
}

func FuzzPatterns(f *testing.F) {
	for _, seed := range []string{"git push *", `a '{b' \[ "c d"`, "**/{a,b/{c,d}}/[!x]*", "~/../x/", "{}{,}", "[{,]}", "it's", "/"} {
		f.Add(seed, "git/push")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		if run, err := ParseRun(source, ""); err == nil {
			words := known(strings.Split(text, " ")...)
			if run.Match(words, ByName) > run.Match(words, PastOptions) {
				t.Error("looking past options loses a match")
			}
			run.Match(append(words, sdk.Word{Unknown: true, Single: true, Prefix: text}), AsWritten)
			run.Covers(run)
		}
		paths, _ := ParsePath(source)
		for _, path := range paths {
			path.Glob.Match(text)
			path.Glob.CouldMatchBelow(text)
			path.Covers(path, true)
		}
		if checkSource("x "+Quote(source)) != nil || !utf8.ValidString(source) {
			return
		}
		run, err := ParseRun("x "+Quote(source), "")
		if err != nil || run.Match(known("x", source), AsWritten) != Yes || run.Match(known("x", source+"x"), AsWritten) != No {
			t.Errorf("quoting %q does not match just it: %v", source, err)
		}
	})
}
