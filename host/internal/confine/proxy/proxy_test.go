package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

// rules allow every host or none, and every address or none.
type rules struct{ hosts, addresses bool }

func (r rules) Allows(string, int) bool            { return r.hosts }
func (r rules) AllowsAddress(netip.Addr, int) bool { return r.addresses }

var allowAll = rules{hosts: true, addresses: true}

func start(t testing.TB, route Route) (*Proxy, *url.URL) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := Serve(listener, func() Route { return route })
	t.Cleanup(p.Close)
	return p, &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// timeout ends a test that would otherwise hang.
const timeout = 10 * time.Second

func dial(t *testing.T, proxy *url.URL) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", proxy.Host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(timeout)) // it fails only on a closed connection
	return conn
}

// exchange sends raw requests and returns all that comes back.
func exchange(t *testing.T, proxy *url.URL, requests string) string {
	t.Helper()
	conn := dial(t, proxy)
	fmt.Fprint(conn, requests)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func get(target string) string {
	return "GET " + target + " HTTP/1.1\r\nHost: elsewhere.example\r\nProxy-Authorization: x\r\nConnection: close\r\n\r\n"
}

func connect(address string) string {
	return "CONNECT " + address + " HTTP/1.1\r\nHost: " + address + "\r\nConnection: close\r\n\r\n"
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func TestRequestsPassUnchanged(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s %s %v.", r.Host, r.RequestURI, r.Header)
	})
	address := server.Listener.Addr().String()
	p, proxy := start(t, Route{Rules: allowAll})
	wantIn(t, exchange(t, proxy, get(server.URL+"/@scope%2fname?a=1;b")), address+" /@scope%2fname?a=1;b map[].")
	// The request inside the tunnel comes together with the one that opens it.
	wantIn(t, exchange(t, proxy, connect(address)+get("/inner")), "200 Connection established", "elsewhere.example /inner")
	if reached, blocked := p.Log.Take(); fmt.Sprint(reached, blocked) != "["+address+"] []" {
		t.Errorf("the log has %v and %v", reached, blocked)
	}
}

func TestACommandsOwnForwardingHeadersPass(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header) })
	_, proxy := start(t, Route{Rules: allowAll})
	request := "GET " + server.URL + " HTTP/1.1\r\nHost: a\r\nForwarded: for=a\r\nX-Forwarded-Proto: https\r\nConnection: close\r\n\r\n"
	wantIn(t, exchange(t, proxy, request), "map[Forwarded:[for=a] X-Forwarded-Proto:[https]]")
}

func TestAnUploadGoesOnAfterTheAnswerHasBegun(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		if err := errors.Join(control.EnableFullDuplex(), control.Flush()); err != nil {
			t.Error(err)
		}
		_, _ = io.Copy(w, r.Body)
	})
	_, proxy := start(t, Route{Rules: allowAll})
	conn := dial(t, proxy)
	fmt.Fprint(conn, "POST "+server.URL+" HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n6\r\nfirst \r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	fmt.Fprint(conn, "6\r\nsecond\r\n0\r\n\r\n")
	echo, _ := io.ReadAll(response.Body)
	wantIn(t, string(echo), "first second")
}

func TestAnUploadThatIsRefusedEarlyEndsItsConnection(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close") // or it would wait for the upload
		w.WriteHeader(http.StatusUnauthorized)
	})
	_, proxy := start(t, Route{Rules: allowAll})
	conn := dial(t, proxy)
	fmt.Fprint(conn, "POST "+server.URL+" HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\nup")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized || !response.Close {
		t.Errorf("got %s, and Close is %v", response.Status, response.Close)
	}
}

func TestTLSPassesEndToEnd(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, proxy := start(t, Route{Rules: allowAll})
	client := server.Client()
	client.Transport.(*http.Transport).Proxy = http.ProxyURL(proxy)
	response, err := client.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if !response.TLS.PeerCertificates[0].Equal(server.Certificate()) {
		t.Error("the certificate is not the server's")
	}
}

