package policy

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/errand/errand/sdk"
)

// call judges effects as the gate does, for an input of the given text.
func (w *world) call(j *Judge, input string, effects ...sdk.Effect) Verdict {
	return w.verdict(j, effects...).WithInput(CommandInput(input))
}

// stored returns a grant as it comes back from its store.
func stored(t *testing.T, g Coverage) []Coverage {
	g.ID = "g1"
	data, err := json.Marshal([]Coverage{g})
	var grants []Coverage
	if err != nil || json.Unmarshal(data, &grants) != nil {
		t.Fatalf("cannot store %+v: %v", g, err)
	}
	return grants
}

func TestGrantsAnswerWhatWasApproved(t *testing.T) {
	w := newWorld(t)
	j := w.judge("")
	commit := w.effect("git commit -m a")
	commit.CommandWords = 2
	exact, widened := w.call(j, "", commit, w.effect("write work/\xff"), w.effect("read work")).Proposals()
	wantText(t, exact.String(), "run git commit -m a; write ")
	wantText(t, widened.String(), "run git commit with any arguments; write ")
	for _, c := range []struct {
		policy, effect string
		exact, wide    Decision
	}{
		{"", "git commit -m a", Allow, Allow},
		{"", "git commit -m b", Ask, Allow},
		{"", "git commit -m a --amend", Ask, Allow},
		{"", "git push", Ask, Ask},
		{"", "./git commit -m a", Ask, Ask},
		{"", "write work/\xff", Allow, Allow},
		{"", "write work/\xfe", Ask, Ask},
		{`ask "a" { run = ["git *"] }`, "git commit -m a", Allow, Ask},
		{`deny "d" { run = ["git *"] }`, "git commit -m a", Deny, Deny},
		{`default = "deny"`, "git commit -m a", Deny, Deny},
		{`deny "d" { run = ["git commit -n"] }`, "git commit $X", Ask, Ask},
	} {
		v := w.call(w.judge(c.policy), "another", w.effect(c.effect))
		if got := v.WithGrants(stored(t, exact)); got.Decision != c.exact || (got.Decisive().GrantID == "g1") != (c.exact == Allow) {
			t.Errorf("%s under %q: the exact grant gives %+v", c.effect, c.policy, got)
		}
		if got := v.WithGrants(stored(t, *widened)).Decision; got != c.wide {
			t.Errorf("%s under %q: the widened grant gives %s", c.effect, c.policy, got)
		}
	}
	if w.call(j, "", w.effect("git commit -m a"), w.effect("git push")).WithGrants(stored(t, exact)).Decision != Ask {
		t.Error("a grant for one part answers the whole")
	}
}

func TestWhatIsNotWidened(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`ask "a" { run = ["git push *"] }`)
	for _, command := range []string{"git push", "make", "git $X", "git \xff", "./gradlew build", "write work/x"} {
		e := w.effect(command)
		e.CommandWords = 2
		if _, widened := w.call(j, "", e).Proposals(); widened != nil {
			t.Errorf("%s is widened to %s", command, widened)
		}
	}
	test := sdk.Run("go", "test")
	if _, widened := w.call(j, "", test).Proposals(); widened != nil {
		t.Errorf("a run whose plugin names no command is widened to %s", widened)
	}
	test.CommandWords = 2
	if _, widened := w.call(j, "", test, sdk.Unanalyzed("eval")).Proposals(); widened != nil {
		t.Errorf("an unanalyzed call is widened to %s", widened)
	}
}

func TestVagueEffectsAreRememberedForOneInput(t *testing.T) {
	w := newWorld(t, "work/.env")
	j := w.judge(`deny "d" { read = [".env"] }`)
	python := sdk.Run("python3")
	python.RunsInput = true
	for _, e := range []sdk.Effect{sdk.Unanalyzed("eval"), w.effect("rm $X"), sdk.Run("./setup.sh"), python, w.effect("read work +tree")} {
		exact, _ := w.call(j, "this", e).Proposals()
		grants := stored(t, exact)
		if w.call(j, "this", e).WithGrants(grants).Decision != Allow {
			t.Errorf("%s: the same call asks again", e)
		}
		if w.call(j, "that", e).WithGrants(grants).Decision != Ask || w.verdict(j, e).WithGrants(grants).Decision != Ask {
			t.Errorf("%s: another call is let through", e)
		}
	}
}

