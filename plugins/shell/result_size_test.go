//go:build unix

package shell

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/sdk"
)

func TestOutputFillsTheClientsRoomAndKeepsBothEnds(t *testing.T) {
	const room = 3000
	for _, filler := range []string{"plain\n", "\"\x01\\", "😀"} {
		for _, textOnly := range []bool{false, true} {
			call := &sdk.Call{ResultBytes: room, TextOnly: textOnly, Execution: sdk.Execution{OutputBytes: 1 << 16}}
			output := transcript.NewCapture(call.Execution.OutputBytes)
			_, _ = output.Stdout.Write([]byte("first" + strings.Repeat(filler, 5000) + "last")) // it never fails
			outcome := supervisor.Outcome{Status: supervisor.Exited}
			r := newResult(call, outcome, 0, output)
			r.addOutput(call, &executor.Job{}, outcome, output.Cleaned(call))

			if call.Overflow(&r) > 0 || !strings.HasPrefix(r.Stdout, "first") || !strings.HasSuffix(r.Stdout, "last") {
				t.Errorf("%q: got %q, which is %d bytes too large", filler, r.Stdout, call.Overflow(&r))
			}
			call.ResultBytes = room * 9 / 10
			if call.Overflow(&r) == 0 {
				t.Errorf("%q: a tenth of the room is unused", filler)
			}
		}
	}
}
