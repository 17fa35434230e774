package planner

import (
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

func TestRunsAreMarkedForRemembering(t *testing.T) {
	// A | ends the command's name, _ is free text, and a final < says that it runs its input.
	for command, want := range map[string]string{
		`git commit -am "fix it" --amend`: "git commit | -am _ --amend",
		`git commit --message=a -mb`:      "git commit | --message=_ -m_",
		`git -C . commit -m "a $B"`:       "git -C | . commit -m _",
		`git commit -m $B`:                "git commit | -m $B",
		`git commit -- -m x`:              "git commit | -- -m x",
		`git branch -m old new`:           "git branch | -m old new",
		`gh pr create -t a --body b`:      "gh pr create | -t _ --body _",
		`rg python`:                       "rg | _",
		`grep -n -e -x a.go`:              "grep | -n -e _ _",
		`npm run build`:                   "npm run build |",
		`tool --flag`:                     "tool | --flag",
		`gh pr`:                           "gh pr",
		`git --version`:                   "git --version",
		`python3.12 x.py`:                 "python3.12 x.py",
		`/usr/bin/node x`:                 "/usr/bin/node x",
		`python3`:                         "python3 <",
		`ruby - a`:                        "ruby - a <",
		`psql db`:                         "psql db <",
		`docker exec -i box python -`:     "docker exec -i box python - <",
	} {
		var got []string
		for _, e := range Plan(t.Context(), command, Options{Dir: t.TempDir(), Shell: "bash"}) {
			if e.Kind != sdk.KindRun || got != nil {
				continue
			}
			words := e.Words
			if e.Written != nil {
				words = e.Written
			}
			for i, word := range words {
				if word.FreeText {
					word.Text = word.Text[:word.FreeFrom] + "_"
				}
				got = append(got, word.Text)
				if i+1 == e.CommandWords {
					got = append(got, "|")
				}
			}
			if e.RunsInput {
				got = append(got, "<")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, strings.Join(got, " "), want)
		}
	}
}
