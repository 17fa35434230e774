package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/lint"
	"github.com/errand/errand/host/internal/record"
)

const (
	// recentCalls is how far back a review goes unless it is asked for all, since each call is planned again.
	recentCalls  = 2000
	shownChanges = 200
)

// policyBody is the text of a policy block, as the operator has edited it.
type policyBody struct {
	editBase
	Text string `json:"text"`
}

// lintPolicy starts no plugin, so that it can follow typing.
func (s *Server) lintPolicy(r *http.Request, body policyBody) (any, error) {
	draft, err := s.editor(editBase{}).Draft(r.Context(), edit.SetPolicy(body.Text))
	if invalid, ok := errors.AsType[*config.Error](err); ok {
		return s.problems(invalid.Diagnostics), nil
	} else if err != nil {
		return nil, err
	}
	return s.problems(lint.Policy(draft.Config)), nil
}

// problems gives a line only to those in the user's file, since the editor marks it.
func (s *Server) problems(diags hcl.Diagnostics) []config.Problem {
	path := s.host.Config().Path
	return each(config.Problems(diags), func(p config.Problem) config.Problem {
		if p.File != "" && p.File != path {
			p.Summary = fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Summary)
			p.Line = 0
		}
		return p
	})
}

type mergeBody struct {
	// Base is the text that the operator's and the file's were both made from.
	Base  string `json:"base"`
	Text  string `json:"text"`
	Saved string `json:"saved"`
}

func mergePolicy(_ *http.Request, body mergeBody) (any, error) {
	return operate.Merge(body.Base, body.Text, body.Saved), nil
}

// openDraft returns a host that obeys the text in place of the file's policy. It must be closed.
func (s *Server) openDraft(ctx context.Context, body policyBody) (*app.Host, *edit.Draft, error) {
	editor := s.editor(body.editBase)
	draft, err := editor.Draft(ctx, edit.SetPolicy(body.Text))
	if err != nil {
		return nil, nil, err
	}
	host, err := operate.OpenDraft(editor.Host, draft.Config)
	return host, draft, err
}

type explainBody struct {
	Agent   string `json:"agent"`
	Command string `json:"command"`
	// Draft, if set, takes the place of the policy in force.
	Draft *string `json:"draft"`
}

type explanation struct {
	Decision policy.Decision `json:"decision"`
	Effects  []effectView    `json:"effects"`
	// NotOffered is why the call would be refused before the policy saw it.
	NotOffered string `json:"not_offered,omitempty"`
}

func (s *Server) explainCommand(r *http.Request, body explainBody) (_ any, err error) {
	ctx, host := r.Context(), s.host
	if body.Draft != nil {
		host, _, err = s.openDraft(ctx, policyBody{Text: *body.Draft})
		if err != nil {
			return nil, err
		}
		defer host.Close()
	}
	session, err := host.OpenSession(app.SessionOptions{Agent: body.Agent})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	check, err := operate.Check(ctx, session, policy.CommandTool, policy.CommandInput(body.Command))
	if err != nil {
		return nil, err
	}
	result := explanation{Decision: check.Verdict.Decision, Effects: each(check.Verdict.Effects, viewEffect)}
	if check.NotOffered != nil {
		result.NotOffered = check.NotOffered.Error()
	}
	return result, nil
}

type reviewBody struct {
	policyBody
	// All replays the whole record.
	All bool `json:"all"`
}

type reviewView struct {
	Diff     string           `json:"diff"`
	Problems []config.Problem `json:"problems"`
	Tests    []testView       `json:"tests"`
	Replayed int              `json:"replayed"`
	Changed  int              `json:"changed"`
	Changes  []changeView     `json:"changes"`
	Skipped  map[string]int   `json:"skipped"`
	// Partial says that the record has older calls, which were not replayed.
	Partial bool `json:"partial"`
}

// testView and changeView put effects into words, in place of the fields of the same name.
type testView struct {
	operate.TestResult
	Effects []effectView `json:"effects"`
}

type changeView struct {
	operate.Change
	Decisive effectView `json:"decisive"`
}

// reviewPolicy tells what saving would do, and saves nothing.
func (s *Server) reviewPolicy(r *http.Request, body reviewBody) (any, error) {
	ctx := r.Context()
	host, draft, err := s.openDraft(ctx, body.policyBody)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	report, err := operate.Verify(ctx, host, app.SessionOptions{})
	if err != nil {
		return nil, err
	}
	var filter record.Filter
	if !body.All {
		filter.Limit = recentCalls
	}
	replay, err := operate.Compare(ctx, s.host, host, filter)
	if err != nil {
		return nil, err
	}
	view := reviewView{
		Diff: draft.Diff(), Problems: s.problems(report.Diagnostics), Replayed: replay.Replayed, Changed: replay.Changed, Skipped: replay.Skipped,
		Tests: each(report.Tests, func(t operate.TestResult) testView { return testView{t, each(t.Effects, viewEffect)} }),
		Changes: each(replay.Changes[:min(len(replay.Changes), shownChanges)], func(c operate.Change) changeView {
			return changeView{c, viewEffect(c.Decisive)}
		}),
	}
	if !body.All {
		view.Partial, err = holdsMore(ctx, host, recentCalls)
	}
	return view, err
}

func holdsMore(ctx context.Context, host *app.Host, than int) (bool, error) {
	store, err := host.Record()
	if err != nil {
		return false, err
	}
	count := 0
	err = store.Each(ctx, record.Filter{Limit: than + 1}, func(record.Row) error {
		count++
		return nil
	})
	return count > than, err
}

// savePolicy refuses what `errand config apply` refuses, a failing test included.
func (s *Server) savePolicy(r *http.Request, body policyBody) (any, error) {
	if body.Version == "" {
		return nil, errNoVersion
	}
	draft, _, err := s.editor(body.editBase).Apply(r.Context(), edit.SetPolicy(body.Text), false)
	return s.viewEdit(draft, err)
}
