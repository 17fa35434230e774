package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/testkit"
)

func TestASessionListsTheHostsThatItReachedOrWasRefused(t *testing.T) {
	f := start(t, testkit.Setup{})
	store := f.seed(0)
	connect := func(host, decision string) record.Row {
		effects := []record.Judgment{{Effect: record.Effect{Kind: "connect", Host: host}, Decision: decision}}
		return record.Row{Session: "s", Agent: "builder", Decision: decision, Effects: effects}
	}
	for host, result := range map[string]string{
		"a.example": `{"exit_code":1,"reached_hosts":["a.example"],"blocked_hosts":["b.example"]}`,
		"c.example": record.DelegatedResult,
	} {
		entry, err := store.Begin(connect(host, "allow"))
		must(t, err)
		must(t, entry.Finish(json.RawMessage(result)))
	}
	must(t, store.Refuse(connect("d.example", "deny")))

	var session sessionView
	f.get("/api/sessions/s", &session)
	if hosts := fmt.Sprint(session.Hosts); hosts != "[{a.example reached} {b.example refused} {c.example allowed} {d.example refused}]" {
		t.Errorf("the hosts are %s", hosts)
	}
	if session.Calls != 3 || session.Refused != 1 || session.Failed != 1 || len(session.Problems) != 2 {
		t.Errorf("the session is %+v", session)
	}
	if r := f.send(http.MethodGet, "/api/sessions/none", "", f.header); r.status != http.StatusNotFound {
		t.Errorf("a session that does not exist gave %+v", r)
	}
}

func TestALargeDiffComesWholeWhenItsPathIsNamed(t *testing.T) {
	f := startServe(t, testkit.Setup{})
	call := f.MCP().Exec("seq 200000 >large.txt; echo small >small.txt").Str("call_id")
	var all, one []fileChangeView
	f.get("/api/changes?call="+call, &all)
	if len(all) != 2 || !all[0].Deferred || all[0].Diff != "" || !strings.HasSuffix(all[1].Diff, "+small\n") {
		t.Fatalf("the changes are %.500s", fmt.Sprint(all))
	}
	f.get("/api/changes?call="+call+"&path=large.txt&workspace="+url.QueryEscape(all[0].Workspace), &one)
	if len(one) != 1 || strings.Count(one[0].Diff, "\n+") != 200001 {
		t.Errorf("the named path gave %.500s", fmt.Sprint(one))
	}
}

func TestUndoDoesNoMoreThanItsPreviewShowed(t *testing.T) {
	f := startServe(t, testkit.Setup{})
	agent := f.MCP()
	agent.Exec("echo a >a.txt")
	var sessions []record.Session
	f.get("/api/sessions?limit=1", &sessions)
	var preview operate.UndoResult
	must(t, json.Unmarshal([]byte(f.post("/api/undo", testkit.Input{"session": sessions[0].ID}).body), &preview))

	agent.Exec("echo b >b.txt")
	r := f.post("/api/undo", testkit.Input{"session": sessions[0].ID, "previewed": preview.Calls})
	if !strings.Contains(r.body, "since the preview") || f.Get("a.txt")+f.Get("b.txt") != "a\nb\n" {
		t.Errorf("after a later call, the undo gave %+v", r)
	}
}
