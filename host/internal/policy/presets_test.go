//go:build unix

package policy

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

const somePresets = "presets = [\"edit\", \"git\", \"credentials\"]\n"

func TestAnOperatorOverrulesAPresetByNamingTheSameThing(t *testing.T) {
	w := newWorld(t)
	j := w.judge(somePresets + `allow "mine" {
		run    = ["git push origin topic/*"]
		read   = [".env.test", "fixtures/**/.env*", "~/.aws/config"]
		write  = [".github/workflows/**"]
		except = [".github/workflows/release.yml"]
	}
	ask "keys" { read = ["~/.ssh/config"] }
	deny "no commits" { run = ["git commit *"] }`)
	w.expect(j, Allow, "git push origin topic/a", "read work/.env.test", "read work/fixtures/a/.env", "read home/.aws/config", "write work/.github/workflows/ci.yml")
	w.expect(j, Ask, "git push origin main", "read home/.ssh/config", "write work/.github/workflows/release.yml")
	w.expect(j, Deny, "git commit -m x", "read work/.env", "read home/.aws/credentials", "read elsewhere/.env.test")

	denials := j.Denials(sdk.KindRead)
	if denials.File(w.at("work/.env.test")) || denials.Folder(w.at("home/.aws")) || !denials.File(w.at("home/.aws/credentials")) {
		t.Error("the sandbox would not follow the operator's rule")
	}
}

func TestABlanketDoesNotOverruleAPreset(t *testing.T) {
	w := newWorld(t)
	j := w.judge(somePresets + `allow "all" {
		run   = ["*", "git *", "git branch *"]
		read  = ["**", "~/**"]
		write = ["**"]
	}
	ask "home" { read = ["~/**"] }`)
	w.expect(j, Ask, "git push", "git branch -D x", "write work/.mcp.json")
	w.expect(j, Deny, "read work/.env", "read home/.ssh/id_rsa")
}

func TestALaunchersWordsDoNotOverruleAPreset(t *testing.T) {
	w := newWorld(t)
	launched := sdk.Run("git", "push")
	launched.Written = sdk.Run("uv", "run", "git", "push").Words
	for own, want := range map[string]Decision{"uv run *": Ask, "uv run git *": Ask, "uv run git push *": Allow, "git push": Allow} {
		j := w.judge(somePresets + `allow "mine" { run = ["` + own + `"] }`)
		if got := w.verdict(j, launched).Decision; got != want {
			t.Errorf("with %q: got %s, want %s", own, got, want)
		}
	}
}

func TestARuleThatOnlyTightensOverrulesNothing(t *testing.T) {
	w := newWorld(t)
	p, _ := DecodeForTest(somePresets+`ask "env" { read = [".env"] }`, w.caller.Home)
	w.expect(p.For(w.caller), Ask, "read work/.env")
	p.Rules[0].TightensOnly = true
	w.expect(p.For(w.caller), Deny, "read work/.env")
}

func TestAPresetsQuestionDoesNotLiftADenial(t *testing.T) {
	w := newWorld(t)
	j := w.judge(somePresets + `default = "deny"`)
	w.expect(j, Deny, "git push", "gh auth token")
	w.expect(j, Ask, "git branch -D x", "write work/.mcp.json")

	j = w.judge("presets = [\"credentials\"]\noutside_workspace = \"deny\"")
	w.expect(j, Deny, "write elsewhere/.env")
	w.expect(j, Ask, "write work/.env")
}

func TestAPresetSeesACommandBehindAnUnknownLauncher(t *testing.T) {
	w := newWorld(t)
	j := w.judge(somePresets + `default = "allow"
	allow "mine" { run = ["git push origin topic/*", "say *"] }`)
	w.expect(j, Ask, "launch -- git push", "launch a b /usr/bin/git stash drop")
	w.expect(j, Allow, "launch git status", "launch git push origin topic/a", "say git push", "launch rm a", "launch git")
}

func TestDeletingAsksUnlessItCanBeUndone(t *testing.T) {
	w := newWorld(t, "work/big")
	if err := os.Truncate(w.at("work/big"), 11); err != nil {
		t.Fatal(err)
	}
	remove := func(want Decision, why, path string, more ...sdk.Effect) {
		t.Helper()
		v := w.verdict(w.judge(somePresets), append(more, w.effect("rm x"), w.effect("write "+path))...)
		if v.Decision != want || !strings.Contains(v.Message(), why) {
			t.Errorf("rm %s: got %s (%s), want %s (%s)", path, v.Decision, v.Message(), want, why)
		}
	}
	remove(Ask, "history is off", "work/main.go")

	w.caller.History = History{MaxFileBytes: 10, Unkept: func(_ context.Context, writes []sdk.PlannedWrite) ([]sdk.PathReason, error) {
		switch writes[0].Path {
		case w.at("work/build"):
			return []sdk.PathReason{{Path: writes[0].Path, Reason: "ignored"}}, nil
		case w.at("work/broken"):
			return nil, errors.New("broken")
		}
		return nil, nil
	}}
	remove(Allow, "", "work/main.go")
	remove(Ask, "(ignored)", "work/build")
	remove(Ask, "history does not answer", "work/broken")
	remove(Ask, "not all of its files are known", "work/main.go", sdk.Unanalyzed("an unknown word"))
	w.expect(w.judge(somePresets), Ask, "write work/big")
}

// oneRegistry names mirror.example, and counts how often it is asked.
type oneRegistry struct{ asked int }

func (r *oneRegistry) IsRegistry(_, _ []string, host string, _ int) bool {
	r.asked++
	return host == "mirror.example"
}

func (*oneRegistry) IsRegistryAddress(addr netip.Addr, _ int) bool {
	return addr == netip.MustParseAddr("10.0.0.7")
}

func TestToolsAreAskedForRegistriesOnlyWhereNoPatternDecides(t *testing.T) {
	w := newWorld(t)
	tools := &oneRegistry{}
	w.caller.Registries = tools
	j := w.judge("presets = [\"go\"]\nallow \"mine\" { connect = [\"mine.example\"] }")
	network := j.Network(w.verdict(j, w.effect("go build")))
	if !network.Allows("mine.example", 443) || network.LocalPorts() != nil || tools.asked > 0 {
		t.Fatalf("the tools were asked %d times", tools.asked)
	}
	if !network.Allows("mirror.example", 443) || network.Allows("other.example", 443) {
		t.Error("not exactly the mirror is reached")
	}
	if !network.AllowsAddress(netip.MustParseAddr("10.0.0.7"), 443) || network.AllowsAddress(netip.MustParseAddr("10.0.0.8"), 443) {
		t.Error("not exactly the mirror's private address is reached")
	}
	denying := w.judge("presets = [\"go\"]\ndeny \"no\" { connect = [\"*.example\"] }")
	if denying.Network(Verdict{}).Allows("mirror.example", 443) {
		t.Error("a registry is reached against a deny rule")
	}
}
