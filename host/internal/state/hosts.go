package state

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"
)

// hostsFolder holds an empty file for each host, named by its ID and locked for
// as long as it lives. The kernel drops the lock however the host ends, and
// children do not inherit it.
const hostsFolder = "hosts"

// hostID matches the IDs that register makes.
var hostID = regexp.MustCompile(`^\d+-[0-9a-f]+-[0-9a-f]{8}$`)

// Host is this process's entry among the hosts of a state folder.
type Host struct {
	// ID is unique among all the hosts that the folder has had.
	ID   string
	lock *flock.Flock
}

// Register enters this process as a host on the state folder, which it creates
// if need be. The entry lasts until Close, so keep the Host.
func Register(dir string) (*Host, error) {
	if err := Ensure(dir); err != nil {
		return nil, err
	}
	host, err := register(filepath.Join(dir, hostsFolder))
	if err != nil {
		return nil, fmt.Errorf("register in the state folder: %w", err)
	}
	return host, nil
}

func register(folder string) (*Host, error) {
	self, err := inspect(os.Getpid())
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	for {
		id := fmt.Sprintf("%s%08x", self.idPrefix(), rand.Uint32())
		lock := flock.New(filepath.Join(folder, id), flock.SetPermissions(0o600))
		if err := lock.Lock(); err != nil {
			return nil, err
		}
		// Before it was locked the file looked stale, and may have been cleared.
		_, err := os.Stat(lock.Path())
		if err == nil {
			return &Host{ID: id, lock: lock}, nil
		}
		lock.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// LockPath returns the file that is locked for as long as the entry lasts.
func (h *Host) LockPath() string { return h.lock.Path() }

// Close removes the entry.
func (h *Host) Close() error {
	err := h.lock.Close()
	os.Remove(h.lock.Path()) // or another host has cleared it, or will
	return err
}

// Registered reports whether the host with that ID has an entry. The state folder
// may be one that holds other files, which are never taken for entries.
func Registered(dir, id string) bool {
	if !hostID.MatchString(id) {
		return false
	}
	info, err := os.Lstat(filepath.Join(dir, hostsFolder, id))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return info.Mode().IsRegular() && info.Size() == 0
}

// Alive reports whether the host with that ID is running, and clears its entry
// if not. A host whose entry cannot be examined counts as running.
func Alive(dir, id string) bool {
	if !Registered(dir, id) {
		return false
	}
	// A shared lock, so that two who ask at once do not take each other for the host.
	probe := flock.New(filepath.Join(dir, hostsFolder, id), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if !free {
		return !errors.Is(err, fs.ErrNotExist)
	}
	// The file is removed while locked, so that a register which has just created
	// it sees that it is gone. Windows cannot remove an open file, so there it
	// takes a second try.
	err = os.Remove(probe.Path())
	probe.Close()
	if err != nil {
		os.Remove(probe.Path())
	}
	return false
}

// HostIDs names the hosts that were running at one moment.
type HostIDs []string

// Hosts returns the IDs of the running hosts, and clears the entries of the rest.
func Hosts(dir string) (HostIDs, error) {
	entries, err := os.ReadDir(filepath.Join(dir, hostsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids HostIDs
	for _, entry := range entries {
		if Alive(dir, entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}
