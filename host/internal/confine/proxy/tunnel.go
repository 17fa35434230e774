package proxy

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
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
	return t.connectUpstream(ctx)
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
