package record

import (
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// The JSON of the types in this file is what the record stores and exports. They
// repeat types of policy and sdk so that a change there cannot alter the format.
// A field may be added here, but never renamed.

// Rule is where a decision came from.
type Rule struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Judgment is the stored form of a [policy.Judgment].
type Judgment struct {
	Effect   Effect `json:"effect"`
	Resolved string `json:"resolved,omitempty"`
	Decision string `json:"decision"`
	Basis    string `json:"basis"`
	Rule     *Rule  `json:"rule,omitempty"`
	Why      string `json:"why"`
	Reason   string `json:"reason,omitempty"`
	GrantID  string `json:"grant_id,omitempty"`
}

// Effect is the stored form of an [sdk.Effect].
type Effect struct {
	Kind         string `json:"kind"`
	Words        []Word `json:"words,omitempty"`
	Written      []Word `json:"written,omitempty"`
	Harmless     bool   `json:"harmless,omitempty"`
	CommandWords int    `json:"command_words,omitempty"`
	RunsInput    bool   `json:"runs_input,omitempty"`
	Path         string `json:"path,omitempty"`
	Tree         bool   `json:"tree,omitempty"`
	Possible     bool   `json:"possible,omitempty"`
	NoFollow     bool   `json:"no_follow,omitempty"`
	SkipHidden   bool   `json:"skip_hidden,omitempty"`
	FollowLinks  bool   `json:"follow_links,omitempty"`
	Host         string `json:"host,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

// Word is the stored form of an [sdk.Word].
type Word struct {
	Text     string `json:"text"`
	Unknown  bool   `json:"unknown,omitempty"`
	Single   bool   `json:"single,omitempty"`
	Prefix   string `json:"prefix,omitempty"`
	FreeText bool   `json:"free_text,omitempty"`
	FreeFrom int    `json:"free_from,omitempty"`
}

// SetVerdict fills in the row's Decision, Rule and Effects.
func (r *Row) SetVerdict(verdict policy.Verdict) {
	r.Decision = string(verdict.Decision)
	r.Rule = (*Rule)(verdict.Decisive().Rule)
	r.Effects = convertAll(verdict.Effects, storeJudgment)
}

// Judgments returns the row's Effects as the policy judged them.
func (r Row) Judgments() []policy.Judgment { return convertAll(r.Effects, loadJudgment) }

func storeJudgment(j policy.Judgment) Judgment {
	e := j.Effect
	storeWord := func(w sdk.Word) Word { return Word(w) }
	return Judgment{
		Effect: Effect{
			Kind: string(e.Kind), Reason: e.Reason,
			Words: convertAll(e.Words, storeWord), Written: convertAll(e.Written, storeWord), Harmless: e.Harmless,
			CommandWords: e.CommandWords, RunsInput: e.RunsInput, Host: e.Host,
			Path: e.Path, Tree: e.Tree, Possible: e.Possible, NoFollow: e.NoFollow, SkipHidden: e.SkipHidden, FollowLinks: e.FollowLinks,
		},
		Resolved: j.Resolved, Decision: string(j.Decision), Basis: string(j.Basis),
		Rule: (*Rule)(j.Rule), Why: j.Why, Reason: j.Reason, GrantID: j.GrantID,
	}
}

func loadJudgment(j Judgment) policy.Judgment {
	e := j.Effect
	loadWord := func(w Word) sdk.Word { return sdk.Word(w) }
	return policy.Judgment{
		Effect: sdk.Effect{
			Kind: sdk.Kind(e.Kind), Reason: e.Reason,
			Words: convertAll(e.Words, loadWord), Written: convertAll(e.Written, loadWord), Harmless: e.Harmless,
			CommandWords: e.CommandWords, RunsInput: e.RunsInput, Host: e.Host,
			Path: e.Path, Tree: e.Tree, Possible: e.Possible, NoFollow: e.NoFollow, SkipHidden: e.SkipHidden, FollowLinks: e.FollowLinks,
		},
		Resolved: j.Resolved, Decision: policy.Decision(j.Decision), Basis: policy.Basis(j.Basis),
		Rule: (*policy.Rule)(j.Rule), Why: j.Why, Reason: j.Reason, GrantID: j.GrantID,
	}
}

func convertAll[From, To any](values []From, convert func(From) To) (converted []To) {
	for _, value := range values {
		converted = append(converted, convert(value))
	}
	return converted
}
