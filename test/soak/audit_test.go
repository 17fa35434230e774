//go:build soak && linux

package soak

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	_ "modernc.org/sqlite" // the audit opens the databases itself

	"github.com/errand/errand/internal/testkit"
)

// audit checks all that errand promises, once the faults of a round are lifted.
func (s *soak) audit() {
	s.awaitService()
	var pids []int
	for i := range s.hosts {
		pids = append(pids, s.hosts[i].Load().pid())
		s.must(s.hosts[i].Load().checkLog())
	}
	s.await(func() error { return checkProcesses(pids...) })
	s.await(func() error { return s.checkKernel(pids...) })
	s.await(func() error { return s.checkLitter(hostCount / 2) })
	s.await(s.checkNothingRuns)
	if s.t.Failed() {
		return
	}
	reapOrphans()
	s.checkRecord()
	s.checkDatabases()
	s.checkStateForSecrets()
	for _, w := range s.workspaces {
		s.checkPatches(w)
		s.undoRound(w)
	}
	s.awaitService()   // so that all have seen the undo, and watch the same folders each round
	s.claims.collect() // of calls between two rounds
	for i := range slices.Index(roles[:], mortal) {
		s.usage.sample(s.hosts[i].Load())
	}
	s.tally.add(audited, "rounds", 1)

	// The small disk has room for two rounds.
	_, err := s.operate("records", "prune", "--until", s.round.began.Format(time.RFC3339Nano))
	s.must(err)
}

// finalAudit closes the hosts, after which nothing at all may be left.
func (s *soak) finalAudit() {
	for i := range s.hosts {
		s.must(s.hosts[i].Load().hangUp())
	}
	s.await(func() error { return checkProcesses() })
	s.await(func() error { return s.checkKernel() })
	s.await(func() error { return s.checkLitter(0) })
	s.checkStateForSecrets()
	s.checkDatabases()
	// Refusing everything would keep every other promise.
	if served := s.tally.count(answers, answerOK); served < int(s.calls.Load())/3 {
		s.t.Errorf("only %d of %d calls were carried out", served, s.calls.Load())
	}
	for _, name := range []string{"reached_hosts", "blocked_hosts", "ports opened", "writes by a client", "calls undone", "paths put back"} {
		if s.tally.count(audited, name) == 0 {
			s.t.Errorf("the run was too short to have any %s", name)
		}
	}
}

// awaitService waits until every plugin of every host answers, with no help
// from outside. A host has to replace those that were killed or frozen.
func (s *soak) awaitService() {
	for i := range s.hosts {
		t := s.newTask(s.hosts[i].Load(), 0)
		for _, probe := range []func() result{
			func() result { return t.call("local_exec", testkit.Input{"command": "true"}) },
			func() result { return t.call("read_file", testkit.Input{"file_path": bookName(0)}) },
			func() result { return t.call("find_files", testkit.Input{"pattern": "0.txt"}) },
			func() result { return t.call("local_exec", testkit.Input{"command": askedProgram}, asks) },
			t.findReferences,
			t.stopTerminals,
			func() result { return t.call("local_exec", testkit.Input{"command": "./dig"}) },
		} {
			s.await(func() error {
				if r := probe(); !r.ok() && r.answer != asks {
					return fmt.Errorf("host %d has not recovered: %s: %s", i, r.answer, r.Message())
				}
				return nil
			})
		}
	}
}

// row is a row of the record.
type row struct {
	CallID string `json:"call_id"`
	Tool   string
	State  string
	Input  json.RawMessage
}

func (s *soak) rows(filters ...string) (rows []row) {
	out, err := s.operate(append([]string{"records", "export"}, filters...)...)
	s.must(err)
	if secretPattern.Match(out) {
		s.t.Error("the record holds a secret")
	}
	for line := range bytes.Lines(out) {
		var r row
		s.must(json.Unmarshal(line, &r))
		rows = append(rows, r)
	}
	return rows
}

func (s *soak) checkNothingRuns() error {
	if running := s.rows("--state", "running"); len(running) > 0 {
		return fmt.Errorf("%d rows still say running, such as %.200s", len(running), running[0])
	}
	return nil
}

// checkRecord holds three accounts against each other: what really happened,
// what callers were told, and what the record says.
func (s *soak) checkRecord() {
	happened, err := s.ledger.collect()
	s.must(err)
	s.tally.add(audited, "commands that ran", len(happened))
	for _, w := range s.workspaces {
		edits := s.collectEdits(w)
		s.tally.add(audited, "edits made", len(edits))
		maps.Copy(happened, edits)
	}

	began, states := map[string]int{}, map[string]string{}
	for _, r := range s.rows("--since", s.round.began.Format(time.RFC3339Nano)) {
		s.tally.add(audited, r.State+" rows", 1)
		states[r.CallID] = r.State
		if r.State != "refused" {
			began[string(tokenPattern.Find(r.Input))]++
		}
	}
	for token, times := range happened {
		if times != 1 || began[token] != 1 {
			s.t.Errorf("%s was carried out %d times, and the record says that it began %d times", token, times, began[token])
		}
	}

	told := s.claims.collect()
	for _, token := range told.done {
		if happened[token] == 0 {
			s.t.Errorf("%s was reported as done, and was not", token)
		}
	}
	for _, token := range told.refused {
		if happened[token] != 0 {
			s.t.Errorf("%s ran, though it was denied", token)
		}
	}
	for _, id := range told.finished {
		// A result that met a full disk is lost if its host ends before there is room.
		if states[id] != "finished" && states[id] != "interrupted" {
			s.t.Errorf("call %s gave a result, and the state of its row is %q", id, states[id])
		}
	}
}

func (s *soak) checkDatabases() {
	for _, name := range []string{"record.db", "approvals/approvals.db", "history/history.db"} {
		db, err := sql.Open("sqlite", "file:"+filepath.Join(s.scratch.State, name)+"?mode=rw&_pragma=busy_timeout(60000)")
		s.must(err)
		var verdict string
		if err := db.QueryRow("PRAGMA integrity_check").Scan(&verdict); err != nil || verdict != "ok" {
			s.t.Errorf("%s is damaged: %s %v", name, verdict, err)
		}
		s.must(db.Close())
	}
}
