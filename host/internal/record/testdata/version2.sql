BEGIN TRANSACTION;
CREATE TABLE calls (
	key          INTEGER PRIMARY KEY,
	call_id      TEXT NOT NULL,
	kind         INTEGER NOT NULL,
	state        INTEGER NOT NULL,
	host         TEXT NOT NULL,
	session      TEXT NOT NULL,
	workspace    TEXT NOT NULL,
	rule_name    TEXT,
	rule_file    TEXT NOT NULL,
	rule_line    INTEGER NOT NULL,
	approver     TEXT NOT NULL,
	summary      TEXT NOT NULL,
	outcome      TEXT NOT NULL,
	in_files     INTEGER NOT NULL,
	duration_ns  INTEGER NOT NULL DEFAULT 0,
	stdout_bytes INTEGER NOT NULL DEFAULT 0,
	stderr_bytes INTEGER NOT NULL DEFAULT 0,
	input        BLOB,
	effects      BLOB,
	result       BLOB,
	stdout       BLOB,
	stderr       BLOB
);
INSERT INTO "calls" VALUES(1767225600000000000,'1j791320g00abcde',1,2,'41-2a-0000beef','s1','/src','echo','/etc/errand.hcl',12,'','echo hi','exit 0',0,3000000,3,0,X'7B22636F6D6D616E64223A226563686F206869227D',NULL,X'7B22737461747573223A22657869746564222C22657869745F636F6465223A307D',X'68690A',NULL);
INSERT INTO "calls" VALUES(1767225601000000000,'1j79132z0j0abcde',2,0,'41-2a-0000beef','s1','/src','secrets','/etc/errand.hcl',20,'','.env','denied',0,0,0,0,X'7B2266696C655F70617468223A222E656E76227D',NULL,X'7B226572726F72223A7B22636F6465223A2264656E696564227D7D',NULL,NULL);
INSERT INTO "calls" VALUES(1767225602000000000,'1j79133xh40abcde',1,3,'41-2a-0000beef','s1','/src',NULL,'',0,'','sleep 60','',0,0,0,0,X'7B22636F6D6D616E64223A22736C656570203630227D',NULL,NULL,NULL,NULL);
CREATE TABLE kinds (
	id       INTEGER PRIMARY KEY,
	agent    TEXT NOT NULL,
	tool     TEXT NOT NULL,
	decision TEXT NOT NULL,
	UNIQUE (agent, tool, decision)
);
INSERT INTO "kinds" VALUES(1,'builder','local_exec','allow');
INSERT INTO "kinds" VALUES(2,'builder','read_file','deny');
CREATE INDEX calls_by_kind ON calls (kind, state);
ALTER TABLE calls ADD COLUMN client TEXT NOT NULL DEFAULT '';
UPDATE calls SET client = 'cli';
COMMIT;
PRAGMA user_version = 2;
