package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/sdk"
)

// DecodeForTest reads the inside of a policy block, whose first line is line 1.
// The decoder imports this package, so the external test package sets it.
var DecodeForTest func(body, home string) (*Policy, hcl.Diagnostics)

// world is a scratch folder with a workspace, a home and errand's own files.
type world struct {
	testing.TB
	root   string
	caller Caller
}

func newWorld(t testing.TB, files ...string) *world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{TB: t, root: root}
	w.caller = Caller{
		Agent: "builder", Workspace: w.at("work"), Home: w.at("home"), StateDir: w.at("home/.state/errand"),
		Protected: []string{w.at("home/.config/errand/config.hcl"), w.at("plugins/jira")},
	}
	w.put("work/main.go", "home/.state/errand/record.db", "home/.config/errand/config.hcl", "plugins/jira/bin/jira")
	w.put(files...)
	return w
}

// at does not clean its path, as a plugin does not.
func (w *world) at(rel string) string { return w.root + filepath.FromSlash("/"+rel) }

// put creates files, and links written as "name -> target". A target that
// starts with a slash starts at the root of the world.
func (w *world) put(files ...string) {
	w.Helper()
	for _, spec := range files {
		name, target, isLink := strings.Cut(spec, " -> ")
		err := os.MkdirAll(filepath.Dir(w.at(name)), 0o755)
		switch {
		case err != nil:
		case strings.HasPrefix(target, "/"):
			err = os.Symlink(w.at(target[1:]), w.at(name))
		case isLink:
			err = os.Symlink(target, w.at(name))
		default:
			err = os.WriteFile(w.at(name), nil, 0o644)
		}
		if err != nil {
			w.Fatal(err)
		}
	}
}

func (w *world) judge(body string) *Judge {
	w.Helper()
	p, diags := DecodeForTest(body, w.caller.Home)
	if diags.HasErrors() {
		w.Fatal(diags)
	}
	return p.For(w.caller)
}

func (w *world) verdict(j *Judge, effects ...sdk.Effect) Verdict {
	return j.Judge(w.Context(), CommandTool, sdk.Effects(effects...))
}

// expect judges each effect, as written for [world.effect], alone.
func (w *world) expect(j *Judge, want Decision, effects ...string) {
	w.Helper()
	for _, spec := range effects {
		if v := w.verdict(j, w.effect(spec)); v.Decision != want {
			w.Errorf("%s: got %s (%s), want %s", spec, v.Decision, v.Decisive().Why, want)
		}
	}
}

// effect reads "read PATH FLAG…", "write PATH FLAG…" or a command. In a command,
// $X is any number of unknown words and PREFIX% is one.
func (w *world) effect(spec string) sdk.Effect {
	fields := strings.Fields(spec)
	if kind := sdk.Kind(fields[0]); kind == sdk.KindRead || kind == sdk.KindWrite {
		has := func(flag string) bool { return strings.Contains(spec, " +"+flag) }
		return sdk.Effect{
			Kind: kind, Path: w.at(fields[1]), Tree: has("tree"), Possible: has("possible"),
			NoFollow: has("nofollow"), SkipHidden: has("skiphidden"), FollowLinks: has("links"),
		}
	}
	e := sdk.Effect{Kind: sdk.KindRun}
	for _, field := range fields {
		word := sdk.Word{Text: field, Unknown: field[0] == '$'}
		if prefix, ok := strings.CutSuffix(field, "%"); ok {
			word.Unknown, word.Single, word.Prefix = true, true, prefix
		}
		e.Words = append(e.Words, word)
	}
	return e
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
