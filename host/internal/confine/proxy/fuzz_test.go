package proxy

import (
	"bufio"
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/errand/errand/host/internal/policy/pattern"
)

// hostRule allows what one `connect` pattern matches, as the policy does.
type hostRule struct{ pattern.Host }

func (r hostRule) Allows(host string, port int) bool {
	endpoint, err := pattern.ParseEndpoint(pattern.Endpoint{Host: host, Port: port}.String())
	return err == nil && r.Match(endpoint.Host, port)
}

func (hostRule) AllowsAddress(netip.Addr, int) bool { return false }

// FuzzRequests checks that whatever a command sends, the next server is asked
// only for a host that the rule allows. The user's own proxy is that server, so
// no name is looked up and nothing leaves loopback.
func FuzzRequests(f *testing.F) {
	for _, target := range []string{"a.allowed.example", "A.Allowed.Example.", "bücher.allowed.example", "other.example", "[::1%25lo]"} {
		f.Add(get("http://" + target + "/path?query"))
		f.Add(get("http://a.allowed.example@" + target + ":80"))
		f.Add(connect(target + ":443"))
	}
	f.Add("POST http://a.allowed.example/ HTTP/1.1\r\nHost: other.example\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n")
	f.Add("OPTIONS * HTTP/1.1\r\nHost: a.allowed.example\r\n\r\n")

	host, err := pattern.ParseHost("*.allowed.example")
	if err != nil {
		f.Fatal(err)
	}
	rule := hostRule{host}
	var strayed atomic.Pointer[string]
	next := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		port, _ := strconv.Atoi(cmp.Or(r.URL.Port(), "80"))
		if !rule.Allows(r.URL.Hostname(), port) {
			strayed.Store(&r.RequestURI)
		}
	}))
	defer next.Close()
	upstream := &url.URL{Scheme: "http", Host: next.Listener.Addr().String()}
	p, _ := start(f, Route{Rules: rule, Upstream: func(*url.URL) (*url.URL, error) { return upstream, nil }})

	f.Fuzz(func(t *testing.T, text string) {
		request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(text)))
		if err != nil {
			return // the server refuses it before the proxy sees it
		}
		answer := httptest.NewRecorder()
		p.ServeHTTP(answer, request)
		if target := strayed.Swap(nil); target != nil {
			t.Fatalf("%q was passed on as a request for %q", text, *target)
		}
		reached, blocked := p.Log.Take()
		if refused := answer.Code == http.StatusForbidden; refused != (len(blocked) > 0) || refused && len(reached) > 0 {
			t.Fatalf("%q got %d, and the log has %q and %q", text, answer.Code, reached, blocked)
		}
	})
}
