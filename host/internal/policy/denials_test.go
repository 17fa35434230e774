//go:build unix

package policy

import (
	"path/filepath"
	"testing"

	"github.com/errand/errand/sdk"
)

func TestTheQuickTestOfNamesPassesEveryDeniedFile(t *testing.T) {
	w := newWorld(t)
	denials := w.judge(`deny "secrets" {
		read = ["**/.env", "**/*.pem", "**/private/*", "**/café", "conf/key.txt", "data/*/id_?", "~/.ssh/**"]
	}`).Denials(sdk.KindRead)

	for _, denied := range []string{
		"work/.env", "work/a/b/.env", "work/a/x.pem", "work/a/private/notes", "work/cafe\u0301",
		"work/conf/key.txt", "work/data/a/id_1", "home/.ssh/a/b",
	} {
		path := w.at(denied)
		if !denials.File(path) || !denials.MayDenyIn(filepath.Dir(path))(filepath.Base(path)) {
			t.Errorf("%s would stay readable", denied)
		}
	}
	if denials.MayDenyIn(w.at("work/node_modules/a"))("index.js") {
		t.Error("a name that no pattern can match passed")
	}
}
