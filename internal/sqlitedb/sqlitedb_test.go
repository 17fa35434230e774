package sqlitedb

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var steps = []string{
	"CREATE TABLE notes (text TEXT); -- ends in a comment",
	"ALTER TABLE notes ADD COLUMN size INTEGER; UPDATE notes SET size = length(text)",
}

// TestMain lets the test binary be one of many processes that open a database
// at the moment their stdin closes.
func TestMain(m *testing.M) {
	path := os.Getenv("SQLITEDB_TEST_PATH")
	if path == "" {
		os.Exit(m.Run())
	}
	_, _ = io.ReadAll(os.Stdin)
	db, err := Open(path, steps)
	if err == nil {
		_, err = db.Exec("INSERT INTO notes (text) VALUES ('x')")
		err = errors.Join(err, Close(db, path))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func open(t *testing.T, path string, migrations []string) *sql.DB {
	t.Helper()
	db, err := Open(path, migrations)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func expect(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRow(query).Scan(&got); err != nil || got != want {
		t.Fatalf("%s: got %q, %v; want %q", query, got, err, want)
	}
}

func TestNewDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b#c%41&é.db")
	db := open(t, path, steps)
	expect(t, db, "PRAGMA journal_mode", "wal")
	expect(t, db, "PRAGMA auto_vacuum", "2")
	expect(t, db, "PRAGMA synchronous", "1")
	expect(t, db, "PRAGMA user_version", "2")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		if err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", suffix, info, err)
		}
	}
}

func TestMigrationIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	old := open(t, path, steps[:1])
	expect(t, old, "INSERT INTO notes VALUES ('four') RETURNING 1", "1")
	if _, err := Open(path, []string{steps[0], steps[1], "nonsense"}); err == nil || !strings.Contains(err.Error(), "version 3") {
		t.Fatalf("a broken migration gave %v", err)
	}
	expect(t, old, "PRAGMA user_version", "1")
	expect(t, open(t, path, steps), "SELECT size FROM notes", "4")
}

func TestNewerSchema(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	old := open(t, path, steps[:1])
	if err := CheckSchema(t.Context(), old, path, 1); err != nil {
		t.Fatal(err)
	}
	open(t, path, steps)
	_, atOpen := Open(path, steps[:1])
	for _, err := range []error{atOpen, CheckSchema(t.Context(), old, path, 1)} {
		if e, ok := errors.AsType[*NewerSchemaError](err); !ok || e.Found != 2 || !strings.Contains(e.Error(), "restart errand") {
			t.Errorf("got %v", err)
		}
	}
}

func TestDamagedFileIsLeftAlone(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "db"), strings.Repeat("not a database\n", 100)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path, steps); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), "move the file") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(path); string(after) != content {
		t.Error("the file was changed")
	}
}

func TestCloseLeavesTheLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	db := open(t, path, steps)
	expect(t, db, "INSERT INTO notes (text) VALUES ('kept') RETURNING 1", "1")
	if err := Close(db, path); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path + "-wal"); err != nil && runtime.GOOS != "windows" {
		t.Errorf("closing ran a checkpoint: %v", err)
	}
	expect(t, open(t, path, steps), "SELECT text FROM notes", "kept")
}

func TestManyProcessesCreateAtOnce(t *testing.T) {
	for range 3 {
		path := filepath.Join(t.TempDir(), "db")
		wait, start, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		var all []*exec.Cmd
		for range 8 {
			cmd := exec.Command(os.Args[0])
			cmd.Env = append(os.Environ(), "SQLITEDB_TEST_PATH="+path, "GORACE=atexit_sleep_ms=0")
			cmd.Stdin, cmd.Stderr = wait, os.Stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			all = append(all, cmd)
		}
		wait.Close()
		start.Close()
		for _, cmd := range all {
			if err := cmd.Wait(); err != nil {
				t.Error(err)
			}
		}
		db := open(t, path, steps)
		expect(t, db, "SELECT count(*) FROM notes", "8")
		expect(t, db, "PRAGMA auto_vacuum", "2")
		expect(t, db, "PRAGMA integrity_check", "ok")
	}
}
