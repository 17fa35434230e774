//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLayout(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"work/sub", "out", "secret"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"work/to-out": "../out", "work/to-sub": "sub", "to-work": root + "/work", "via-work": "work/sub/../../out", "loop": "loop",
	} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	in := func(names string) (paths []string) {
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, root+"/"+name)
		}
		return paths
	}
	for _, c := range []struct{ name, writable, hidden, protected, granted, refusal string }{
		{name: "apart", writable: "out missing/cache", hidden: "secret workshop", protected: "config", granted: "work out missing/cache"},
		{name: "nested and linked", writable: "work/sub work/to-sub to-work", granted: "work"},
		{name: "around the workspace", writable: ".", granted: "."},
		{name: "hidden in the workspace", hidden: "work/.env", refusal: "work/.env is inside the workspace"},
		{name: "hidden in a writable", writable: "out", hidden: "out/a/b", refusal: "inside the writable path"},
		{name: "hidden is writable", writable: "out", hidden: "out", refusal: "inside the writable path"},
		{name: "hidden leads into the workspace", hidden: "to-work/sub", refusal: "inside the workspace"},
		{name: "writable in a hidden", writable: "secret/a", hidden: "secret", refusal: "inside the hidden path"},
		{name: "configuration in the workspace", protected: "work/config.hcl", refusal: "config.hcl is inside the workspace"},
		{name: "configuration behind a link in the workspace", protected: "work/to-out/config.hcl", refusal: "inside the workspace"},
		{name: "configuration by way of the workspace", protected: "via-work/config.hcl", refusal: "inside the workspace"},
		{name: "writable in a plugin", writable: "out/bin", protected: "out", refusal: "inside errand's own"},
		{name: "writable behind a link in the workspace", writable: "work/to-out", refusal: "could point anywhere"},
		{name: "temporary folder hidden", hidden: "tmp", refusal: "TMPDIR"},
		{name: "loop", hidden: "loop", refusal: "loop"},
	} {
		rules, err := layOut(&Spec{Workspace: root + "/work", TempDir: root + "/tmp/session", Writable: in(c.writable), Hidden: in(c.hidden), Protected: in(c.protected)})
		granted := in(c.granted)
		for i := range granted {
			granted[i] = filepath.Clean(granted[i])
		}
		switch {
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)):
			t.Errorf("%s: want a refusal with %q, got %v", c.name, c.refusal, err)
		case c.refusal == "" && (err != nil || !slices.Equal(rules.Writable, granted)):
			t.Errorf("%s: got %v, %v", c.name, rules, err)
		}
	}
}
