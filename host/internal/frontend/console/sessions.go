package console

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"

	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

const (
	// sessionRows is how many calls each list on a session's page has.
	sessionRows = 20
	// diffBytes is how much of the diffs comes with a list of changes. The page asks
	// for the others one by one.
	diffBytes = 1 << 20
)

func (s *Server) listSessions(r *http.Request) (any, error) {
	limit, err := strconv.Atoi(r.URL.Query().Get("limit"))
	if err != nil {
		return nil, fmt.Errorf("the limit must be a number of sessions: %w", err)
	}
	return operate.Sessions(r.Context(), s.host, record.SessionFilter{Limit: limit})
}

type sessionView struct {
	record.Session
	Latest   []sessionCall         `json:"latest"`
	Problems []sessionCall         `json:"problems"`
	Hosts    []operate.HostContact `json:"hosts,omitempty"`
}

type sessionCall struct {
	callSummary
	ChangedFiles int `json:"changed_files"`
}

func (s *Server) showSession(r *http.Request) (any, error) {
	review, err := operate.ReviewSession(r.Context(), s.host, r.PathValue("id"), sessionRows)
	view := func(row record.Row) sessionCall {
		return sessionCall{summarizeCall(row), review.ChangedFiles[row.CallID]}
	}
	return sessionView{review.Session, each(review.Latest, view), each(review.Problems, view), review.Hosts}, err
}

// scope is the changes of a session or a call, or of one path in them.
type scope struct {
	Session string `json:"session"`
	Call    string `json:"call"`
	// Workspace and Path are as in an [operate.FileChange].
	Workspace string `json:"workspace"`
	Path      string `json:"path"`
}

func (s scope) selection() sdk.Selection {
	selection := sdk.Selection{SessionID: s.Session, CallID: s.Call}
	if filepath.IsAbs(s.Path) {
		selection.Paths = []string{s.Path}
	} else if s.Path != "" {
		selection.Paths = []string{filepath.Join(s.Workspace, s.Path)}
	}
	return selection
}

type fileChangeView struct {
	operate.FileChange
	// Deferred says that the diff is left for a request that names the path.
	Deferred bool `json:"deferred,omitempty"`
}

func (s *Server) listChanges(r *http.Request) (any, error) {
	q := r.URL.Query()
	of := scope{Session: q.Get("session"), Call: q.Get("call"), Workspace: q.Get("workspace"), Path: q.Get("path")}
	opts := operate.DiffOptions{Selection: of.selection(), ShowDenied: q.Has("show_denied")}
	changes, room := []fileChangeView{}, diffBytes
	err := operate.Diff(r.Context(), s.host, opts, func(change operate.FileChange, _ int) error {
		deferred := len(change.Diff) > room && change.Path != of.Path
		if deferred {
			change.Diff = ""
		}
		room = max(room-len(change.Diff), 0)
		changes = append(changes, fileChangeView{change, deferred})
		return nil
	})
	if errors.Is(err, history.ErrDisabled) && of.Call != "" {
		return changes, nil // not a fault to report on the page of every call
	}
	return changes, err
}

type undoBody struct {
	scope
	Force     bool `json:"force"`
	Uncertain bool `json:"uncertain"`
	// Previewed is the calls of the preview that the operator has agreed to. Without
	// it, the answer is that preview.
	Previewed []string `json:"previewed"`
}

func (s *Server) undo(r *http.Request, body undoBody) (any, error) {
	preview := body.Previewed == nil
	return operate.Undo(r.Context(), s.host, operate.UndoOptions{
		Selection: body.selection(), Force: body.Force, Uncertain: body.Uncertain, DryRun: preview, Diffs: preview, Previewed: body.Previewed,
	})
}
