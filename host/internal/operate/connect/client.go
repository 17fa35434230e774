package connect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/operate/connect/settings"
	"github.com/errand/errand/internal/plaintext"
)

// client is what errand knows of one client's settings.
type client struct {
	name, title string
	// homeVariable moves the client's settings out of the user's home folder.
	homeVariable string
	// edit says what connects the client. It opens each file through files.
	edit func(s setup, files *fileSet)
	// prepare, if set, adapts the user's own settings to the edits that are about to be made or taken back.
	prepare func(s setup, files *fileSet) error
	// alsoProtected are the files, beside the edited ones, that can undo the connection.
	alsoProtected func(s setup) []string
	// overrides are the settings files of a project.
	overrides []string
	// connectsRepository says that a project's connection holds in all folders and worktrees of its repository.
	connectsRepository bool
	// obstacles finds the settings that keep the client from running errand, for
	// the user and in the project at dir.
	obstacles func(s setup, dir string) []string
	// unseen says what the client can still do without errand.
	unseen func(s setup) []string
	// next is what the user still has to do.
	next func(s setup) string
}

var clients = []*client{&claudeCode, &codex, &gemini}

// Clients lists the names of the clients that can be connected.
func Clients() (names []string) {
	for _, c := range clients {
		names = append(names, c.name)
	}
	return names
}

func findClient(name string) (*client, error) {
	index := slices.Index(Clients(), name)
	if index < 0 {
		return nil, fmt.Errorf("errand knows no client %q; it can connect %s", name, strings.Join(Clients(), ", "))
	}
	return clients[index], nil
}

// setup is all that a connection's settings depend on.
type setup struct {
	// Home is the user's, and ClientHome the value of the client's homeVariable.
	Home       string `json:"home"`
	ClientHome string `json:"client_home,omitempty"`
	Project    string `json:"project,omitempty"`

	Program  string `json:"program"`
	Config   string `json:"config"`
	StateDir string `json:"state_dir"`
	// Agent and Workspace are empty unless the operator named them.
	Agent     string `json:"agent,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// OwnShell is set for an external agent.
	OwnShell bool `json:"own_shell,omitempty"`
	// CallTimeout is how long the client waits for a call of errand's tools.
	CallTimeout time.Duration `json:"call_timeout"`
	// TimeoutProgram is timeout(1), where the system has it.
	TimeoutProgram string `json:"timeout_program,omitempty"`
}

const (
	// serverName is errand's name among the client's MCP servers.
	serverName = "errand"
	// stateVariable is in every entry that starts errand, and so tells those from the user's own.
	stateVariable = "ERRAND_STATE_DIR"

	// A hook that a client gives up on lets the call go on. So errand gives up
	// first (see package hook), then timeout(1) kills it, and the client comes last.
	hookKilledAfter = 100 * time.Second
	hookTimeout     = 120 * time.Second
)

// flags make errand act the same whatever the client's environment is.
func (s setup) flags() (flags []string) {
	if s.Config != "" {
		flags = append(flags, "--config", s.Config)
	}
	if s.Agent != "" {
		flags = append(flags, "--agent", s.Agent)
	}
	if s.Workspace != "" {
		flags = append(flags, "--workspace", s.Workspace)
	}
	return flags
}

// server returns the edit that adds errand as an MCP server, with the client's own options.
// resultBytes is what the client passes on to its model uncut, or 0 if tools can declare that.
func (s setup) server(table string, resultBytes int, options map[string]any) settings.Edit {
	args := []string{"mcp", "--results", "text"}
	if resultBytes > 0 {
		args = append(args, "--result-bytes", strconv.Itoa(resultBytes))
	}
	options["command"] = s.Program
	options["args"] = append(args, s.flags()...)
	options["env"] = map[string]any{stateVariable: s.StateDir}
	return settings.Edit{Path: settings.Path{table, serverName}, Value: options, Marker: stateVariable}
}

// resultBytesWithin leaves room, within a client's limit, for what it puts around a result.
func resultBytesWithin(limit int) int { return max(limit-limit/10, gate.MinResultBytes) }

// hookCommand returns the shell command that runs the hook, after any words of a wrapper.
func (s setup) hookCommand(clientName string, wrapper ...string) string {
	command := stateVariable + "=" + plaintext.ShellWord(s.StateDir)
	for _, word := range slices.Concat(wrapper, []string{s.Program, "hook", clientName}, s.flags()) {
		command += " " + plaintext.ShellWord(word)
	}
	return command
}

// blockingHookCommand is hookCommand for an event before a call. It blocks the
// call also if errand is missing, is killed or hangs. For that, clients want the
// exit code 2 and some text. Codex runs it in the user's shell, which may be fish.
func (s setup) blockingHookCommand(clientName string) string {
	var wrapper []string
	if s.TimeoutProgram != "" {
		wrapper = []string{s.TimeoutProgram, "--foreground", "-s", "KILL", fmt.Sprint(hookKilledAfter.Seconds())}
	}
	return s.hookCommand(clientName, wrapper...) +
		` || /bin/sh -c 'echo "errand could not judge this call, so it is blocked. The operator can run: errand doctor" >&2; exit 2'`
}

// hookEdit adds a hook to an event, in the form that all three clients share.
// An empty matcher matches every tool.
func hookEdit(event, matcher string, hook map[string]any) settings.Edit {
	hook["type"] = "command"
	group := map[string]any{"hooks": []any{hook}}
	if matcher != "" {
		group["matcher"] = matcher
	}
	return settings.Edit{Path: settings.Path{"hooks", event}, Value: group, Add: true, Marker: stateVariable}
}

// addEach adds names to a list.
func addEach(list settings.Path, names ...string) (edits []settings.Edit) {
	for _, name := range names {
		edits = append(edits, settings.Edit{Path: list, Value: name, Add: true})
	}
	return edits
}

// userFolder returns the folder of a client whose homeVariable names that folder itself.
func (s setup) userFolder(name string) string {
	return cmp.Or(s.ClientHome, filepath.Join(s.Home, name))
}

// peek returns a value from a settings file, or nil if that cannot be read.
func peek(path string, format settings.Format, keys ...string) any {
	content, _ := os.ReadFile(path)
	document, err := settings.Parse(format, content)
	if err != nil {
		return nil
	}
	return document.Get(keys...)
}

// lists reports whether a value is a list with that name in it.
func lists(value any, name string) bool {
	list, _ := value.([]any)
	return slices.ContainsFunc(list, func(element any) bool { return settings.Equal(element, name) })
}

// hangNote is a limit of the clients that let a call go on when its hook times out.
func (s setup) hangNote() []string {
	if s.TimeoutProgram != "" {
		return nil
	}
	return []string{"it lets a call go on if errand is frozen for two minutes, since this system has no timeout(1)"}
}

const unmaskedShell = "its own shell is judged, but is outside errand's sandbox, and its output is not masked or recorded"

const answerInQueue = "answer them in `errand approvals watch` or in the console of `errand serve`."
