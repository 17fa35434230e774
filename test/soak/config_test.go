//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"strings"
	"text/template"
)

// The policy denies one harmless program and asks about another.
const (
	deniedProgram = "whoami"
	askedProgram  = "uname"
)

// configuration is what varies in the configuration file.
type configuration struct {
	commandsOff, searchOff bool
	// edition changes a limit and a variable, so that running plugins are configured anew.
	edition int
}

// Each agent has a workspace of its own.
const (
	plainAgent     = "plain"
	sandboxedAgent = "sandboxed"
)

var configTemplate = template.Must(template.New("").Parse(`
execution {
  enabled              = {{.commands}}
  max_concurrent_calls = {{.concurrency}}
}
environment {
  login_shell = false
  set = {
    EDITION     = "{{.edition}}"
    HTTP_PROXY  = "http://127.0.0.1:{{.port}}"
    HTTPS_PROXY = "http://127.0.0.1:{{.port}}"
  }
}
policy {
  default           = "allow"
  outside_workspace = "allow"
  unanalyzed        = "allow"
  allow "server" { connect = ["` + allowedHost + `", "localhost:{{.port}}"] }
  ask "sometimes" { run = ["` + askedProgram + `"] }
  deny "never" {
    run     = ["` + deniedProgram + `"]
    read    = ["` + deniedFile + `", "` + dotenvFile + `"]
    connect = ["` + blockedHost + `"]
  }
}
{{range $agent, $workspace := .workspaces}}
agent "{{$agent}}" {
  working_directory = "{{$workspace}}"
  capabilities      = ["local_execution", "file_read", "file_write", "search", "terminal", "code_intelligence"]
  {{if eq $agent "` + sandboxedAgent + `"}}
  sandbox {
    enabled  = true
    network  = "policy"
    writable = ["{{$.ledger}}", "{{$.goDir}}"]
  }
  {{end}}
}
{{end}}
plugin "ripgrep" { enabled = {{.search}} }
`))

func (s *soak) configure(c configuration) {
	workspaces := map[string]string{}
	for _, w := range s.workspaces {
		workspaces[w.agent] = w.dir
	}
	var text strings.Builder
	s.must(configTemplate.Execute(&text, map[string]any{
		"commands": !c.commandsOff, "search": !c.searchOff, "edition": c.edition, "concurrency": 2 + c.edition%7,
		"workspaces": workspaces, "port": s.port, "ledger": s.ledger.pipe.Name(), "goDir": s.goDir(),
	}))
	s.scratch.Configure(text.String())
}

// restoreSoon puts a good configuration back before the next fault.
func (s *soak) restoreSoon() {
	s.after(tasksPerFault/2, func() { s.configure(configuration{edition: s.tasks}) })
}

func (s *soak) replaceConfiguration() bool {
	s.configure(configuration{edition: s.tasks})
	return true
}

func (s *soak) setThroughCLI() bool {
	_, err := s.operate("config", "set", "execution.timeout_seconds", fmt.Sprint(600+s.tasks))
	return err == nil
}

// switchOff switches commands off, or in the first half of the run a plugin.
// After that the sheltered hosts must keep their plugins, for a leak to show.
func (s *soak) switchOff() bool {
	plugin := s.random.IntN(2) == 0 && s.round.number <= s.round.of/2
	s.configure(configuration{commandsOff: !plugin, searchOff: plugin})
	s.restoreSoon()
	return true
}

// breakConfiguration leaves the file as an editor does in the middle of saving it.
// Running hosts keep the last good one.
func (s *soak) breakConfiguration() bool {
	s.must(os.WriteFile(s.scratch.Config, []byte([]string{"", "execution {\n  enabled ="}[s.random.IntN(2)]), 0o644))
	s.restoreSoon()
	return true
}
