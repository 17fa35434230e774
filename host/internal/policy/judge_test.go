package policy

import (
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/policy/preset"
	"github.com/errand/errand/sdk"
)

func TestStrictestRuleWinsInAnyOrder(t *testing.T) {
	w := newWorld(t)
	allow, ask, deny := `allow "a" { run = ["git *"] }`, `ask "b" { run = ["git {push,clean} *"] }`, `deny "c" { run = ["git push *"] }`
	for _, order := range [][]string{{allow, ask, deny}, {deny, ask, allow}, {ask, deny, allow}} {
		j := w.judge(strings.Join(order, "\n"))
		w.expect(j, Allow, "git", "git status -s")
		w.expect(j, Ask, "git clean -n", "gitk", "./git status", "/usr/bin/git status")
		w.expect(j, Deny, "git push", "/usr/bin/git push x", "git --unheard-of push", "git --where x push")
	}
}

func TestVerdictNamesThePartAndTheRule(t *testing.T) {
	w := newWorld(t)
	j := w.judge("allow \"ok\" { run = [\"ls *\"] }\ndeny \"no\" {\nrun = [\"rm *\"]\nreason = \"Use the trash.\"\n}")
	v := w.verdict(j, sdk.Run("ls"), sdk.Run("make"), sdk.Run("rm", "a\x1b[2J"))
	if got := v.Decisive(); v.Decision != Deny || *got.Rule != (Rule{"no", "config.hcl", 2}) {
		t.Errorf("decided %s by %+v", v.Decision, got)
	}
	wantText(t, v.Message(), `run rm "a\x1b[2J"`, `rule "no" denies it`, "Use the trash.")
	if strings.Contains(v.Message(), "make") {
		t.Errorf("the message blames a part that was not denied: %s", v.Message())
	}
	if long := w.verdict(j, sdk.Run("rm", strings.Repeat("x", 1<<20))).Message(); len(long) > 1000 {
		t.Errorf("a long command makes a message of %d bytes", len(long))
	}
}

func TestADenialGivesOneAdvice(t *testing.T) {
	for _, c := range []struct {
		judgment Judgment
		general  bool
	}{
		{Judgment{Effect: sdk.Run("rm"), Basis: BasisRule}, true},
		{Judgment{Effect: sdk.Read("/.env"), Basis: BasisRule, Reason: "Ask the operator."}, false},
		{Judgment{Effect: sdk.Write("/x"), Basis: BasisSandbox}, false},
		{Judgment{Effect: sdk.Use(), Basis: BasisSandbox}, true},
	} {
		c.judgment.Decision = Deny
		message := Verdict{Decision: Deny, Effects: []Judgment{c.judgment}}.Message()
		if strings.Contains(message, "Do without") != c.general {
			t.Errorf("got %s", message)
		}
	}
}

func TestSettings(t *testing.T) {
	w := newWorld(t)
	effects := []sdk.Effect{sdk.Run("make"), w.effect("write work/x"), w.effect("read work/x"), w.effect("read x"), sdk.Unanalyzed("eval"), {Kind: sdk.KindEscalation}}
	for _, c := range []struct {
		body      string
		sandboxed bool
		want      string
	}{
		{"", false, "ask ask allow ask ask ask"},
		{`default = "allow"`, false, "allow allow allow ask ask ask"},
		{`default = "deny"`, true, "deny deny allow deny deny deny"},
		{"default = \"deny\"\nunanalyzed = \"ask\"\noutside_workspace = \"allow\"", false, "deny deny allow allow ask deny"},
		{`sandboxed = "allow"`, false, "ask ask allow ask ask ask"},
		{`sandboxed = "allow"`, true, "allow allow allow ask allow ask"},
		{"sandboxed = \"allow\"\nask \"a\" { run = [\"make\"] }\ndeny \"d\" { write = [\"x\"] }", true, "ask deny allow ask allow ask"},
	} {
		var got []string
		for _, judged := range w.judge(c.body).Judge(t.Context(), "t", sdk.Plan{Effects: effects, Sandboxed: c.sandboxed}).Effects {
			got = append(got, string(judged.Decision))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q, sandboxed %v: got %v, want %s", c.body, c.sandboxed, got, c.want)
		}
	}
}

func TestUnknownWords(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`
allow "a" { run = ["git *", "echo *", "make test*"] }
deny "d" { run = ["git push * --force* *", "rm *"] }`)
	w.expect(j, Allow, "echo $X", "git log $X", "git push origin refs/%", "git push --repo=%")
	w.expect(j, Ask, "git $X", "git push $X", "git push %", "git push --f%", "make test%", "$X log")
	w.expect(j, Deny, "rm $X", "git push $X --force", "git push --force $X")

	doubt := w.verdict(j, w.effect("git push $X")).Decisive()
	if doubt.Effect.Kind != sdk.KindUnanalyzed || doubt.Rule.Name != "d" {
		t.Errorf("the doubt is reported as %+v", doubt)
	}
	w.expect(w.judge("default = \"allow\"\nask \"a\" { run = [\"git push *\"] }"), Ask, "git $X", "% push", "$X", "$X /bin/git push")
}

