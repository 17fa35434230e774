package approvals

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// owner marks the rows that must not outlive this process, which ends with its
// host. It holds a file lock, which the system releases however the process ends.
type owner struct {
	id   string
	lock *flock.Flock
}

func (q *queue) lockPath(id string) string { return filepath.Join(q.dir, id+".lock") }

// own returns this process's id in the table of owners.
func (q *queue) own(t *tx) string {
	if q.owner != nil && t.get(into{new(string)}, `SELECT id FROM owners WHERE id = ?`, q.owner.id) {
		return q.owner.id
	}
	if t.err != nil {
		return ""
	}
	q.disown()
	id := newID()
	lock := flock.New(q.lockPath(id))
	if err := lock.Lock(); err != nil {
		t.fail(fmt.Errorf("lock %s: %w", lock.Path(), err))
		return ""
	}
	q.owner = &owner{id: id, lock: lock}
	t.exec(`INSERT INTO owners (id) VALUES (?)`, id)
	return id
}

// ownerID is like own, but returns "" if this process has no rows of its own.
func (q *queue) ownerID() string {
	if q.owner == nil {
		return ""
	}
	return q.owner.id
}

// disown releases the lock. The next sweep, in any process, drops the owner's rows.
func (q *queue) disown() {
	if q.owner != nil {
		_ = q.owner.lock.Close()           // it is dropped at exit anyway
		_ = os.Remove(q.owner.lock.Path()) // or else the sweep does
		q.owner = nil
	}
}

// sweep drops what has expired, and what belonged to processes that are gone.
func (q *queue) sweep(t *tx) {
	var id string
	var dead []string
	t.each(into{&id}, func() {
		if (q.owner == nil || id != q.owner.id) && q.abandoned(id) {
			dead = append(dead, id)
		}
	}, `SELECT id FROM owners`)
	for _, id := range dead {
		t.exec(`DELETE FROM owners WHERE id = ?`, id)
		_ = os.Remove(q.lockPath(id)) // an empty file that is left does no harm
	}
	t.exec(`UPDATE waiters SET state = 'expired' WHERE request IN (SELECT id FROM requests WHERE expires <= ?)`, t.now)
	t.removeRequests(`expires <= ? OR NOT parked AND NOT EXISTS (SELECT 1 FROM waiters WHERE request = requests.id)`, t.now)
	t.exec(`DELETE FROM answers WHERE expires <= ?`, t.now)
}

func (q *queue) abandoned(id string) bool {
	lock := flock.New(q.lockPath(id))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && free
}

// endSession drops the session's grants. Its requests stay, for the same call
// from a later session.
func (q *queue) endSession(id string) error {
	q.mu.Lock()
	asked := q.owner != nil
	q.mu.Unlock()
	if !asked || id == "" {
		return nil
	}
	return q.update(func(t *tx) {
		t.exec(`DELETE FROM grants WHERE session = ?`, id)
		t.exec(`UPDATE requests SET owner = NULL WHERE session = ?`, id)
	})
}
