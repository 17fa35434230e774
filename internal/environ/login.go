package environ

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/supervisor"
)

const (
	// probeTime is how long the login shell may take.
	probeTime = 3 * time.Second
	// probeOutput is how much of the end of its output is looked at.
	probeOutput = 2 << 20
	// probeVariable lets a start-up file tell the probe from a person.
	probeVariable = "ERRAND_LOGIN_PROBE"
)

// Login finds out what the user's login shell adds to the environment.
type Login struct {
	// Shell is the login shell's path.
	Shell string
	// Host is the host's environment.
	Host []string
	// Unset holds the patterns of the variables that commands do not get.
	Unset []string
	// Home is the user's home folder, and StateDir is where the answer is cached.
	Home, StateDir string
	// Pool runs the shell.
	Pool *supervisor.Pool
}

// seed is the environment that the login shell starts with. Like a real login
// it gets little of the host's, so that its answer holds for every host that
// shares the cache, and none of the host's secrets end up there.
func (l *Login) seed() []string {
	seed := []string{"HOME=" + l.Home, "SHELL=" + l.Shell, "PATH=" + defaultPath, "TERM=dumb", probeVariable + "=1"}
	for _, name := range []string{"USER", "LOGNAME", "ZDOTDIR", "XDG_CONFIG_HOME"} {
		if value := Get(l.Host, name); value != "" {
			seed = append(seed, name+"="+value)
		}
	}
	return seed
}

// command runs a script in an interactive login shell.
func (l *Login) command(script string) *supervisor.Command {
	args := []string{l.Shell, "-l", "-i", "-c", script}
	if name := filepath.Base(l.Shell); name == "csh" || name == "tcsh" {
		args = []string{"-" + name, "-i", "-c", script} // they take -l only by itself
	}
	dir := l.Home
	if _, err := os.Stat(dir); err != nil {
		dir = "/"
	}
	return &supervisor.Command{Path: l.Shell, Args: args, Env: l.seed(), Dir: dir, Timeout: probeTime}
}

// probe runs the login shell, and stops whatever its start-up files start.
func (l *Login) probe(ctx context.Context) ([]string, error) {
	marker := rand.Text()
	// The halves are apart in the script, so that a shell which echoes it prints no marker.
	mark := fmt.Sprintf("printf %%s%%s %s %s", marker[:len(marker)/2], marker[len(marker)/2:])
	script := mark + "; /usr/bin/env -0; " + mark

	var output tail
	outcome, err := l.Pool.Run(ctx, l.command(script), &output, io.Discard)
	if err != nil {
		return nil, err
	}
	env, ok := parseProbe(output, marker)
	switch {
	case outcome.Status == supervisor.Canceled:
		return nil, context.Canceled
	case outcome.Status == supervisor.TimedOut:
		// An interactive shell ignores TERM and goes on, so it may have answered from half of its work.
		return nil, fmt.Errorf("its start-up files took more than %v", probeTime)
	case !ok:
		return nil, errors.New("it ended without printing its environment; a start-up file may exit, or exec another program")
	}
	return slices.DeleteFunc(additions(env, l.seed()), l.isUnset), nil
}

// isUnset reports whether a NAME=VALUE is to be left out, of the cache as well.
func (l *Login) isUnset(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return matchesAny(l.Unset, key(name))
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if len(*t) > 2*probeOutput {
		*t = slices.Delete(*t, 0, len(*t)-probeOutput)
	}
	return len(p), nil
}

// parseProbe returns the NAME=VALUE entries between two markers, amid whatever
// else start-up files print.
func parseProbe(output []byte, marker string) (env []string, ok bool) {
	_, rest, _ := bytes.Cut(output, []byte(marker))
	listing, _, closed := bytes.Cut(rest, []byte(marker))
	if !closed {
		return nil, false
	}
	// What follows the last NUL is from a prompt hook or a background job.
	listing = listing[:bytes.LastIndexByte(listing, 0)+1]
	for entry := range bytes.SplitSeq(listing, []byte{0}) {
		name, _, found := bytes.Cut(entry, []byte("="))
		// So is a line before the first name.
		start := bytes.LastIndexByte(name, '\n') + 1
		if found && start < len(name) && !bytes.ContainsFunc(name[start:], func(r rune) bool { return r <= ' ' }) {
			env = append(env, string(entry[start:]))
		}
	}
	return env, len(env) > 0
}

// additions leaves out what the shell was given and what held for that shell only.
func additions(env, seed []string) []string {
	vars := parse(env)
	search := vars.get("PATH")
	for name, entry := range parse(seed) {
		if vars[name] == entry {
			delete(vars, name)
		}
	}
	if vars.get("SSH_AGENT_PID") != "" {
		// The agent that the shell started has been stopped with it.
		delete(vars, "SSH_AGENT_PID")
		delete(vars, "SSH_AUTH_SOCK")
	}
	for name := range vars {
		if Barred(name) || name == "SHLVL" || name == "PS1" {
			delete(vars, name)
		}
	}
	// All of PATH counts: the entries it shares with the host's place the others.
	vars.set("PATH", search)
	return vars.list()
}
