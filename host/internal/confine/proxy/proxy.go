// Package proxy is the HTTP proxy through which sandboxed commands reach other
// machines. It forwards plain HTTP and tunnels CONNECT without reading what
// passes, and it refuses at once what its rules do not allow.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const dialTimeout = 30 * time.Second

// Rules say what may be reached. [policy.Network] implements it.
type Rules interface {
	// Allows is asked about each request's host, before any name is looked up.
	Allows(host string, port int) bool
	// AllowsAddress is asked about each address that a host leads to.
	AllowsAddress(addr netip.Addr, port int) bool
}

// Route is what decides about one request.
type Route struct {
	// Rules is nil to refuse everything.
	Rules Rules
	// Upstream returns the user's own proxy for a URL, or nil to connect directly.
	Upstream func(*url.URL) (*url.URL, error)
}

// Proxy serves one listener.
type Proxy struct {
	// Log has the hosts that were reached and refused.
	Log Log

	route     func() Route
	server    *http.Server
	transport *http.Transport
	// ctx ends the tunnels, which the server no longer knows of.
	ctx    context.Context
	cancel context.CancelFunc
}

// Serve starts a proxy that calls route for each request. It must be closed.
func Serve(listener net.Listener, route func() Route) *Proxy {
	p := &Proxy{route: route}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.transport = &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) { return targetOf(r.Context()).upstream, nil },
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return targetOf(ctx).dial(ctx, address)
		},
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
	}
	p.server = &http.Server{
		Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: discardLog,
		BaseContext: func(net.Listener) context.Context { return p.ctx },
	}
	go func() { _ = p.server.Serve(listener) }() // it returns when the proxy is closed
	return p
}

// discardLog drops net/http's reports of broken connections, of which the command hears anyway.
var discardLog = log.New(io.Discard, "", 0)

// Close closes the listener and every connection.
func (p *Proxy) Close() {
	p.cancel()
	p.server.Close()
	p.CloseIdleConnections()
}

// CloseIdleConnections forgets the connections whose addresses were checked
// against earlier rules.
func (p *Proxy) CloseIdleConnections() { p.transport.CloseIdleConnections() }

// target is where one request goes.
type target struct {
	host  string
	port  int
	rules Rules
	// upstream is the user's own proxy, or nil.
	upstream *url.URL
}

type targetKey struct{}

func targetOf(ctx context.Context) *target {
	t, _ := ctx.Value(targetKey{}).(*target) // forward puts it there
	return t
}

// ServeHTTP implements [http.Handler].
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t, err := parseTarget(r)
	if err != nil {
		http.Error(w, "errand's proxy: "+err.Error(), http.StatusBadRequest)
		return
	}
	if err := t.decide(p.route(), r); err != nil {
		p.fail(w, t, err)
		return
	}
	if r.Method == http.MethodConnect {
		p.tunnel(w, r, t)
	} else {
		p.forward(w, r, t)
	}
}

func parseTarget(r *http.Request) (*target, error) {
	port := r.URL.Port()
	if r.Method != http.MethodConnect {
		if r.URL.Scheme != "http" {
			return nil, errors.New("it takes a full http:// URL, or CONNECT for anything else")
		}
		if port == "" {
			port = "80"
		}
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 || r.URL.Hostname() == "" {
		return nil, errors.New("the request names no host and port")
	}
	return &target{host: r.URL.Hostname(), port: int(number)}, nil
}

// blockedError is the refusal of a host, or of an address that it led to.
type blockedError struct{ host string }

func (e *blockedError) Error() string { return e.host + " is blocked" }

// decide applies the rules, and chooses between the user's proxy and a direct connection.
func (t *target) decide(route Route, r *http.Request) (err error) {
	t.rules = route.Rules
	if t.rules == nil || !t.rules.Allows(t.host, t.port) {
		return &blockedError{host: t.host}
	}
	// An address is checked here as well, since the user's proxy would not do it.
	if addr, err := netip.ParseAddr(t.host); err == nil && !t.rules.AllowsAddress(addr, t.port) {
		return &blockedError{host: t.host}
	}
	if route.Upstream == nil {
		return nil
	}
	scheme := "http"
	if r.Method == http.MethodConnect && t.port != 80 {
		scheme = "https"
	}
	t.upstream, err = route.Upstream(&url.URL{Scheme: scheme, Host: t.address()})
	return err
}

func (t *target) address() string { return net.JoinHostPort(t.host, strconv.Itoa(t.port)) }

// dial connects to the target or to the user's proxy. The target's addresses are
// checked at the moment of connecting, so no second look-up can lead elsewhere.
func (t *target) dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if t.upstream == nil {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			endpoint, err := netip.ParseAddrPort(resolved)
			if err == nil && !t.rules.AllowsAddress(endpoint.Addr(), t.port) {
				return &blockedError{host: endpoint.Addr().String()}
			}
			return err
		}
	}
	return dialer.DialContext(ctx, "tcp", address)
}

func (p *Proxy) fail(w http.ResponseWriter, t *target, err error) {
	blocked, ok := errors.AsType[*blockedError](err)
	if !ok {
		http.Error(w, fmt.Sprintf("errand's proxy cannot reach %s: %v", t.address(), err), http.StatusBadGateway)
		return
	}
	p.Log.AddBlocked(t.host, t.port)
	message := "errand's sandbox blocked the connection to " + t.address()
	if blocked.host != t.host {
		p.Log.AddBlocked(blocked.host, t.port)
		message += ", which leads to the address " + blocked.host
	}
	http.Error(w, message, http.StatusForbidden)
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, t *target) {
	forwarder := &httputil.ReverseProxy{
		Rewrite:   restoreRequest,
		Transport: p.transport,
		ModifyResponse: func(response *http.Response) error {
			p.Log.AddReached(t.host, t.port)
			if r.ContentLength != 0 && response.StatusCode != http.StatusSwitchingProtocols {
				keepUploading(w, response)
			}
			return nil
		},
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, t, err) },
		ErrorLog:      discardLog,
		FlushInterval: -1,
		BufferPool:    copyBuffers{},
	}
	forwarder.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), targetKey{}, t)))
}

// keepUploading is for an answer that begins before the request's body has ended.
// The server would otherwise discard the rest of that body.
func keepUploading(w http.ResponseWriter, response *http.Response) {
	_ = http.NewResponseController(w).EnableFullDuplex() // every connection of the server supports it
	// In that mode, the server drops the next request if a part of the body is left unread.
	response.Header.Set("Connection", "close")
}

// restoreRequest puts back what ReverseProxy drops because it expects to stand in
// front of a server: the query parameters that it cannot parse, and some headers.
func restoreRequest(pr *httputil.ProxyRequest) {
	pr.Out.URL.RawQuery = pr.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := pr.In.Header[name]; ok {
			pr.Out.Header[name] = values
		}
	}
}

// copyBuffers are larger than ReverseProxy's own, which makes a download faster.
type copyBuffers struct{}

const copyBufferSize = 256 << 10

var bufferPool = sync.Pool{New: func() any { return new([copyBufferSize]byte) }}

func (copyBuffers) Get() []byte       { return bufferPool.Get().(*[copyBufferSize]byte)[:] }
func (copyBuffers) Put(buffer []byte) { bufferPool.Put((*[copyBufferSize]byte)(buffer)) }
