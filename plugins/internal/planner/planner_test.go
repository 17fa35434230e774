//go:build unix

package planner

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata/plans")

// workspace makes a folder to plan in, beside a home folder and one outside both.
func workspace(t testing.TB) Options {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, name := range []string{
		"work/.env", "work/.git/config", "work/main.go", "work/util.go", "work/a b.txt", "work/sub/.env", "work/sub/x.go",
		"work/sub/deep/y.go", "work/out/old.txt", "work/node_modules/.bin/lint", "work/web/.lintrc.js", "outside/note", "home/.ssh/config",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), nil, 0o644))
	}
	must(t, os.WriteFile(root+"/work/.git/HEAD", []byte("ref: refs/heads/topic\n"), 0o644))
	must(t, os.Symlink(root+"/outside", root+"/work/door"))
	return Options{
		OS: "linux", Dir: root + "/work", Home: root + "/home", Shell: "/bin/bash",
		Env:      []string{"HOME=" + root + "/home", "PATH=/usr/bin", "EXPORTED=1", "TOKEN=secret"},
		Settings: Settings{Wrappers: []string{"rtk", "direnv exec _"}, HarmlessVariables: []string{"MY_*"}},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func analyzed(effects []sdk.Effect) bool {
	return !slices.ContainsFunc(effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindUnanalyzed })
}

// render writes a plan in the notation that testdata/plans/README explains.
func render(effects []sdk.Effect, opts Options) string {
	var parts []string
	for _, e := range effects[1:] {
		switch e.Kind {
		case sdk.KindRun:
			text := renderWords(e.Words)
			if e.Harmless {
				text = "(" + text + ")"
			}
			if e.Written != nil {
				text += " as " + renderWords(e.Written)
			}
			parts = append(parts, text)
		case sdk.KindConnect:
			parts = append(parts, "C:"+e.Host)
		case sdk.KindRead, sdk.KindWrite:
			text := strings.ToUpper(string(e.Kind[:1]))
			if e.Listed {
				parts = append(parts, text+"l:"+strings.Join(e.Files, ","))
				continue
			}
			for i, on := range []bool{e.Possible, e.Tree, e.SkipHidden, e.FollowLinks, e.NoFollow} {
				if on {
					text += "?thfn"[i : i+1]
				}
			}
			parts = append(parts, text+":"+e.Path)
		}
	}
	if !analyzed(effects) {
		parts = append(parts, "UNANALYZED")
	}
	return strings.NewReplacer(":"+opts.Dir+"/", ":", opts.Dir, ".", opts.Home, "~", filepath.Dir(opts.Dir), "ROOT").Replace(strings.Join(parts, " · "))
}

func renderWords(words []sdk.Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.String()
		switch {
		case word.Single:
			texts[i] = word.Prefix + "‹1›"
		case word.Unknown:
			texts[i] = "‹*›"
		}
	}
	return strings.Join(texts, " ")
}

func TestPlans(t *testing.T) {
	files, err := filepath.Glob("testdata/plans/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no plans: %v", err)
	}
	opts := workspace(t)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			content, err := os.ReadFile(file)
			must(t, err)
			lines := strings.Split(string(content), "\n")
			for i, line := range lines {
				if line == "" || line[0] == '#' {
					continue
				}
				command, want, _ := strings.Cut(line, "  ⇒")
				effects := Plan(t.Context(), strings.NewReplacer("⏎", "\n", "␍", "\r", "⇥", "\t", "¿", "\xff").Replace(command), opts)
				got := render(effects, opts)
				lines[i] = strings.TrimSpace(command + "  ⇒ " + got)
				if got != strings.TrimSpace(want) && !*update {
					t.Errorf("%s:%d: %s\n got: %s\nwant:%s\n%v", file, i+1, command, got, want, effects)
				}
			}
			if *update {
				must(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o644))
			}
		})
	}
}

func TestTheWorkingDirectoryIsRead(t *testing.T) {
	opts := workspace(t)
	if got := Plan(t.Context(), "", opts); len(got) != 1 || got[0].String() != sdk.Read(opts.Dir).String() {
		t.Errorf("the plan of nothing is %v", got)
	}
}

func TestShells(t *testing.T) {
	opts := workspace(t)
	for _, test := range []struct{ shell, command, want string }{
		{"/bin/dash", "ls | wc -l", "ls · wc -l"},
		{"/bin/sh", "ls &>out/x rm y", "W:out/x · ls rm y · R:rm · R:y · UNANALYZED"},
		{"/usr/bin/fish", "rm x", "rm x · Wn:x · UNANALYZED"},
		{"", "ls", "ls · UNANALYZED"},
	} {
		opts.Shell = test.shell
		if got := render(Plan(t.Context(), test.command, opts), opts); got != test.want {
			t.Errorf("%s -c %q: got %s, want %s", test.shell, test.command, got, test.want)
		}
	}
}

func TestBSDPrograms(t *testing.T) {
	opts := workspace(t)
	opts.OS = "darwin"
	for command, want := range map[string]string{
		"sed -i '' p main.go":       `sed -i "" p main.go · R:main.go · W:main.go`,
		"sed -i .bak p main.go":     "sed -i .bak p main.go · R:main.go · W:main.go · W:main.go.bak",
		"sed -i 'e rm x' p main.go": `sed -i "e rm x" p main.go · R:main.go · W:main.go · W:main.goe rm x · UNANALYZED`,
		"cp -R sub/deep/ out":       "cp -R sub/deep/ out · Rt:sub/deep/ · Wt:out/deep · W:out/deep/y.go · Rt:sub/deep/. · Wt:out · W:out/y.go",
		"cp -r sub/deep new":        "cp -r sub/deep new · Rtf:sub/deep · Wtf:new · W:new/y.go · Wtf:new/deep · W:new/deep/y.go",
	} {
		if got := render(Plan(t.Context(), command, opts), opts); got != want {
			t.Errorf("%s:\n got %s\nwant %s", command, got, want)
		}
	}
}

func TestReasonsNameTheirCause(t *testing.T) {
	opts := workspace(t)
	for command, want := range map[string]string{
		"cat $FILE":       "cat: $FILE stands for a file that is not known",
		"LD_PRELOAD=x ls": "the variable LD_PRELOAD may change",
		"ls 'open":        "does not parse: 1:4: reached EOF",
		"git -c a.b=c gc": "the setting -c a.b=c is not known to be harmless",
	} {
		effects := Plan(t.Context(), command, opts)
		if !slices.ContainsFunc(effects, func(e sdk.Effect) bool { return strings.Contains(e.Reason, want) }) {
			t.Errorf("%s: no reason says %q: %v", command, want, effects)
		}
	}
}

func TestValidate(t *testing.T) {
	must(t, workspace(t).Settings.Validate())
	err := Settings{Wrappers: []string{" ", "/bin/rtk", "rtk *"}, HarmlessVariables: []string{"*", "A=1"}}.Validate()
	if err == nil || strings.Count(err.Error(), "\n") != 4 {
		t.Errorf("want five problems, got: %v", err)
	}
}

func TestEveryFlagTellsEffectsApart(t *testing.T) {
	for field := range reflect.TypeFor[sdk.Effect]().Fields() {
		var plain, flagged sdk.Effect
		if field.Type.Kind() != reflect.Bool {
			continue
		}
		reflect.ValueOf(&flagged).Elem().FieldByIndex(field.Index).SetBool(true)
		if same(&plain, &flagged) {
			t.Errorf("effects that differ in %s count as one", field.Name)
		}
	}
}
