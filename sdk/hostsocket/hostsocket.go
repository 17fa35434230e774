// Package hostsocket holds what `errand serve` and its clients agree on: where
// the socket is, and how to use one whose path is longer than the system allows.
// Runtimes use package client.
package hostsocket

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxPath is the longest path that a socket's address holds on every system.
const maxPath = 103

// In returns the default socket of a state folder.
func In(stateDir string) string { return filepath.Join(stateDir, "errand.sock") }

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return withShortPath(path, func(short string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", short)
	})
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
// one that goes through a link to its folder, which exists only meanwhile.
func withShortPath[T any](path string, use func(short string) (T, error)) (none T, err error) {
	// An absolute path also keeps a leading @ from meaning an abstract socket.
	if path, err = filepath.Abs(path); err != nil {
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
