package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// A client waits for a call at least minCallTimeout, so that the operator can
// raise errand's own limits without connecting again. A timer in JavaScript
// cannot be much longer than maxCallTimeout.
const (
	minCallTimeout = 24 * time.Hour
	maxCallTimeout = 24 * 24 * time.Hour
)

// newSetup finds all that does not depend on the configuration's content.
func newSetup(req Request) (*client, setup, error) {
	c, err := findClient(req.Client)
	if err != nil {
		return nil, setup{}, err
	}
	if runtime.GOOS == "windows" {
		return nil, setup{}, errors.New("the hook needs a POSIX shell, so connect the client inside WSL, or add `errand mcp` to it yourself")
	}
	s := setup{Config: req.Host.ConfigPath, StateDir: req.Host.StateDir, Agent: req.Session.Agent}
	var homeErr, clientHomeErr, programErr, workspaceErr error
	s.Home, homeErr = config.Abs("~")
	if folder := os.Getenv(c.homeVariable); folder != "" {
		s.ClientHome, clientHomeErr = realFolder(folder)
	}
	s.Program, programErr = ownPath()
	if req.Project {
		s.Project, workspaceErr = realFolder(cmp.Or(req.Session.Workspace, "."))
	} else if req.Session.Workspace != "" {
		s.Workspace, workspaceErr = realFolder(req.Session.Workspace)
	}
	if err := errors.Join(homeErr, clientHomeErr, programErr, workspaceErr); err != nil {
		return nil, setup{}, err
	}
	if home, _ := realFolder(s.Home); req.Project && s.Project == home {
		return nil, setup{}, errors.New("the home folder is no project; leave out --scope, or go to the project first")
	}
	return c, s, nil
}

// realFolder resolves the links to a folder, as clients do. It need not exist.
func realFolder(name string) (string, error) {
	path, err := config.Abs(name)
	if err != nil {
		return "", err
	}
	resolved, err := fspath.Resolve(path, false)
	return resolved.Target, err
}

// ownPath prefers the path that errand was started by. That may be a link which
// a package manager points at each new version.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	started, err := exec.LookPath(os.Args[0])
	if err != nil {
		return self, nil //nolint:nilerr // the real path does as well
	}
	selfInfo, _ := os.Stat(self)
	startedInfo, _ := os.Stat(started)
	if !os.SameFile(selfInfo, startedInfo) {
		return self, nil
	}
	return filepath.Abs(started)
}

// findTimeout returns the system's timeout(1), if it has the options of GNU's.
func findTimeout() string {
	for _, path := range []string{"/usr/bin/timeout", "/opt/homebrew/bin/timeout", "/usr/local/bin/timeout"} {
		if exec.CommandContext(context.Background(), path, "--foreground", "-s", "KILL", "10", "/bin/sh", "-c", ":").Run() == nil {
			return path
		}
	}
	return ""
}

// addAgent completes the setup from the configuration. It fails if the client
// could not work under that.
func (s *setup) addAgent(ctx context.Context, c *client, req Request) error {
	for _, text := range []string{s.Program, s.Config, s.StateDir, s.Workspace, s.Agent} {
		if strings.Contains(text, "$") || plaintext.Line(text) != text {
			return fmt.Errorf("%q cannot go into a client's settings, where $ and control characters have a meaning; use another name", text)
		}
	}
	if _, err := os.Stat(s.Config); err != nil {
		return fmt.Errorf("there is no configuration file %s; first run `errand config init && errand config set execution.enabled true`", s.Config)
	}
	host, err := app.Open(req.Host)
	if err != nil {
		return err
	}
	defer host.Close()
	agent, err := host.Config().Agent(req.Session.Agent)
	if err != nil {
		return err
	}
	s.OwnShell = agent.Runtime == config.RuntimeExternal
	s.CallTimeout = callTimeout(host.Config())
	if s.OwnShell {
		return nil
	}
	session, err := host.OpenSession(req.Session)
	if err != nil {
		return err
	}
	if refusal := session.Offered(ctx, policy.CommandTool); refusal != nil {
		return fmt.Errorf("connecting switches the shell of %s off, and errand cannot run commands in its place yet. %s Then connect again",
			c.title, sdk.AsError(refusal).Message)
	}
	return nil
}

func callTimeout(cfg *config.Config) time.Duration {
	limit := cfg.Execution.Timeout
	if limit == 0 || limit > maxCallTimeout {
		return maxCallTimeout
	}
	return min(max(minCallTimeout, limit+cfg.Approvals.Wait+time.Hour), maxCallTimeout)
}
