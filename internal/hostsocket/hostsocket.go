// Package hostsocket holds what `errand serve` and its clients agree on: where
// the socket is, who may be at its other end, and how to use one whose path is
// longer than the system allows. Runtimes use package client.
package hostsocket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxPath is the longest path that a socket's address holds on every system.
const maxPath = 103

// In returns the default socket of a state folder.
func In(stateDir string) string { return filepath.Join(stateDir, "errand.sock") }

// ErrNoServer says that there is no socket, or only one that a dead server left.
var ErrNoServer = errors.New("nothing listens on the socket")

// Dial connects to the socket at path. It refuses a server of another user,
// since in a shared folder anyone can take the place of a socket that is gone.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	conn, err := withShortPath(path, func(short string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", short)
		if errors.Is(err, errNobodyListens) || errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w: %w", ErrNoServer, err)
		}
		return conn, err
	})
	if err != nil {
		return nil, err
	}
	_, sameUser, err := Peer(conn)
	switch {
	case err != nil:
		conn.Close()
		return nil, fmt.Errorf("cannot tell whose socket it is: %w", err)
	case !sameUser:
		conn.Close()
		return nil, errors.New("the socket belongs to another user")
	}
	return conn, nil
}

// Probe returns the error that [Dial] would, and keeps no connection.
func Probe(ctx context.Context, path string) error {
	conn, err := Dial(ctx, path)
	if err == nil {
		conn.Close()
	}
	return err
}

// Listen creates a socket at path with the mode 0600, for which it narrows the
// umask for a moment. Closing the listener does not remove the socket.
func Listen(path string) (net.Listener, error) {
	return withShortPath(path, func(short string) (net.Listener, error) {
		listener, err := bind(short)
		if err != nil {
			return nil, err
		}
		listener.SetUnlinkOnClose(false)
		return listener, nil
	})
}

// withShortPath calls use with a name of path that fits an address: if need be,
// one that goes through a temporary symbolic link to its folder.
func withShortPath[T any](path string, use func(short string) (T, error)) (none T, err error) {
	// An absolute path also keeps a leading @ from meaning an abstract socket.
	path, err = filepath.Abs(path)
	if err != nil {
		return none, err
	}
	if len(path) <= maxPath {
		return use(path)
	}
	parent := os.TempDir()
	if len(parent) > maxPath/2 && runtime.GOOS != "windows" {
		parent = "/tmp"
	}
	private, err := os.MkdirTemp(parent, "errand")
	if err != nil {
		return none, fmt.Errorf("the path is too long for a socket, and no shorter name for it could be made: %w", err)
	}
	defer os.RemoveAll(private)
	link := filepath.Join(private, "d")
	short := filepath.Join(link, filepath.Base(path))
	if len(short) > maxPath {
		return none, fmt.Errorf("the name %s is too long for a socket", filepath.Base(path))
	}
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, fmt.Errorf("the path is too long for a socket, and no shorter name for it could be made: %w", err)
	}
	return use(short)
}
