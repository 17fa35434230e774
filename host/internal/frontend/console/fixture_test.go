package console

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/internal/testkit"
)

// fixture is a console on a scratch machine, and a client that has signed in to it.
type fixture struct {
	*testkit.Scratch
	t      testing.TB
	server *Server
	origin string
	// header is what the page sends with each request.
	header http.Header
}

func start(t testing.TB, setup testkit.Setup) *fixture {
	t.Helper()
	f := &fixture{Scratch: testkit.New(t), t: t}
	f.Set(setup)
	host, err := app.Open(app.Options{ConfigPath: f.Config, StateDir: f.State})
	must(t, err)
	t.Cleanup(host.Close)
	f.server, err = Start(t.Context(), Options{Host: host})
	must(t, err)
	t.Cleanup(f.server.Close)

	f.signIn(f.server.SignInURL())
	return f
}

// startServe is like start, but the console is that of `errand serve`, which has the standard plugins.
func startServe(t testing.TB, setup testkit.Setup) *fixture {
	t.Helper()
	f := &fixture{Scratch: testkit.New(t), t: t}
	f.Set(setup)
	f.signIn(f.Serve().URL)
	return f
}

func (f *fixture) signIn(link string) {
	f.origin, _, _ = strings.Cut(link, "/?")
	signedIn := f.send(http.MethodGet, strings.TrimPrefix(link, f.origin), "", nil)
	cookie, _, _ := strings.Cut(signedIn.header.Get("Set-Cookie"), ";")
	key := strings.TrimPrefix(signedIn.header.Get("Location"), "/#key=")
	f.header = http.Header{"Cookie": {cookie}, keyHeader: {key}, "Origin": {f.origin}}
}

// link is the path of a fresh sign-in link.
func (f *fixture) link() string { return strings.TrimPrefix(f.server.SignInURL(), f.origin) }

type response struct {
	status int
	header http.Header
	body   string
}

func (f *fixture) send(method, path, body string, header http.Header) response {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.origin+path, strings.NewReader(body))
	must(f.t, err)
	if header != nil {
		request.Header, request.Host = header, header.Get("Host")
	}
	answer, err := http.DefaultTransport.RoundTrip(request)
	must(f.t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	must(f.t, err)
	return response{answer.StatusCode, answer.Header, string(text)}
}

func (f *fixture) get(path string, into any) {
	f.t.Helper()
	r := f.send(http.MethodGet, path, "", f.header)
	if r.status != http.StatusOK {
		f.t.Fatalf("GET %s: %d %s", path, r.status, r.body)
	}
	must(f.t, json.Unmarshal([]byte(r.body), into))
}

func (f *fixture) post(path string, body testkit.Input) response {
	f.t.Helper()
	data, err := json.Marshal(body)
	must(f.t, err)
	return f.send(http.MethodPost, path, string(data), f.header)
}

func (f *fixture) version() string { return f.server.host.Config().Version }

// with returns the page's header with one line changed, or removed if value is empty.
func (f *fixture) with(name, value string) http.Header {
	header := f.header.Clone()
	header.Del(name)
	if value != "" {
		header.Set(name, value)
	}
	return header
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