func TestGlobalOptionsAndHarmlessRuns(t *testing.T) {
	w := newWorld(t)
	j := w.judge("allow \"a\" { run = [\"git log *\", \"git -C * status\"] }\ndeny \"d\" { run = [\"git -C vendor *\", \"git push *\", \"nice *\"] }")
	for _, c := range []struct {
		words, written string
		harmless       bool
		want           Decision
	}{
		{"git log push", "git --no-pager log push", false, Allow},
		{"git log", "git -C vendor log", false, Deny},
		{"git status", "git -C x status", false, Allow},
		{"git status", "git --no-pager status", false, Ask},
		{"cd x", "cd x", true, Allow},
		{"nice ls", "nice ls", true, Deny},
	} {
		e := w.effect(c.words)
		e.Written, e.Harmless = w.effect(c.written).Words, c.harmless
		if got := w.verdict(j, e).Decision; got != c.want {
			t.Errorf("%s: got %s, want %s", c.written, got, c.want)
		}
	}
}

func TestRunExceptions(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`
allow "a" {
  run    = ["git *", "npm *"]
  except = ["npm publish *"]
}
deny "d" {
  run    = ["git push *"]
  except = ["git push --dry-run *"]
}`)
	w.expect(j, Allow, "npm test", "git push --dry-run $X")
	w.expect(j, Ask, "npm publish", "npm --tag x publish", "npm $X")
	w.expect(j, Deny, "git push", "git push $X", "git push --dry%")
}

func TestToolRulesAndAgents(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`
allow "a" { tool = ["jira_*", "local_exec"] }
ask "b" { tool = ["read_*"] }
deny "c" {
  tool   = ["*_delete"]
  except = ["draft_delete"]
  agents = ["builder"]
}
deny "d" {
  tool   = ["*"]
  agents = ["reviewer"]
}`)
	for _, c := range []struct {
		tool string
		plan sdk.Plan
		want Decision
	}{
		{"jira_list", sdk.Plan{}, Allow},
		{"other", sdk.Plan{}, Ask},
		{"other", sdk.Plan{NoEffect: true}, Allow},
		{"local_exec", sdk.Effects(sdk.Run("make")), Ask},
		{"read_file", sdk.Effects(w.effect("read work/main.go")), Ask},
		{"read_output", sdk.Plan{NoEffect: true}, Ask},
		{"jira_delete", sdk.Plan{NoEffect: true}, Deny},
		{"draft_delete", sdk.Plan{}, Ask},
	} {
		if got := j.Judge(t.Context(), c.tool, c.plan).Decision; got != c.want {
			t.Errorf("%s %+v: got %s, want %s", c.tool, c.plan, got, c.want)
		}
	}
}

const allowAll = "default = \"allow\"\noutside_workspace = \"allow\"\nunanalyzed = \"allow\"\n"

func TestMalformedEffectsAreDenied(t *testing.T) {
	w := newWorld(t)
	j := w.judge(allowAll)
	for _, e := range []sdk.Effect{{}, {Kind: "connect"}, {Kind: sdk.KindRun}, sdk.Read(""), sdk.Read("main.go"), sdk.Write(w.at("work/a\x00b"))} {
		if v := w.verdict(j, e); v.Decision != Deny {
			t.Errorf("%+v: got %s", e, v.Decision)
		}
	}
}

func TestPresetInspect(t *testing.T) {
	w := newWorld(t)
	j := w.judge(`presets = ["inspect"]`)
	w.expect(j, Allow, "ls -la $X", "cat a b", "sort -rn -k2 a", "sort --numeric-sort", "rg -n --pretty x", "rg --pre-glob x y", "uniq -c a", "[ -f x ]",
		"find . -name x -print", "sed -n 1,5p a", "awk -F: {print}", "git status", "git diff --stat HEAD", "git log --oneline -5", "git branch -a",
		"git log --author=%", "git stash list", "git config --get user.name", "date -Iseconds", "diff -u a b", "go version")
	w.expect(j, Ask, "sort -o a", "sort -ro a", "sort -oa", "sort --out=a", "sort a --o a", "sort --compress-program=x", "sort $X", "sort -%",
		"rg --pre x", "rg --pre=x", "rg -nz x", "uniq a b", "uniq - b", "find . -delete", "find . -execdir ls ;", "find . -fprintf a b", "fd -Hx rm",
		"sed -i s/a/b/ a", "sed -ni p a", "sed --in p a", "awk -i inplace 1 a",
		"git branch new", "git branch -D x", "git branch -a -D x", "git branch --list --no-list x", "git tag v1", "git stash",
		"git config a b", "git config --get --no-get a b", "git reflog expire", "git remote add a b", "git push", "date -s now", "tree -o a",
		"printf -v x y", "hostname x", "file -C", "rm x", "./ls")

	inspect, _ := preset.Source("inspect")
	if rule := w.verdict(j, sdk.Run("ls")).Decisive().Rule; rule.File != "presets/inspect.hcl" ||
		!strings.Contains(strings.Split(string(inspect), "\n")[rule.Line-1], rule.Name) {
		t.Errorf("the preset's rule is reported as %v", rule)
	}
	w.expect(w.judge("presets = [\"inspect\"]\nallow \"mine\" { run = [\"sort *\"] }"), Allow, "sort -o a", "sort $X")
}
