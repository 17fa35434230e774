//go:build unix

package policy

import (
	"testing"

	"github.com/errand/errand/sdk"
)

func TestListedTreeIsJudgedByItsFilesAlone(t *testing.T) {
	w := newWorld(t, "work/.env", "work/a/x", "work/alias -> .env", "work/door -> /outside", "outside/x", "data/x", "data/private/x")
	j := w.judge(secrets + "allow \"data\" {\nread = [\"../data/**\", \"~/**\"]\nexcept = [\"../data/private/**\"]\n}")
	j.walkLimit = 0
	for _, c := range []struct {
		tree  string
		files []string
		want  Decision
	}{
		{"work", nil, Allow},
		{"work", []string{"main.go", "a/x", "\xff", "alias"}, Allow},
		{"work", []string{"main.go", ".env"}, Ask},
		{"work", []string{"gone/.env"}, Ask},
		{"work +links", []string{"main.go", "a/x"}, Allow},
		{"work +links", []string{"alias"}, Ask},
		{"work +links", []string{"door/x"}, Ask},
		{"work", []string{"../outside/x"}, Deny},
		{"outside", nil, Ask},
		{"data", []string{"x"}, Allow},
		{"data", []string{"private/x"}, Ask},
		{"home", []string{"notes"}, Allow},
		{"home", []string{".env", ".state/errand/record.db"}, Deny},
	} {
		e := w.effect("read " + c.tree + " +tree")
		e.Listed, e.Files = true, c.files
		v := w.verdict(j, e)
		if v.Decision != c.want || v.Effects[0].Effect.Files != nil {
			t.Errorf("%s with %q: got %+v, want %s", c.tree, c.files, v, c.want)
		}
	}
	clean := sdk.Effect{Kind: sdk.KindRead, Path: w.at("work"), Tree: true, Listed: true}
	if w.verdict(w.judge(secrets), clean, w.effect("read work +tree")).Decision != Ask {
		t.Error("a listed read answers for a walk of the same folder")
	}
}
