package operate

import (
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/preset"
	"github.com/errand/errand/sdk"
)

func TestSuggestedPatternsAreOfUseNextTime(t *testing.T) {
	commit := func(args ...string) sdk.Effect {
		e := sdk.Run("git", append([]string{"commit", "-m"}, args...)...)
		e.CommandWords, e.Words[3].FreeText = 2, true
		return e
	}
	for _, c := range []struct {
		approved, denied []sdk.Effect
		want             string
	}{
		{[]sdk.Effect{commit("one"), commit("two")}, nil, "run git commit -m *"},
		{[]sdk.Effect{commit("one"), commit("two")}, []sdk.Effect{commit("three", "--amend")}, ""},
		{[]sdk.Effect{sdk.Connect("A.test"), sdk.Connect("a.test."), sdk.Connect("b.test")}, nil, "connect a.test"},
		{[]sdk.Effect{sdk.Connect("a.test"), sdk.Connect("a.test")}, []sdk.Effect{sdk.Connect("a.test:80")}, ""},
	} {
		asking := func(e sdk.Effect) []policy.Judgment {
			return []policy.Judgment{{Effect: e, Decision: policy.Ask, Basis: policy.BasisDefault}}
		}
		var counts answerCounts
		for _, e := range c.approved {
			counts.add(&prompt{asking: asking(e), approved: 1}, "")
		}
		for _, e := range c.denied {
			counts.add(&prompt{asking: asking(e), denied: 1}, "")
		}
		var got []string
		for _, line := range counts.lines(2) {
			got = append(got, line.Kind+" "+line.Pattern)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("after approving %s and denying %s: got %q, want %q", c.approved, c.denied, got, c.want)
		}
	}
}

func TestAPresetsQuestionGetsAdviceThatCanBeFollowed(t *testing.T) {
	for file, want := range map[string]string{preset.File("git"): "overrule", "/config.hcl": "except list"} {
		asking := policy.Judgment{Effect: sdk.Run("git", "push"), Decision: policy.Ask, Basis: policy.BasisRule, Rule: &policy.Rule{File: file}}
		if _, obstacle := candidateFor(asking, &prompt{}, ""); !strings.Contains(obstacle, want) {
			t.Errorf("a rule in %s: %q lacks %q", file, obstacle, want)
		}
	}
}
