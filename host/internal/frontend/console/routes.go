package console

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

//go:embed web
var web embed.FS

// maxBody has room for the longest command, and any policy that a person edits.
const maxBody = 4 << 20

// routes lists all that the console serves. web/types.d.ts describes the JSON.
func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", serveFile)
	mux.HandleFunc("GET /api/feed", s.feed)

	mux.Handle("GET /api/requests/{id}", endpoint(s.request))
	mux.Handle("POST /api/requests/{id}", posted(s.answer))
	mux.Handle("GET /api/grants", endpoint(s.grants))
	mux.Handle("DELETE /api/grants/{id}", endpoint(s.revoke))

	mux.Handle("GET /api/calls", s.withRecord(s.listCalls))
	mux.Handle("GET /api/chart", s.withRecord(s.countCalls))
	mux.Handle("GET /api/calls/{id}", s.withRecord(showCall))
	mux.Handle("GET /api/calls/{id}/{stream}", s.withRecord(readOutput))
	mux.Handle("GET /api/calls/{id}/{stream}/search", s.withRecord(searchOutput))
	mux.HandleFunc("GET /api/calls/{id}/{stream}/download", s.downloadOutput)

	mux.Handle("GET /api/sessions", endpoint(s.listSessions))
	mux.Handle("GET /api/sessions/{id}", endpoint(s.showSession))
	mux.Handle("GET /api/changes", endpoint(s.listChanges))
	mux.Handle("POST /api/undo", posted(s.undo))

	mux.Handle("GET /api/settings", endpoint(s.settings))
	mux.Handle("POST /api/settings", posted(s.changeSettings))
	mux.Handle("GET /api/sandbox", endpoint(sandboxProblem))
	mux.Handle("GET /api/starter", endpoint(s.offerStarter))
	mux.Handle("POST /api/starter", posted(s.writeStarter))
	mux.Handle("GET /api/clients", endpoint(s.clients))
	mux.Handle("GET /api/capabilities", endpoint(s.capabilities))
	mux.Handle("POST /api/agents", posted(s.changeAgent))
	mux.Handle("GET /api/plugins", endpoint(s.plugins))
	mux.Handle("POST /api/plugins", posted(s.switchPlugin))

	mux.Handle("POST /api/policy/lint", posted(s.lintPolicy))
	mux.Handle("POST /api/policy/merge", posted(mergePolicy))
	mux.Handle("POST /api/policy/explain", posted(s.explainCommand))
	mux.Handle("POST /api/policy/review", posted(s.reviewPolicy))
	mux.Handle("POST /api/policy", posted(s.savePolicy))
	mux.Handle("GET /api/policy/sources", endpoint(s.policySources))
	mux.Handle("POST /api/policy/trust", posted(s.trustProject))
	mux.Handle("POST /api/policy/distrust", posted(s.distrustProject))
	return mux
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	// The system's own table of types is not to be trusted with a page that forbids sniffing.
	kind := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}[path.Ext(name)]
	content, err := web.ReadFile("web" + name)
	if err != nil || kind == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = w.Write(content) // the browser has gone
}

// endpoint answers with JSON: its value, or a [failure].
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	value, err := e(r)
	status := http.StatusOK
	if err != nil {
		status, value = describeFailure(err)
	}
	setWriteDeadline(w)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the browser has gone
}

// posted is an endpoint that takes a JSON body.
func posted[Body any](handle func(*http.Request, Body) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		data, err := io.ReadAll(r.Body)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, sdk.Errorf(sdk.CodeTooLarge, "The console takes at most %d MiB at a time.", maxBody>>20)
		}
		var body Body
		if err == nil {
			err = json.Unmarshal(data, &body)
		}
		if err != nil {
			return nil, fmt.Errorf("the request cannot be read: %w", err)
		}
		return handle(r, body)
	}
}

type failure struct {
	Message  string           `json:"message"`
	Problems []config.Problem `json:"problems,omitempty"`
}

func describeFailure(err error) (status int, _ failure) {
	if invalid, ok := errors.AsType[*config.Error](err); ok {
		return http.StatusBadRequest, failure{"Nothing was changed, because the configuration would not be valid.", config.Problems(invalid.Diagnostics)}
	}
	if errors.Is(err, edit.ErrChanged) {
		return http.StatusConflict, failure{Message: "Nothing was saved, because the configuration file has changed since this page read it. Try again."}
	}
	status = http.StatusBadRequest
	code := sdk.AsError(err).Code
	switch {
	case code == sdk.CodeNotFound, errors.Is(err, record.ErrNotFound):
		status = http.StatusNotFound
	case code == sdk.CodeTooLarge:
		status = http.StatusRequestEntityTooLarge
	case code == sdk.CodeUnavailable:
		status = http.StatusServiceUnavailable
	}
	return status, failure{Message: err.Error()}
}

// each converts a list. The result is never nil, which JSON would show as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
