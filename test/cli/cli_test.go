//go:build unix

// Package cli runs the scripts in testdata, each one behavior of the command
// line as a user would type it, against the built binaries.
//
// A script starts in $WORK, with $HOME at $WORK/home, the configuration at
// $WORK/config.hcl and the state folder at $WORK/state. Besides testscript's
// commands it has `status N PROGRAM ARGS...`, which is `exec` for an exit code.
package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/errand/errand/internal/testkit"
)

func TestScripts(t *testing.T) {
	bin := testkit.BinDir(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", home)
			env.Setenv("SHELL", "/bin/bash")
			env.Setenv("REPO", testkit.Root())
			env.Setenv("ERRAND_CONFIG", filepath.Join(env.WorkDir, "config.hcl"))
			env.Setenv("ERRAND_STATE_DIR", filepath.Join(env.WorkDir, "state"))
			env.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
			return os.MkdirAll(home, 0o755)
		},
	})
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}
