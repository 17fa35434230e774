package console

import (
	"net/http"
	"path/filepath"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/trust"
)

func (s *Server) policySources(r *http.Request) (any, error) {
	return operate.Sources(r.Context(), s.host)
}

// projectBody names the version of a project's file that the page showed.
type projectBody struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

func (s *Server) trustProject(_ *http.Request, body projectBody) (any, error) {
	return nil, operate.Trust(s.host.StateDir(), filepath.Dir(body.Path), body.Path, body.Digest)
}

func (s *Server) distrustProject(_ *http.Request, body projectBody) (any, error) {
	return trust.Revoke(s.host.StateDir(), body.Path)
}
