//go:build linux

package e2e

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk/client"
)

// mixedCall makes a session's nth call, and checks that the result is its own.
func mixedCall(ctx context.Context, session *client.Session, n int) (callID string, _ error) {
	file, written := session.ID+"/file", fmt.Sprintf("%s-%d", session.ID, n/8)
	var options []client.CallOption
	tool, input, want := "local_exec", client.Input{"command": "cat " + file}, written+" edited"
	switch n % 8 {
	case 0:
		tool, input, want = "write_file", client.Input{"file_path": file, "content": written + " fresh\n"}, "version"
	case 1:
		tool, input, want = "edit_file", client.Input{"file_path": file, "old_string": "fresh", "new_string": "edited"}, written
	case 2:
		tool, input = "read_file", client.Input{"file_path": file}
	case 3:
		tool, input = "search", client.Input{"pattern": "edited", "path": session.ID}
	case 4:
		tool, input, want = "list_directory", client.Input{"path": session.ID}, "file"
	case 5:
		input, options = client.Input{"command": "seq 5000 >&2; cat " + file}, append(options, client.WithOutput(io.Discard, io.Discard))
	case 6:
		input = client.Input{"command": "sleep 600 & cat " + file}
	}
	result, err := session.Call(ctx, tool, input, options...)
	if err != nil {
		return "", err
	} else if result.Err != nil || !strings.Contains(string(result.JSON), want) {
		return "", fmt.Errorf("%s gave %.500s, which lacks %q", tool, result.JSON, want)
	}
	return result.CallID, nil
}

// mixedLoad shares calls among sessions, each on a connection of its own, and
// returns their ids once the sessions are closed.
func mixedLoad(r *grpcRuntime, sessions, calls int) []string {
	ids := make([]string, calls)
	var working sync.WaitGroup
	for first := range sessions {
		c, session := r.connect()
		working.Go(func() {
			defer c.Close()
			for i := first; i < calls; i += sessions {
				var err error
				ids[i], err = mixedCall(r.ctx, session, i/sessions)
				if err != nil {
					r.t.Error(err)
				}
			}
			if err := session.Close(r.ctx); err != nil {
				r.t.Error(err)
			}
		})
	}
	working.Wait()
	return ids
}

// connectionsOf counts a host's own descriptors, but for those of the record,
// whose pool of connections is bounded and kept.
func connectionsOf(pid int) (count int) {
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if target, err := os.Readlink(dir + entry.Name()); err == nil && !strings.Contains(target, "record.db") {
			count++
		}
	}
	return count
}

// underLoad fails unless every call succeeds and has its row, and nothing is left over.
func underLoad(t testing.TB, sessions, calls int) (took time.Duration, extraProcesses, extraDescriptors int) {
	r := newGRPCRuntime(t, testkit.Setup{})
	r.ctx = t.Context()
	host := r.server.Process.Pid
	for n := range 8 { // which starts the plugins
		_, err := mixedCall(r.ctx, r.session, n)
		r.check(err)
	}
	own, processes, descriptors := connectionsOf(host), len(testkit.Descendants(host)), testkit.Descriptors(host)

	began := time.Now()
	ids := mixedLoad(r, sessions, calls)
	took = time.Since(began)

	states := map[string]string{}
	for _, row := range r.rows() {
		states[row.CallID] = row.State
	}
	for _, id := range ids {
		if states[id] != "finished" || len(states) != calls+8 {
			t.Fatalf("there are %d rows for %d calls, and that of %q is %q", len(states), calls+8, id, states[id])
		}
	}
	if left := commandsBelow(host); len(left) > 0 {
		t.Errorf("left running: %q", left)
	}
	testkit.Eventually(t, "the host has no more descriptors than before", func() bool { return connectionsOf(host) <= own })
	if _, patient := t.(*testing.B); patient { // spare supervisors are kept for ten seconds
		testkit.Eventually(t, "there are no more processes than before", func() bool { return len(testkit.Descendants(host)) <= processes })
	}
	all := testkit.Descendants(host)
	extraProcesses, extraDescriptors = len(all)-processes, testkit.Descriptors(host)-descriptors
	if outcome := r.server.Stop(); outcome.Code != 0 || outcome.Stderr != "" {
		t.Errorf("the server ended with %+v", outcome)
	}
	testkit.AwaitEnd(t, all...)
	return took, extraProcesses, extraDescriptors
}

func TestGRPCSessionsSideBySide(t *testing.T) { underLoad(t, 8, 128) }

func BenchmarkGRPC32Sessions10000Calls(b *testing.B) {
	const calls = 10000
	for b.Loop() {
		took, processes, descriptors := underLoad(b, 32, calls)
		b.ReportMetric(calls/took.Seconds(), "calls/s")
		b.ReportMetric(float64(processes), "extra-processes")
		b.ReportMetric(float64(descriptors), "extra-descriptors")
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkGRPCTrue(b *testing.B) {
	r := newGRPCRuntime(b, testkit.Setup{})
	compare(b, 500, func() {
		_, err := r.session.Exec(b.Context(), "true")
		r.check(err)
	}, func() { testkit.SpawnBash(b) })
}

func BenchmarkGRPCStalledReaderOf200MB(b *testing.B) {
	r := newGRPCRuntime(b, testkit.Setup{})
	r.ctx = b.Context()
	r.drain(r.rawExec(client.Input{"command": "true"}))
	before := testkit.Mebibytes(r.server.Process.Pid)
	for n := 0; b.Loop(); n++ {
		done := fmt.Sprint("done", n)
		r.rawExec(client.Input{"command": "head -c 200000000 /dev/zero; echo $$ >" + done})
		r.PIDIn(done)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testkit.Mebibytes(r.server.Process.Pid)-before, "MiB-growth")
}
