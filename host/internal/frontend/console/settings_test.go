package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func setting(name, value string) testkit.Input {
	return testkit.Input{"values": testkit.Input{name: value}}
}

func TestAChangeToAFileThatHasMovedOnIsRefused(t *testing.T) {
	f := start(t, testkit.Setup{})
	shown := f.version()
	f.Configure(f.Get(f.Config) + "# Written in an editor.\n")
	edited := f.Get(f.Config)
	changes := map[string]testkit.Input{
		"/api/settings": setting("execution.timeout_seconds", "null"),
		"/api/agents":   {"action": "update", "name": "builder", "remove": []string{"search"}},
		"/api/plugins":  {"name": "ripgrep", "enabled": false},
		"/api/policy":   {"text": `policy { default = "deny" }`},
	}
	for path, change := range changes {
		if r := f.post(path, change); r.status != http.StatusBadRequest {
			t.Errorf("%s with no version: %+v", path, r)
		}
		change["version"] = shown
		if r := f.post(path, change); r.status != http.StatusConflict || !strings.Contains(r.body, "has changed since") {
			t.Errorf("%s with a stale version: %+v", path, r)
		}
	}
	if f.Get(f.Config) != edited {
		t.Fatal("a refused change was written")
	}
	for path, change := range changes {
		before := f.version()
		change["version"] = before
		if r := f.post(path, change); r.status != http.StatusOK || f.version() == before || !strings.Contains(r.body, f.version()) {
			t.Errorf("%s with the current version: %+v", path, r)
		}
	}
	if !strings.Contains(f.Get(f.Config), "# Written in an editor.") {
		t.Error("the comment is gone")
	}

	f.Configure("execution {")
	if r := f.post("/api/settings", testkit.Input{"values": testkit.Input{"execution.enabled": "false"}, "version": f.version()}); !strings.Contains(r.body, "mended in an editor") {
		t.Errorf("a change to a broken file: %+v", r)
	}
}

func TestBadChangesAreExplained(t *testing.T) {
	f := start(t, testkit.Setup{})
	before := f.Get(f.Config)
	for _, c := range []struct {
		path   string
		change testkit.Input
		want   string
	}{
		{"/api/settings", setting("execution.output_bytes", "-1"), "output_bytes must be a whole number"},
		{"/api/settings", setting("history.max_bytes", "9999999999999999999"), "max_bytes must be a whole number"},
		{"/api/settings", setting("environment.login_shell", "true"), "not a setting"},
		{"/api/settings", testkit.Input{"values": "yes"}, "cannot be read"},
		{"/api/agents", testkit.Input{"action": "create", "name": "builder"}, "already exists"},
		{"/api/agents", testkit.Input{"action": "rename", "name": "builder"}, "not one of"},
		{"/api/plugins", testkit.Input{"name": "ripgrap"}, "there is no plugin"},
		{"/api/policy", testkit.Input{"text": "policy {\n  fallback = \"ask\"\n}"}, `"line":8`},
		{"/api/policy", testkit.Input{"text": "policy {}\nrecord {}"}, "Outside the policy"},
		{"/api/policy", testkit.Input{"text": "# policy {}"}, "only comments"},
		{"/api/policy", testkit.Input{"text": strings.Repeat("#", maxBody)}, "at most 4 MiB"},
	} {
		c.change["version"] = f.version()
		if r := f.post(c.path, c.change); r.status/100 != 4 || !strings.Contains(r.body, c.want) {
			t.Errorf("%s: got %d %s, want %q", c.path, r.status, r.body, c.want)
		}
	}
	if f.Get(f.Config) != before {
		t.Error("a refused change was written")
	}
}

func TestAWorkingDirectoryStaysText(t *testing.T) {
	f := start(t, testkit.Setup{Environment: `set = { API_TOKEN = "hunter2" }`})
	const name = `a "b" ${c} %{d} # e`
	r := f.post("/api/agents", testkit.Input{"version": f.version(), "action": "update", "name": "builder", "working_directory": name})
	if got := f.server.host.Config().Agents[0].WorkingDirectory; !strings.HasSuffix(got, name) {
		t.Errorf("the directory is %q after %+v", got, r)
	}
	if strings.Contains(r.body, "hunter2") {
		t.Error("the page was sent the environment")
	}
}