func TestFreeTextIsNotRemembered(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`ask "a" { run = ["git commit * *release* *"] }`)
	commit := func(command string) Verdict {
		e := w.effect(command)
		e.Words[3].FreeText = true
		return w.call(j, command, e)
	}
	exact, _ := commit("git commit -m first").Proposals()
	if exact.String() != "run git commit -m <any text>" {
		t.Errorf("proposed %s", exact)
	}
	for command, want := range map[string]Decision{
		"git commit -m second": Allow, "git commit -m second --amend": Ask, "git commit -F second": Ask, "git commit -m $X": Ask, "git commit -m release": Ask,
	} {
		if got := commit(command).WithGrants(stored(t, exact)).Decision; got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
	// This is what the first release stored for the same command.
	released := []Coverage{{ID: "g", Covers: []Cover{{Digest: digest(`run|"git""commit""-m""first"|""""falsefalsefalsefalsefalsefalse`)}}}}
	if commit("git commit -m first").WithGrants(released).Decision != Allow || commit("git commit -m second").WithGrants(released).Decision != Ask {
		t.Error("an approval of the first release has changed its meaning")
	}
}

func TestHostsAreRemembered(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`deny "d" { connect = ["b.test:443"] }`)
	exact, _ := w.call(j, "this", sdk.Connect("A.test."), sdk.Connect("a.test"), sdk.Connect("b.test:22")).Proposals()
	if exact.String() != "connect a.test; connect b.test:22" {
		t.Errorf("proposed %s", exact)
	}
	for host, want := range map[string]Decision{"a.test": Allow, "a.test:443": Allow, "b.test:22": Allow, "a.test:22": Ask, "x.a.test": Ask, "b.test:80": Ask, "b.test": Deny} {
		if got := w.call(j, "that", sdk.Connect(host)).WithGrants(stored(t, exact)).Decision; got != want {
			t.Errorf("%s: got %s, want %s", host, got, want)
		}
	}
	if w.call(j, "", sdk.Run("a.test")).WithGrants(stored(t, exact)).Decision != Ask {
		t.Error("a host answers a run")
	}
}

func TestLeavingTheSandboxIsNotRemembered(t *testing.T) {
	w := newWorld(t)
	v := w.call(w.judge(""), "", sdk.Run("go", "get"), sdk.Effect{Kind: sdk.KindEscalation})
	if exact, widened := v.Proposals(); len(exact.Covers) > 0 || widened != nil {
		t.Errorf("proposed %s and %v", exact, widened)
	}
}

func TestInputDigest(t *testing.T) {
	of := func(input string) string { return Verdict{Decision: Ask}.WithInput([]byte(input)).InputDigest }
	if of(`{"a":1,"b":["x"]}`) != of(` { "b": ["\u0078"], "a": 1 }`) {
		t.Error("spelling makes a different input")
	}
	for _, pair := range [][2]string{{`[1,2]`, `[2,1]`}, {`{"a":1,"a":2}`, `{"a":2}`}, {`{"a":1,"A":2}`, `{"A":2,"a":1}`}, {`"\ud800"`, `"\ud801"`}, {`1`, `"1"`}, {`{`, `[`}} {
		if of(pair[0]) == of(pair[1]) {
			t.Errorf("%s and %s count as one input", pair[0], pair[1])
		}
	}
}

func TestEveryFlagTellsEffectsApart(t *testing.T) {
	for field := range reflect.TypeFor[sdk.Effect]().Fields() {
		var plain, flagged sdk.Effect
		// These two change how an effect is judged or remembered, not what it does.
		if field.Type.Kind() != reflect.Bool || field.Name == "RunsInput" || field.Name == "Listed" {
			continue
		}
		reflect.ValueOf(&flagged).Elem().FieldByIndex(field.Index).SetBool(true)
		if identity(plain, "") == identity(flagged, "") {
			t.Errorf("effects that differ in %s count as one", field.Name)
		}
	}
}
