package record

// migrations take the schema from each version to the next. A released one is
// never edited: add another, and a fixture of it under testdata.
var migrations = []string{`
-- The combinations that listings filter by are few, so one index on calls
-- serves any choice of filters, and a call has only that one to update.
CREATE TABLE kinds (
	id       INTEGER PRIMARY KEY,
	agent    TEXT NOT NULL,
	tool     TEXT NOT NULL,
	decision TEXT NOT NULL,
	UNIQUE (agent, tool, decision)
);

-- Long columns come last, where reading the others does not touch them.
CREATE TABLE calls (
	key          INTEGER PRIMARY KEY, -- Unix time in nanoseconds
	call_id      TEXT NOT NULL,
	kind         INTEGER NOT NULL,
	state        INTEGER NOT NULL,    -- 0 refused, 1 interrupted, 2 finished, 3 running
	host         TEXT NOT NULL,
	session      TEXT NOT NULL,
	workspace    TEXT NOT NULL,
	rule_name    TEXT,
	rule_file    TEXT NOT NULL,
	rule_line    INTEGER NOT NULL,
	approver     TEXT NOT NULL,
	summary      TEXT NOT NULL,
	outcome      TEXT NOT NULL,
	in_files     INTEGER NOT NULL,    -- bits: 1 input, 2 effects, 4 result
	duration_ns  INTEGER NOT NULL DEFAULT 0,
	stdout_bytes INTEGER NOT NULL DEFAULT 0,
	stderr_bytes INTEGER NOT NULL DEFAULT 0,
	input        BLOB,
	effects      BLOB,
	result       BLOB,
	stdout       BLOB,
	stderr       BLOB
);

-- Running sorts right after finished, so a call that ends stays on its page.
CREATE INDEX calls_by_kind ON calls (kind, state);
`, `
ALTER TABLE calls ADD COLUMN client TEXT NOT NULL DEFAULT '';
`}
