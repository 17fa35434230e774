//go:build unix

package policy

import (
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/errand/errand/sdk"
)

const secrets = `
deny "secrets" {
  read   = ["**/.env", "~/.{ssh,aws}/**", "**/*.pem", "café/"]
  except = ["testdata/**", "~/.ssh/known_hosts"]
}
ask "notes" { read = ["notes/**"] }
allow "output" { write = ["out/**", "*.log"] }
`

func TestPathPatterns(t *testing.T) {
	w := newWorld(t)
	j := w.judge(secrets)
	w.expect(j, Allow, "read work", "read work/a/b", "read work/.envy", "read work/testdata/a/.env", "write work/out", "write work/out/a/b", "write work/a.log",
		"read work/notes/a +possible", "read elsewhere +possible")
	w.expect(j, Ask, "read work2/a", "read work/../a", "write work/output", "write work/a/a.log", "write work/out/../a", "read work/notes/a", "read home/.ssh/known_hosts")
	w.expect(j, Deny, "read work/.env", "read work/a/b/.env", "read elsewhere/.env", "read home/.ssh", "read home/.aws/a/b", "read work/a.pem",
		"read work/testdata/../.env", "read work//./.env", "read work/.env +possible", "read work/cafe\u0301/a", "read work/caf\u00e9/a", "read work/\xff/.env")
	w.expect(w.judge(`allow "a" { write = ["**/*.go"] }`), Ask, "write elsewhere/a.go")
}

func TestLinks(t *testing.T) {
	w := newWorld(t, "work/.env", "outside/deep/note", "vault/token", "work/out/keep",
		"work/alias -> .env", "work/door -> /outside/deep", "work/sub/.env -> /vault/token", "work/chain -> sub/.env", "work/loop -> loop",
		"work/out/escape -> ../main.go", "work/out/dangling -> /outside/new", "work/shortcut -> out", "work/testdata/trick -> ../.env", "inward -> work")
	j := w.judge(secrets)
	w.expect(j, Allow, "write work/shortcut/a", "write work/out/escape +nofollow", "read inward/main.go", "read work/door/../../work/main.go", "read work/loop +possible")
	w.expect(j, Ask, "read work/door/note", "read work/door/../x", "read work/missing/../door/note", "write work/out/escape", "write work/out/dangling",
		"write work/out/dangling/ +nofollow")
	w.expect(j, Deny, "read work/alias", "read work/sub/.env", "read work/chain", "read work/loop", "read work/testdata/trick")
	if got := w.verdict(j, w.effect("read work/door/../x")).Effects[0].Resolved; got != w.at("outside/x") {
		t.Errorf("resolved to %s", got)
	}
}

func TestLinkedRootsAndPrefixes(t *testing.T) {
	w := newWorld(t, "a[1]{x,y}*/testdata/.env", "dotfiles/ssh/id", "home/.ssh -> /dotfiles/ssh", "ws -> a[1]{x,y}*", "me -> home", "ws/out -> /dotfiles")
	w.caller.Workspace, w.caller.Home = w.at("ws"), w.at("me")
	j := w.judge(secrets)
	w.expect(j, Allow, "read ws/x", "read a[1]{x,y}*/x", "read ws/testdata/.env", "write ws/a.log")
	w.expect(j, Ask, "read a1x/x", "write a1x/a.log", "read dotfiles/ssh/known_hosts", "read me/.ssh/known_hosts", "write ws/out/a", "read ws/notes/a")
	w.expect(j, Deny, "read me/.ssh/id", "read home/.ssh/id", "read dotfiles/ssh/id", "read ws/.env")

	w.put("home/.aws -> /dotfiles/aws")
	for deadline := time.Now().Add(time.Minute); w.verdict(j, w.effect("read dotfiles/aws/key")).Decision != Deny; {
		if time.Now().After(deadline) {
			t.Fatal("a link made during the session is never noticed")
		}
	}
}

