package store

// migrations take the schema from each version to the next. A released one is
// never edited. Times are Unix nanoseconds, and paths are absolute.
var migrations = []string{`
CREATE TABLE store (
	id          INTEGER PRIMARY KEY CHECK (id = 1),
	key         BLOB NOT NULL,
	pruned_at   INTEGER NOT NULL,
	pruned_size INTEGER NOT NULL DEFAULT 0 -- what the last pruning left
);

CREATE TABLE packs (
	id   INTEGER PRIMARY KEY AUTOINCREMENT,
	size INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE chunks (
	hash   BLOB PRIMARY KEY,
	pack   INTEGER NOT NULL,
	start  INTEGER NOT NULL,
	length INTEGER NOT NULL
) WITHOUT ROWID;

-- What was at each path when it was last looked at. The folders above a path
-- have rows too, so that removing a folder finds every row below it.
CREATE TABLE files (
	dir    TEXT NOT NULL,
	name   TEXT NOT NULL,
	state  BLOB NOT NULL,
	reread INTEGER NOT NULL, -- an equal stamp does not prove equal content
	PRIMARY KEY (dir, name)
) WITHOUT ROWID;

CREATE TABLE workspaces (
	root       TEXT PRIMARY KEY,
	generation INTEGER NOT NULL, -- changes when every process must scan again
	used       INTEGER NOT NULL,
	-- Why it is too large to follow, as found at the time in used under this limit.
	too_large  TEXT NOT NULL DEFAULT '',
	max_bytes  INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- The folders of a workspace whose contents are not followed.
CREATE TABLE skipped (
	path TEXT NOT NULL,
	root TEXT NOT NULL,
	PRIMARY KEY (path, root)
) WITHOUT ROWID;

CREATE TABLE calls (
	seq       INTEGER PRIMARY KEY AUTOINCREMENT,
	id        TEXT NOT NULL UNIQUE,
	session   TEXT NOT NULL,
	agent     TEXT NOT NULL,
	workspace TEXT NOT NULL,
	tool      TEXT NOT NULL,
	started   INTEGER NOT NULL,
	is_undo   INTEGER NOT NULL DEFAULT 0
);

-- The sessions that have lost calls to pruning.
CREATE TABLE pruned (
	session   TEXT NOT NULL,
	workspace TEXT NOT NULL,
	started   INTEGER NOT NULL, -- of the newest such call
	PRIMARY KEY (session, workspace)
) WITHOUT ROWID;

CREATE TABLE open_calls (
	call           INTEGER PRIMARY KEY,
	owner          TEXT NOT NULL, -- empty for a call that a client carries out
	host_lock      TEXT NOT NULL, -- a file that is locked while its host lives
	client_call_id TEXT NOT NULL,
	background     INTEGER NOT NULL,
	running        INTEGER NOT NULL, -- 0 while what it could replace is being kept
	orphaned       INTEGER NOT NULL DEFAULT 0, -- when its owner or host was found dead
	file_clock     INTEGER NOT NULL, -- the file systems' clock at its start
	unseen         INTEGER NOT NULL,
	paths          BLOB NOT NULL,    -- planned writes, each ended by a NUL
	trees          BLOB NOT NULL     -- the same, with all below them
);

CREATE TABLE changes (
	seq       INTEGER PRIMARY KEY,
	call      INTEGER NOT NULL,
	path      TEXT NOT NULL,
	folder    INTEGER NOT NULL,
	before    BLOB,
	after     BLOB,
	note      TEXT NOT NULL DEFAULT '', -- why the call was not followed below the path
	uncertain INTEGER NOT NULL DEFAULT 0,
	moved_in  INTEGER NOT NULL DEFAULT 0, -- the file came from a place that is not kept
	undone    INTEGER NOT NULL DEFAULT 0,
	undone_by INTEGER                   -- the last undo of it, even if that was undone
);

CREATE INDEX changes_by_call ON changes (call);
CREATE INDEX changes_by_undo ON changes (undone_by, path) WHERE undone_by IS NOT NULL;
`}
