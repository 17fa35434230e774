package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/testkit"
)

// seed records refused calls, a second apart, up to the present.
func (f *fixture) seed(calls int) *record.Store {
	store, err := f.server.host.Record()
	must(f.t, err)
	first := time.Now().Add(-time.Duration(calls) * time.Second)
	for i := range calls {
		must(f.t, store.Refuse(record.Row{
			Time: first.Add(time.Duration(i) * time.Second), Agent: "builder", Tool: policy.CommandTool,
			Decision: []string{"ask", "deny"}[i%2], Input: policy.CommandInput(fmt.Sprint("echo ", i)),
		}))
	}
	return store
}

func TestCallsArePagedAndCounted(t *testing.T) {
	f := start(t, testkit.Setup{})
	f.seed(2*pageRows + 2)
	var first, second callPage
	f.get("/api/calls?decision=deny", &first)
	if len(first.Calls) != pageRows || !first.More {
		t.Fatalf("the first page has %d calls, and more is %v", len(first.Calls), first.More)
	}
	f.get("/api/calls?decision=deny&before="+first.Calls[pageRows-1].ID, &second)
	if len(second.Calls) != 1 || second.More || second.Calls[0].Summary != "echo 1" {
		t.Errorf("the second page is %+v", second)
	}
	var buckets []record.Bucket
	f.get("/api/chart?since=1h&step=2h", &buckets)
	if len(buckets) != 1 || buckets[0].Ask != pageRows+1 || buckets[0].Deny != pageRows+1 {
		t.Errorf("the chart is %+v", buckets)
	}
	for _, path := range []string{"/api/calls?since=soon", "/api/chart?since=1h&step=1ns", "/api/calls/none", "/api/calls/" + first.Calls[0].ID + "/stdout?offset=-1"} {
		if r := f.send(http.MethodGet, path, "", f.header); r.status/100 != 4 {
			t.Errorf("%s gave %+v", path, r)
		}
	}
}

func TestOutputIsMadeVisibleAndNeverServedAsMarkup(t *testing.T) {
	f := start(t, testkit.Setup{})
	entry, err := f.seed(0).Begin(record.Row{Agent: "builder", Tool: policy.CommandTool, Input: policy.CommandInput("<script>")})
	must(t, err)
	entry.Output(record.Stdout, []byte("<script>\x1b[2J\r\xff\u202e\n"), 0)
	must(t, entry.Finish(json.RawMessage(`{}`)))
	call := "/api/calls/" + entry.CallID()
	var chunk chunkView
	if f.get(call+"/stdout?offset=0", &chunk); chunk.Text != `<script>\x1b[2J\r\xff\u202e`+"\n" {
		t.Errorf("the output is %q", chunk.Text)
	}
	for _, path := range []string{"/api/calls", call, call + "/stdout?offset=0", "/api/calls/%3Cscript%3E"} {
		if r := f.send(http.MethodGet, path, "", f.header); strings.Contains(r.body, "<") || r.header.Get("Content-Type") != "application/json" {
			t.Errorf("%s gave %+v", path, r)
		}
	}
}

func TestFieldsShowAllThatWasSent(t *testing.T) {
	for value, want := range map[string][]field{
		``:     {},
		`"no"`: {{"", "no"}},
		`{"b": "x\ny", "a": 12345678901234567890, "b": null, "c": [1]}`: {{"b", "x\ny"}, {"a", "12345678901234567890"}, {"b", "null"}, {"c", "[\n  1\n]"}},
	} {
		if got := fields(json.RawMessage(value)); !slices.Equal(got, want) {
			t.Errorf("fields(%s) = %q, want %q", value, got, want)
		}
	}
}

// BenchmarkActivity reports how many times as long the page's requests take with 100,000 calls as with 100.
func BenchmarkActivity(b *testing.B) {
	large, small := start(b, testkit.Setup{}), start(b, testkit.Setup{})
	large.seed(100_000)
	small.seed(100)
	for _, c := range [][2]string{{"page", "/api/calls"}, {"chart", "/api/chart?since=24h&step=30m"}, {"search", "/api/calls?contains=absent"}} {
		b.Run(c[0], func(b *testing.B) {
			fetch := func(f *fixture) func() { return func() { f.get(c[1], new(any)) } }
			for b.Loop() {
				fetch(large)()
			}
			b.ReportMetric(testkit.Ratio(20, fetch(large), fetch(small)), "x-100-calls")
		})
	}
}