func TestHomeIsNoWorkspace(t *testing.T) {
	w := newWorld(t)
	for _, w.caller.Workspace = range []string{w.at("home"), w.root, "/"} {
		j := w.judge("allow \"a\" { write = [\"**\", \"~/drafts/**\"] }\n" + secrets)
		w.expect(j, Ask, "read home/a", "write home/.bashrc")
		w.expect(j, Allow, "write home/drafts/a")
		w.expect(j, Deny, "read home/.env")
	}
}

func TestOwnFilesAreBeyondAnyRule(t *testing.T) {
	w := newWorld(t, "work/state -> /home/.state/errand", "work/config -> /home/.config/errand/config.hcl", "store/tool", "opt/current -> /store", "work/d/state -> ../state")
	w.caller.Protected = append(w.caller.Protected, w.at("opt/current/tool"), w.at("missing/errand/config.hcl"))
	for name, target := range map[string]string{"work/hard": "home/.config/errand/config.hcl", "work/db": "home/.state/errand/record.db", "work/twin": "work/main.go"} {
		if err := os.Link(w.at(target), w.at(name)); err != nil {
			t.Fatal(err)
		}
	}
	j := w.judge(allowAll + "allow \"all\" {\nread = [\"/**\"]\nwrite = [\"/**\"]\n}")
	w.expect(j, Deny, "read home/.state/errand", "read work/state/record.db", "read work/db", "read home +tree", "read work/state +possible", "read work/d +tree +links",
		"write home/.state/errand/new", "write work/config", "write work/hard", "write plugins/jira/bin/new", "write store/tool",
		"write home/.config +tree", "write plugins +nofollow", "write opt/current +nofollow", "write opt +tree", "write missing/errand +nofollow")
	w.expect(j, Allow, "read work/config", "read home", "read home +tree +skiphidden", "read work/d +tree", "write work/config +nofollow", "write work/twin",
		"write home/.config/errand/notes", "write plugins/jira2", "write home/.config", "write work +tree")
}

func TestTrees(t *testing.T) {
	w := newWorld(t, "work/a/b/.env", "work/clean/x", "work/testdata/.env", "work/notes/x", "work/out/x", "work/out/sub/k.pem", "work/out/plain/x", "work/dir.log/x",
		"work/linked/a -> ../a", "work/cycle/self -> .", "work/leaving/door -> /outside", "outside/x", "work/venv/.env/x")
	j := w.judge(secrets)
	w.expect(j, Allow, "read work/clean +tree", "read work/testdata +tree", "read work/a +tree +skiphidden", "read work/a", "read work/linked +tree", "read work/venv +tree",
		"read work/cycle +tree +links", "read work/main.go +tree", "write work/out/plain +tree", "write work/a.log +tree")
	w.expect(j, Ask, "read work +tree", "read work/a +tree", "read work/linked +tree +links", "read work/leaving +tree +links", "write work/out +tree", "write work/dir.log +tree")
	wantText(t, w.verdict(j, w.effect("read work/a +tree")).Message(), "b/.env", `"secrets"`, "--exclude")

	j = w.judge("allow \"a\" {\nwrite = [\"**\"]\nexcept = [\"a/b/**\"]\n}\nask \"k\" { write = [\"notes/*\"] }")
	w.expect(j, Ask, "write work/a +tree", "write work/notes +tree")
	w.expect(j, Allow, "write work/clean +tree", "read work +tree")
}

func TestWalkPastItsLimitAsks(t *testing.T) {
	w := newWorld(t, "work/a/1", "work/a/b/2", "work/a/b/c/3")
	for body, want := range map[string]Decision{secrets: Ask, `deny "far" { read = ["~/.ssh/**", "*/.env"] }`: Allow} {
		j := w.judge(body)
		j.walkLimit = 1
		w.expect(j, want, "read work/a/b +tree")
	}
}

