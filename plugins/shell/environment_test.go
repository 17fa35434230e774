//go:build unix

package shell

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

// finding returns the doctor's first finding on a subject.
func finding(t *testing.T, p *plugintest.Plugin, subject string) sdk.Finding {
	t.Helper()
	all := p.Diagnose()
	for _, f := range all {
		if f.Subject == subject {
			return f
		}
	}
	t.Fatalf("nothing on %q in %+v", subject, all)
	return sdk.Finding{}
}

func withHost(t *testing.T, variables ...string) *plugintest.Plugin {
	t.Helper()
	return plugintest.Start(t, plugintest.Options{Environment: sdk.Environment{Host: append([]string{"PATH=/usr/bin:/bin"}, variables...)}})
}

func TestNothingIsSourcedOrLeaks(t *testing.T) {
	t.Parallel()
	noisy := put(t, filepath.Join(t.TempDir(), "rc"), "echo sourced\n")
	p := withHost(t, "BASH_ENV="+noisy, "BASH_FUNC_env%%=() { echo shadowed; }", "SHELLOPTS=noexec", "KEPT=1")
	wantExit(t, execute(p, "bash -c env | grep -E 'sourced|shadowed|PLUGIN|GOMAXPROCS|GOGC|GODEBUG|^KEPT|^CI='"), 0, "KEPT=1\n")
}

func TestNewConfigurationAppliesToTheNextCommand(t *testing.T) {
	t.Parallel()
	p := withHost(t)
	wantExit(t, execute(p, "echo $MODE"), 0, "\n")
	p.Environment.Set = map[string]string{"MODE": "new", "CDPATH": "/"}
	p.Environment.BinDirs = []string{filepath.Dir(put(t, filepath.Join(p.Home, "bin/uname"), "#!/bin/sh\necho plugin\n"))}
	if err := p.Configure(); err != nil {
		t.Fatal(err)
	}
	wantExit(t, execute(p, "echo $MODE$CDPATH; uname"), 0, "new\nplugin\n")
	wantText(t, finding(t, p, "plugin programs").Detail, p.Home+"/bin/uname shadows /")
	wantText(t, finding(t, p, "environment").Detail, "CDPATH")
}

func TestShellChoice(t *testing.T) {
	t.Parallel()
	other := put(t, filepath.Join(t.TempDir(), "myshell"), "#!/bin/sh\necho \"$@\"\n")
	p := withHost(t, "ERRAND_SHELL="+other)
	call := p.Call("local_exec", fields{"command": "ls"})
	wantText(t, string(call.Output), `"stdout":"-c ls\n"`)
	if !slices.ContainsFunc(call.Plan.Effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindUnanalyzed }) {
		t.Errorf("under an unknown shell the plan is %+v", call.Plan)
	}
	wantText(t, finding(t, p, "shell").Detail, other, "ERRAND_SHELL", "not Bash")

	if err := os.Chmod(other, 0o644); err != nil {
		t.Fatal(err)
	}
	call = p.Call("local_exec", fields{"command": "ls"})
	if call.Code() != sdk.CodeUnavailable {
		t.Fatalf("a shell that cannot run gave %s", call.Output)
	}
	wantText(t, call.Err.Message, other, "permission denied")
	wantText(t, finding(t, p, "shell").Fix, "ERRAND_SHELL")

	p = withHost(t, "ERRAND_SHELL=/no/such/file")
	wantExit(t, execute(p, "echo ${BASH_VERSION:+bash}"), 0, "bash\n")
	wantText(t, finding(t, p, "shell").Detail, "/no/such/file")
}

func TestLoginShellRepairsPath(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	put(t, home+"/nvm/only-here", "#!/bin/sh\necho found\n")
	put(t, home+"/.bash_profile", "echo Welcome!\nexport PATH=\"$HOME/nvm:$PATH\"\n")
	p := plugintest.Start(t, plugintest.Options{Home: home, Environment: sdk.Environment{LoginShell: true}})
	wantExit(t, execute(p, "only-here"), 0, "found\n")

	put(t, home+"/.bash_profile", "exit\n")
	wantText(t, finding(t, p, "login environment").Fix, "login_shell = false")
	if err := p.Configure(); err != nil {
		t.Fatal(err)
	}
	wantExit(t, execute(p, "echo still runs"), 0, "still runs\n")
}