func TestRefusals(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	named := "localhost:" + port
	for name, route := range map[string]Route{"no rules": {}, "by name": {Rules: rules{addresses: true}}, "by address": {Rules: rules{hosts: true}}} {
		p, proxy := start(t, route)
		wantIn(t, exchange(t, proxy, get("http://"+named+"/")), "403", "blocked the connection to "+named)
		wantIn(t, exchange(t, proxy, connect(named)), "403")
		if reached, blocked := p.Log.Take(); reached != nil || len(blocked) == 0 || blocked[0] != named {
			t.Errorf("%s: the log has %v and %v", name, reached, blocked)
		}
	}
	_, proxy := start(t, Route{Rules: allowAll})
	for _, request := range []string{get("/"), get("https://" + named + "/"), connect("localhost"), connect("localhost:0")} {
		wantIn(t, exchange(t, proxy, request), "400")
	}
}

func TestTheUsersOwnProxyIsUsed(t *testing.T) {
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n\r\n%s %s %s", r.Method, r.RequestURI, r.Header.Get("Proxy-Authorization"))
	})
	upstream := func(*url.URL) (*url.URL, error) {
		return &url.URL{Scheme: "http", Host: own.Listener.Addr().String(), User: url.UserPassword("a", "b")}, nil
	}
	// The user's proxy may have a private address.
	_, proxy := start(t, Route{Rules: rules{hosts: true}, Upstream: upstream})
	wantIn(t, exchange(t, proxy, get("http://a.example/x")), "GET http://a.example/x Basic YTpi")
	wantIn(t, exchange(t, proxy, connect("a.example:443")), "established\r\n\r\nCONNECT a.example:443 Basic YTpi")
	wantIn(t, exchange(t, proxy, connect("127.0.0.1:443")), "403")
}

func TestATunnelThroughTheUsersSOCKSProxyCanBeHalfClosed(t *testing.T) {
	own, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	go func() {
		conn, err := own.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		const noPassword, connected = "\x05\x00", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"
		fmt.Fprint(conn, noPassword+connected)
		received, _ := io.ReadAll(conn)
		fmt.Fprintf(conn, "%q", received)
	}()
	upstream := func(*url.URL) (*url.URL, error) { return &url.URL{Scheme: "socks5h", Host: own.Addr().String()}, nil }
	_, proxy := start(t, Route{Rules: allowAll, Upstream: upstream})
	conn := dial(t, proxy)
	fmt.Fprint(conn, connect("a.example:443")+"hello")
	answer := bufio.NewReader(conn)
	status, _ := answer.ReadString('\n')
	wantIn(t, status, "200")
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(answer)
	wantIn(t, string(rest), "a.example", "hello")
}

func TestASilentProxyOfTheUsersIsLeftWhenTheCommandGivesUp(t *testing.T) {
	for _, scheme := range []string{"http", "socks5"} {
		own, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer own.Close()
		upstream := func(*url.URL) (*url.URL, error) { return &url.URL{Scheme: scheme, Host: own.Addr().String()}, nil }
		_, proxy := start(t, Route{Rules: allowAll, Upstream: upstream})
		command := dial(t, proxy)
		fmt.Fprint(command, connect("a.example:443"))
		conn, err := own.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		command.Close()
		_ = conn.SetDeadline(time.Now().Add(timeout)) // it fails only on a closed connection
		if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("the connection to the %s proxy is still open", scheme)
		}
	}
}

func TestALargeDownloadTakesLittleMemory(t *testing.T) {
	const pieces, limit = 128, 16 << 20
	piece := make([]byte, 1<<20)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for range pieces {
			_, _ = w.Write(piece)
		}
	})
	_, proxy := start(t, Route{Rules: allowAll})
	for _, requests := range []string{get(server.URL), connect(server.Listener.Addr().String()) + get("/")} {
		conn, err := net.Dial("tcp", proxy.Host)
		if err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fmt.Fprint(conn, requests)
		size, _ := bufio.NewReader(conn).WriteTo(io.Discard)
		runtime.ReadMemStats(&after)
		conn.Close()
		if allocated := after.TotalAlloc - before.TotalAlloc; size < pieces<<20 || allocated > limit {
			t.Errorf("%d bytes came, and %d were allocated", size, allocated)
		}
	}
}
