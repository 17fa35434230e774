package approvals

// migrations take the database from each version to the next. One that has
// been released is never changed. Times are milliseconds since the Unix epoch.
var migrations = []string{`
-- A process of this plugin, for as long as it holds the lock on its file.
CREATE TABLE owners (id TEXT PRIMARY KEY);

-- A request that has no answer yet. It lasts while it is parked or has a waiter.
CREATE TABLE requests (
	seq         INTEGER PRIMARY KEY,
	id          TEXT NOT NULL UNIQUE,
	fingerprint TEXT NOT NULL UNIQUE,
	agent       TEXT NOT NULL,
	session     TEXT NOT NULL,                             -- the last to ask
	owner       TEXT REFERENCES owners ON DELETE SET NULL, -- null once that session is over
	parked      INTEGER NOT NULL DEFAULT 0,                -- a caller was told to come back
	expires     INTEGER NOT NULL,
	size        INTEGER NOT NULL
);

-- An errand.plugin.v1.ApprovalRequest, apart so that updates do not rewrite it.
CREATE TABLE bodies (
	request TEXT PRIMARY KEY REFERENCES requests (id) ON DELETE CASCADE,
	body    BLOB NOT NULL
);

-- A call that waits. An answer is handed to it here.
CREATE TABLE waiters (
	seq      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	request  TEXT REFERENCES requests (id) ON DELETE SET NULL,
	session  TEXT NOT NULL,
	owner    TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
	state    TEXT NOT NULL DEFAULT 'pending',
	approver TEXT NOT NULL DEFAULT '',
	note     TEXT NOT NULL DEFAULT ''
);
CREATE INDEX waiters_request ON waiters (request);

CREATE TABLE grants (
	seq         INTEGER PRIMARY KEY,
	id          TEXT NOT NULL UNIQUE,
	agent       TEXT NOT NULL,
	workspace   BLOB NOT NULL,
	session     TEXT NOT NULL,                            -- empty for always
	owner       TEXT REFERENCES owners ON DELETE CASCADE, -- null for always
	description TEXT NOT NULL,
	data        BLOB NOT NULL,
	widened     INTEGER NOT NULL,
	approver    TEXT NOT NULL,
	created     INTEGER NOT NULL
);
CREATE INDEX grants_binding ON grants (agent, workspace);

-- An answer to a parked request, kept for the one call that comes back.
CREATE TABLE answers (
	request     TEXT PRIMARY KEY,
	fingerprint TEXT NOT NULL,
	session     TEXT NOT NULL, -- who may take it; empty for anyone
	grant_id    TEXT REFERENCES grants (id) ON DELETE CASCADE,
	state       TEXT NOT NULL,
	approver    TEXT NOT NULL,
	note        TEXT NOT NULL,
	expires     INTEGER NOT NULL
);

-- An attached approver.
CREATE TABLE leases (
	id      TEXT PRIMARY KEY,
	owner   TEXT NOT NULL REFERENCES owners ON DELETE CASCADE,
	expires INTEGER NOT NULL
);
`}
