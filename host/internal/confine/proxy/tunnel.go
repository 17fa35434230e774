package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	socks "golang.org/x/net/proxy"
)

// tunnel answers a CONNECT request.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, t *target) {
	server, early, err := t.connect(r.Context())
	if err != nil {
		p.fail(w, t, err)
		return
	}
	defer server.Close()
	p.Log.AddReached(t.host, t.port)
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	// Either side may have sent its first bytes together with the headers.
	if _, err := client.Write(append([]byte("HTTP/1.1 200 Connection established\r\n\r\n"), early...)); err != nil {
		return
	}
	if _, err := server.Write(unread(buffered.Reader)); err != nil {
		return
	}
	Join(p.ctx, client, server)
}

func unread(r *bufio.Reader) []byte {
	data, _ := r.Peek(r.Buffered()) // what is buffered can be had
	return data
}

// connect opens a connection to the target, and returns any bytes already read from it.
func (t *target) connect(ctx context.Context) (conn net.Conn, early []byte, err error) {
	if t.upstream == nil {
		conn, err = t.dial(ctx, t.address())
		return conn, nil, err
	}
	if t.upstream.Scheme != "http" && t.upstream.Scheme != "https" {
		dialer, err := socks.FromURL(t.upstream, &net.Dialer{Timeout: dialTimeout})
		if err != nil {
			return nil, nil, err
		}
		conn, err = dialer.Dial("tcp", t.address())
		return conn, nil, err
	}

	conn, err = t.dial(ctx, net.JoinHostPort(t.upstream.Hostname(), cmp.Or(t.upstream.Port(), t.upstream.Scheme)))
	if err != nil {
		return nil, nil, err
	}
	if t.upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: t.upstream.Hostname()})
	}
	early, err = t.askUpstream(conn)
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	return conn, early, nil
}

// askUpstream has the user's proxy turn conn into a tunnel to the target.
func (t *target) askUpstream(conn net.Conn) (early []byte, err error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.address()}, Host: t.address(), Header: http.Header{}}
	if user := t.upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := errors.Join(conn.SetDeadline(time.Now().Add(dialTimeout)), request.Write(conn)); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the user's own proxy answered %q", response.Status)
	}
	return unread(reader), conn.SetDeadline(time.Time{})
}

// Join copies between two connections in both directions, until both have ended
// or ctx does. Between TCP connections on Linux the bytes stay in the kernel.
func Join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	copyAll := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		half, canHalfClose := to.(interface{ CloseWrite() error })
		if err != nil || !canHalfClose || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	var copying sync.WaitGroup
	copying.Go(func() { copyAll(a, b) })
	copyAll(b, a)
	copying.Wait()
}