func TestReadable(t *testing.T) {
	w := newWorld(t, "work/.env", "work/notes/a", "work/notes/b", "work/alias -> .env", "work/door -> /outside", "outside/a", "outside/.env", "other/a",
		"data/a", "data/private/a", "outside/on -> /other/a")
	j := w.judge(secrets + "allow \"data\" {\nread = [\"../data/**\"]\nexcept = [\"../data/private/**\"]\n}")
	names := []string{"work/main.go", "work/.env", "work/alias", "work/notes/a", "work/notes/b", "work/door/a", "outside/a", "outside/.env", "outside/on",
		"data/a", "data/private/a", "home/.state/errand/record.db"}
	paths := []string{"main.go"}
	for _, name := range names {
		paths = append(paths, w.at(name))
	}
	for judged, want := range map[string][]string{
		"read work":         {"work/main.go", "data/a"},
		"read data":         {"work/main.go", "data/a"},
		"read home":         {"work/main.go", "data/a"},
		"read work/notes":   {"work/main.go", "data/a"},
		"read work/notes/a": {"work/main.go", "work/notes/a", "data/a"},
		"read outside":      {"work/main.go", "work/door/a", "outside/a", "data/a"},
	} {
		var got []string
		for i, readable := range j.Readable(w.verdict(j, w.effect(judged)), paths) {
			if readable {
				got = append(got, names[i-1])
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %s: readable %v, want %v", judged, got, want)
		}
	}
}

func TestListingsShowLinksThatRevealNothing(t *testing.T) {
	w := newWorld(t, "outside/a", "home/.ssh/id", "work/door -> /outside", "work/loop -> loop", "work/keys -> /home/.ssh", "work/file -> /outside/a")
	paths := []string{w.at("work/door"), w.at("work/loop"), w.at("work/door/"), w.at("work/loop/a"), w.at("work/keys"), w.at("work/file")}
	if got := w.judge(secrets).Readable(Verdict{}, paths); !slices.Equal(got, []bool{true, true, false, false, false, false}) {
		t.Errorf("got %v", got)
	}
}

func TestPathsThatDifferByProcess(t *testing.T) {
	w := newWorld(t)
	lax, strict := w.judge(allowAll), w.judge(`outside_workspace = "allow"`)
	for _, c := range []struct {
		judge  *Judge
		effect sdk.Effect
		want   Decision
	}{
		{strict, sdk.Read("/proc/self/status"), Allow},
		{strict, sdk.Read("/dev/fd/3"), Ask},
		{lax, sdk.Read("/proc/self/fd/3"), Allow},
		{lax, sdk.Read("/dev/fd/3/record.db"), Deny},
		{lax, sdk.Write("/proc/self/cwd/../x"), Deny},
		{lax, sdk.Write("/proc/self/exe"), Deny},
		{lax, sdk.Read("/proc/thread-self/root" + w.caller.StateDir), Deny},
	} {
		if v := w.verdict(c.judge, c.effect); v.Decision != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.effect, v.Decision, v.Decisive().Why, c.want)
		}
	}
}

func TestFingerprintFollowsLinks(t *testing.T) {
	w := newWorld(t, "work/link -> /a")
	j := w.judge("")
	fingerprint := func() string { return w.verdict(j, w.effect("write work/link")).Fingerprint() }
	before := fingerprint()
	if fingerprint() != before {
		t.Error("the same call has two fingerprints")
	}
	if err := os.Remove(w.at("work/link")); err != nil {
		t.Fatal(err)
	}
	w.put("work/link -> /b")
	if fingerprint() == before {
		t.Error("the fingerprint outlasts a change of the link")
	}
}

func TestJudgeServesCallsSideBySide(t *testing.T) {
	w := newWorld(t, "dotfiles/ssh/id", "home/.ssh -> /dotfiles/ssh")
	j := w.judge(secrets)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			for range 100 {
				w.expect(j, Deny, "read dotfiles/ssh/id")
				w.expect(j, Allow, "write work/a.log", "read work +tree")
			}
		})
	}
	calls.Wait()
}
