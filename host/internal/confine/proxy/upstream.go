package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"

	socks "golang.org/x/net/proxy"
)

// upstreamPorts has the default port of each kind of proxy that a user may have.
var upstreamPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// connectUpstream opens a tunnel to the target through the user's own proxy, and
// returns any bytes already read from it.
func (t *target) connectUpstream(ctx context.Context) (net.Conn, []byte, error) {
	defaultPort, known := upstreamPorts[t.upstream.Scheme]
	if !known {
		return nil, nil, fmt.Errorf("the user's own proxy has the unknown scheme %q", t.upstream.Scheme)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := t.dial(ctx, net.JoinHostPort(t.upstream.Hostname(), cmp.Or(t.upstream.Port(), defaultPort)))
	if err != nil {
		return nil, nil, err
	}
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() })
	tunnel, early, err := t.askUpstream(conn)
	if !keepOpen() {
		err = fmt.Errorf("the user's own proxy did not answer: %w", ctx.Err())
	}
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	return tunnel, early, nil
}

// askUpstream has the user's proxy turn conn into a tunnel to the target.
func (t *target) askUpstream(conn net.Conn) (tunnel net.Conn, early []byte, err error) {
	switch t.upstream.Scheme {
	case "http":
		return t.askHTTP(conn)
	case "https":
		return t.askHTTP(tls.Client(conn, &tls.Config{ServerName: t.upstream.Hostname()}))
	}
	// The library's DialContext would wrap the connection, which could then not be half closed.
	dialer, err := socks.FromURL(t.upstream, dialed{conn})
	if err != nil {
		return nil, nil, err
	}
	tunnel, err = dialer.Dial("tcp", t.address())
	return tunnel, nil, err
}

// dialed is a dialer whose one connection is open already.
type dialed struct{ conn net.Conn }

func (d dialed) Dial(string, string) (net.Conn, error) { return d.conn, nil }

func (t *target) askHTTP(conn net.Conn) (tunnel net.Conn, early []byte, err error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.address()}, Host: t.address(), Header: http.Header{}}
	if user := t.upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, nil, err
	}
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the user's own proxy answered %q", response.Status)
	}
	return conn, unread(reader), nil
}
