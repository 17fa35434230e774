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

func TestCallsAreFilteredByWhatTheyDid(t *testing.T) {
	f := startServe(t, testkit.Setup{Policy: testkit.AllowAll + "ask \"dates\" {\nrun = [\"date\"]\n}\ndeny \"keys\" {\nread = [\"keys/**\"]\n}"})
	f.Put("docs/Guide.md", "text\n")
	f.Put("unplanned.sh", "echo x >docs/made.md\n")
	agent, other := f.MCP(), f.MCP()
	agent.OK("read_file", testkit.Input{"file_path": "docs/Guide.md"})
	agent.Call("read_file", testkit.Input{"file_path": "keys/a"})
	agent.Exec("sh unplanned.sh")
	agent.Exec("ls; exit 2")
	other.OK("write_file", testkit.Input{"file_path": "b.txt", "content": "b"})
	date := testkit.Input{"command": "date"}
	f.OK("approvals", "deny", agent.Call("local_exec", date).RequestID())
	agent.Call("local_exec", date)
	other.Call("local_exec", testkit.Input{"command": "date # again"})

	var sessions []record.Session
	f.get("/api/sessions?limit=5", &sessions)
	if len(sessions) != 2 || sessions[1].Failed != 1 || sessions[1].Refused != 3 {
		t.Fatalf("the sessions are %+v", sessions)
	}
	for query, want := range map[string]string{
		"state=failed":                   "ls; exit 2",
		"decision=deny":                  "date, keys/a",
		"changed=yes":                    "b.txt, sh unplanned.sh",
		"path=DOCS/":                     "sh unplanned.sh, docs/Guide.md",
		"path=docs&changed=yes":          "sh unplanned.sh",
		"path=keys":                      "keys/a",
		"path=work":                      "", // the workspace's own name
		"path=" + f.Path("b.txt"):        "b.txt",
		"session=" + sessions[0].ID:      "waiting date # again, date # again, b.txt",
		"state=waiting":                  "waiting date # again",
		"state=waiting&contains=nothing": "",
	} {
		var page callPage
		f.get("/api/calls?"+query, &page)
		got := slices.Concat(
			each(page.Waiting, func(r requestSummary) string { return "waiting " + r.Summary }),
			each(page.Calls, func(c callSummary) string { return c.Summary }))
		if strings.Join(got, ", ") != want {
			t.Errorf("%s gave %q, want %s", query, got, want)
		}
		var buckets []record.Bucket
		f.get("/api/chart?since=1h&step=2h&"+query, &buckets)
		if b := buckets[0]; b.Allow+b.Ask+b.Deny != len(page.Calls) || query == "decision=deny" && b.Deny != 2 {
			t.Errorf("%s: the chart is %+v", query, b)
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
	f.get(call+"/stdout?offset=0", &chunk)
	if !slices.Equal(chunk.Spans, []span{{Text: `<script>\x1b[2J\r\xff\u202e` + "\n"}}) {
		t.Errorf("the output is %+v", chunk.Spans)
	}
	for _, path := range []string{"/api/calls", call, call + "/stdout?offset=0", call + "/stdout/search?text=script", "/api/calls/%3Cscript%3E"} {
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
