package grpc

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/errand/errand/internal/hostsocket"
)

// serversFolder, in the state folder, holds a file for each server that gives the
// path of its socket.
const serversFolder = "servers"

// Socket is a server's listening socket, which only its user can open.
type Socket struct {
	net.Listener
	// Path is absolute.
	Path string

	// pointer is this server's file in serversFolder.
	pointer string
	file    fs.FileInfo
	closed  sync.Once
}

// Listen creates the socket at an absolute path, in place of any that a dead
// server left there. It narrows the umask for a moment, so call it before
// anything else creates files or processes.
func Listen(ctx context.Context, stateDir, path string) (*Socket, error) {
	servers := filepath.Join(stateDir, serversFolder)
	if err := os.MkdirAll(servers, 0o700); err != nil {
		return nil, err
	}
	// Two servers that start at once must not both find the old socket stale.
	lock := flock.New(servers+".lock", flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := clearStale(ctx, path); err != nil {
		return nil, err
	}
	name := sha256.Sum256([]byte(path))
	s := &Socket{Path: path, pointer: filepath.Join(servers, fmt.Sprintf("%x", name[:8]))}
	var err error
	s.Listener, err = hostsocket.Listen(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s; create it, or choose another socket with --socket", filepath.Dir(path))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w; choose another socket with --socket", path, err)
	}
	s.file, err = os.Lstat(path)
	if err == nil {
		err = os.WriteFile(s.pointer, []byte(path), 0o600)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func clearStale(ctx context.Context, path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil // listening tells what is wrong, if anything is
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket; move it away, or choose another path with --socket", path)
	}
	err = hostsocket.Probe(ctx, path)
	switch {
	case err == nil:
		return fmt.Errorf("a server is already listening on %s; use that one (`errand console` signs in to it), stop it, or choose another path with --socket", path)
	case !errors.Is(err, hostsocket.ErrNoServer):
		return fmt.Errorf("cannot take the place of %s: %w; remove it, or choose another path with --socket", path, err)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Close removes the socket, unless another has taken its place.
func (s *Socket) Close() (err error) {
	s.closed.Do(func() {
		// While this one listens, no server takes it for stale and replaces it.
		if current, err := os.Lstat(s.Path); err != nil || os.SameFile(current, s.file) {
			_ = os.Remove(s.pointer) // what is left is stale, and harms nothing
			_ = os.Remove(s.Path)
		}
		err = s.Listener.Close()
	})
	return err
}

// Sockets lists where the servers on a state folder listen, or did until they
// died. The default place comes first.
func Sockets(stateDir string) []string {
	paths := []string{hostsocket.In(stateDir)}
	pointers, _ := os.ReadDir(filepath.Join(stateDir, serversFolder)) // absent until a server has run
	for _, pointer := range pointers {
		if path, err := os.ReadFile(filepath.Join(stateDir, serversFolder, pointer.Name())); err == nil && string(path) != paths[0] {
			paths = append(paths, string(path))
		}
	}
	return paths
}
