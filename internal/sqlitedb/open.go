// Package sqlitedb opens the SQLite databases of the state folder, which many
// processes use at once, and keeps their schemas current.
package sqlitedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// BusyTimeout is how long a statement waits for another process's lock.
const BusyTimeout = 10 * time.Second

// settings are those of a connection that writes. NORMAL syncs at checkpoints
// only: a killed process loses nothing, and a power cut may lose the last commits
// but leaves the database sound. What is deleted is overwritten with zeros, and
// temporary tables stay in memory, so that no copy lands outside the state folder.
const settings = "_txlock=immediate&_foreign_keys=1&_synchronous=NORMAL" +
	"&_pragma=cache_size(-512)&_pragma=journal_size_limit(4194304)&_pragma=secure_delete(1)&_pragma=temp_store(MEMORY)"

// Open opens the database at path, creating it with mode 0600 in a folder that
// must exist. The database is in WAL mode with incremental vacuum, and
// transactions take the write lock as they begin.
//
// Element i of migrations is the script that takes the schema from version i to
// i+1; those that the database lacks are run in one transaction. A database
// that is past the last gives a [*NewerSchemaError].
func Open(path string, migrations []string) (*sql.DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	db, err := connect(path, settings)
	if err != nil {
		return nil, err
	}
	if err := Retry(time.Now().Add(BusyTimeout), func() error { return migrate(db, path, migrations) }); err != nil {
		db.Close()
		if _, newer := errors.AsType[*NewerSchemaError](err); newer {
			return nil, err
		}
		return nil, fmt.Errorf("open %s: %w", path, Explain(err))
	}
	return db, nil
}

// Close closes db, which was opened at path, without the checkpoint and the
// syncs that SQLite runs when the last connection goes. The write-ahead log
// stays for the next process, which reads all of it, so keep it short.
func Close(db *sql.DB, path string) error {
	// A read-only connection cannot checkpoint, so it is made the last one.
	if last, err := connect(path, "mode=ro"); err == nil {
		defer last.Close()
		// It joins the log by reading. If it cannot, the close is only slower.
		_, _ = version(context.Background(), last)
	}
	return db.Close()
}

// creating keeps this process's connections away from a file that create has
// open, because closing any descriptor of a file drops the process's locks on it.
var creating sync.Mutex

// create makes the file if there is none, since SQLite would make it readable by
// all. The log and its index take their mode from it.
func create(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err // another process came first
	}
	// If a database was deleted without its log, processes that still have it open
	// would share that log with the new one.
	for _, suffix := range []string{"-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func connect(path, params string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: fmt.Sprintf("_busy_timeout=%d&%s", BusyTimeout.Milliseconds(), params),
	}
	return sql.Open("sqlite", uri.String())
}

// Retry calls try until it gives anything but "database is locked", or the
// deadline passes. Its pauses are far shorter than SQLite's own, which start at
// a millisecond and grow to a hundred.
func Retry(deadline time.Time, try func() error) error {
	for pause := 20 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		err := try()
		if code(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// Explain adds the way out to those of SQLite's errors that an operator can fix.
func Explain(err error) error {
	switch code(err) {
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("%w; another process holds the lock: resume or end it", err)
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%w; check that the disk has room", err)
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("%w; %s", err, damageAdvice)
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return fmt.Errorf("%w; check that this user may write the file and its folder", err)
	}
	return err
}

// code returns the primary result code in err, or 0.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
