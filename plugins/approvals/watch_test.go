package approvals

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

func TestACallWaitsWhileAnApproverIsAttached(t *testing.T) {
	agent, operator := pair(t)
	stream, _ := operator.attach(true)
	call := agent.begin(agent.call("a"))
	seen, err := stream.Recv()
	if err != nil || len(seen.GetRequests()) != 1 || seen.GetRequests()[0].GetId() != call.id {
		t.Fatalf("the watcher got %v, %v", seen, err)
	}
	operator.approve(call.id, sdk.ScopeOnce)
	call.expect(t, "approved")
	if len(operator.list()) != 0 {
		t.Error("the request is still in the queue")
	}
	seen, err = stream.Recv()
	if err != nil || len(seen.GetRequests()) != 0 {
		t.Errorf("the watcher got %v, %v", seen, err)
	}

	hurried := agent.call("b")
	hurried.NoWait = true
	agent.begin(hurried).expect(t, "pending")
}

func TestAWaitEndsWithTheLastApprover(t *testing.T) {
	for _, how := range []string{"leaves", "dies", "falls silent"} {
		t.Run(how, func(t *testing.T) {
			if how == "falls silent" {
				testkit.SkipIfShort(t, "it waits out a real time limit")
			}
			agent, operator := pair(t)
			_, leave := operator.attach(how != "falls silent")
			call := agent.begin(agent.call("a"))
			switch how {
			case "leaves":
				leave()
			case "dies":
				operator.kill()
			}
			agent.approve(call.expect(t, "pending").id, sdk.ScopeOnce)
			agent.ask("a", "approved")
		})
	}
}

func TestRenewalTakesUpALapsedLease(t *testing.T) {
	agent, operator := pair(t)
	stream, _ := operator.attach(false)
	q := local(t, agent.StateDir)
	agent.must(q.update(func(t *tx) { t.exec(`UPDATE leases SET expires = 0`) }))
	agent.ask("a", "pending")
	testkit.Eventually(t, "the lease is held again", func() (held bool) {
		operator.must(stream.Send(&pluginv1.WatchRequest{}))
		agent.must(q.update(func(t *tx) { held = attached(t) }))
		return held
	})
}

func TestANotificationReachesAnotherListener(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	listener := &notifier{path: filepath.Join(dir, "notifier")}
	changed := listener.next()
	t.Cleanup(func() {
		if listener.watcher != nil {
			listener.watcher.Close()
		}
	})
	(&notifier{path: listener.path}).notify()

	// This one's file cannot be made, so it has to poll.
	polling := &notifier{path: filepath.Join(dir, "missing", "notifier")}
	for _, changed := range []<-chan struct{}{changed, polling.next()} {
		select {
		case <-changed:
		case <-time.After(testkit.Timeout):
			t.Fatal("the listener was not woken")
		}
	}
}

func TestLockFilesDoNotPileUp(t *testing.T) {
	killed, closed := pair(t)
	killed.ask("a", "pending")
	killed.kill()
	closed.ask("b", "pending")
	closed.Conn.Close()
	entries, err := os.ReadDir(filepath.Join(closed.StateDir, folderName))
	closed.must(err)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".lock" && entry.Name() != "approvals.db.lock" {
			t.Errorf("%s is left", entry.Name())
		}
	}
}

// BenchmarkAnswer reports how long an answer takes to reach another process.
func BenchmarkAnswer(b *testing.B) {
	agent := start(b, b.TempDir())
	operator := start(b, agent.StateDir)
	var total time.Duration
	for b.Loop() {
		call := agent.wait("a")
		began := time.Now()
		operator.approve(call.id, sdk.ScopeOnce)
		call.expect(b, "approved")
		total += time.Since(began)
	}
	b.ReportMetric(total.Seconds()/float64(b.N)/testkit.Seconds(20, func() { testkit.SpawnBash(b) }), "spawns/answer")
}
