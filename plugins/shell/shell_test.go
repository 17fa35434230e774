//go:build unix

package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m, Main) }

type fields = map[string]any

func execute(p *plugintest.Plugin, command string) (r result) {
	p.Call("local_exec", fields{"command": command}).Decode(&r)
	return r
}

func put(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantExit(t *testing.T, r result, code int, stdout string) {
	t.Helper()
	if r.ExitCode == nil || *r.ExitCode != code || r.Stdout != stdout {
		t.Errorf("want exit code %d and stdout %.200q, got:\n%.2000s", code, stdout, r.Text())
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

func TestResult(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	call := p.Call("local_exec", fields{"command": `printf '\033[1mout\033[0m\n'; echo err >&2; sleep 0.1; exit 7`})
	var r result
	call.Decode(&r)
	wantExit(t, r, 7, "out\n")
	if r.Stderr != "err\n" || r.StdoutBytes != 12 || r.StderrBytes != 4 || r.DurationMS < 100 || r.Truncated || r.Signal != nil || r.Notes != nil {
		t.Errorf("got %s", call.Output)
	}
	if string(call.Stdout) != "\033[1mout\033[0m\n" || string(call.Stderr) != "err\n" {
		t.Errorf("the raw output is %q and %q", call.Stdout, call.Stderr)
	}
	wantText(t, call.Text, "Exit code 7", "--- stdout ---\nout\n--- stderr ---\nerr\n")

	killed := p.Call("local_exec", fields{"command": "kill -SEGV $$"})
	wantText(t, string(killed.Output), `"status":"signaled","exit_code":null,"signal":"SIGSEGV"`)
	wantText(t, killed.Text, "SIGSEGV")
}

func TestEachCallIsFreshAndAlone(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	execute(p, "cd /; export LEFT=1; umask 777; trap '' TERM")
	for command, want := range map[string]string{
		`echo "$LEFT"; pwd`:                           "\n" + p.Workspace + "\n",
		"cat; (: </dev/tty) 2>/dev/null || echo none": "none\n",
		"trap -p; echo $#":                            "0\n",
		"yes | head -1":                               "y\n",
		"-x 2>/dev/null; echo $?":                     "127\n",
		"echo a >/dev/stdout; echo b >/dev/stdout":    "a\nb\n",
		"for n in {3..20}; do (: >&$n) 2>/dev/null && [ -e /dev/fd/$n ] && echo $n; done; :": "",
	} {
		wantExit(t, execute(p, command), 0, want)
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	put(t, filepath.Join(p.Workspace, "file"), "")
	for _, c := range []struct {
		input fields
		code  sdk.Code
		names string
	}{
		{fields{}, sdk.CodeInvalidArgument, "command"},
		{fields{"command": " \n\t"}, sdk.CodeInvalidArgument, "blank"},
		{fields{"command": "echo a\x00b"}, sdk.CodeInvalidArgument, "NUL"},
		{fields{"command": ":" + strings.Repeat(" ", 1<<20)}, sdk.CodeTooLarge, "1 MiB"},
		{fields{"command": "true", "timeout_seconds": -1}, sdk.CodeInvalidArgument, "timeout_seconds"},
		{fields{"command": "true", "timeout_seconds": -1}, sdk.CodeInvalidArgument, "timeout_seconds"},
		{fields{"command": "true", "directory": "a\x00"}, sdk.CodeInvalidArgument, "NUL"},
		{fields{"command": "true", "directory": "gone"}, sdk.CodeNotFound, "gone"},
		{fields{"command": "true", "directory": "gone/.."}, sdk.CodeNotFound, "does not exist"},
		{fields{"command": "true", "directory": "file/below"}, sdk.CodeNotFound, "file/below"},
		{fields{"command": "true", "directory": "file"}, sdk.CodeInvalidArgument, "is a file"},
		{fields{"command": "true", "directory": strings.Repeat("x", 300)}, sdk.CodeInvalidArgument, "too long"},
	} {
		if got := p.Call("local_exec", c.input); got.Code() != c.code || !strings.Contains(got.Err.Message, c.names) {
			t.Errorf("%.80v: want %s about %q, got %s: %v", c.input, c.code, c.names, got.Code(), got.Err)
		}
	}
	wantExit(t, execute(p, "echo on"), 0, "on\n")
}

func TestPlan(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	plan, err := p.Plan("local_exec", fields{"command": "touch ran", "directory": "missing"})
	if err != nil {
		t.Fatal(err)
	}
	has := func(text string) bool {
		return slices.ContainsFunc(plan.Effects, func(e sdk.Effect) bool { return e.String() == text })
	}
	if !has("run touch ran") || !has(sdk.Read(p.Workspace+"/missing").String()) || plan.Sandboxed {
		t.Errorf("got %+v", plan)
	}
	if plan.Preview.Body != "touch ran" || plan.Preview.Format != sdk.FormatCommand {
		t.Errorf("the preview is %+v", plan.Preview)
	}

	p.Settings = fields{"wrappers": []string{"/bin/x"}}
	if err := p.Configure(); err == nil || !strings.Contains(err.Error(), "wrappers") {
		t.Errorf("a bad wrapper gave %v", err)
	}
}

func TestDirectory(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	execute(p, "mkdir -p 'a b/deep' other ~/h; ln -s 'a b/deep' link")
	for dir, want := range map[string]string{
		"a b/": p.Workspace + "/a b", "~/h": p.Home + "/h", "/": "/", "link": p.Workspace + "/link", "link/..": p.Workspace + "/a b",
	} {
		var r result
		p.Call("local_exec", fields{"command": "pwd", "directory": dir}).Decode(&r)
		wantExit(t, r, 0, want+"\n")
	}

	run := p.Prepare("local_exec", fields{"command": "pwd", "directory": "link"})
	execute(p, "rm link; ln -s other link")
	var r result
	run(t.Context()).Decode(&r)
	wantExit(t, r, 0, p.Workspace+"/a b/deep\n")
}

func TestLongCommandsRunUnchanged(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	const head = "cat; [ -e /dev/fd/3 ] && echo leak; echo $? $# $LINENO; cat >got <<'E'\n"
	const tail = "\nE\nprintf %s \"$BASH_EXECUTION_STRING\" >self; exit 3\n\n"
	for _, size := range []int{128<<10 - 1, 128 << 10, 1 << 20} {
		const sample = "\\ $x `y` 'q' \"é\" \x01\x7f\r\t*\n"
		body := strings.Repeat(sample, (size-len(head+tail))/len(sample))
		body += strings.Repeat("x", size-len(head+body+tail))
		wantExit(t, execute(p, head+body+tail), 3, "1 0 1\n")
		for name, want := range map[string]string{"got": body + "\n", "self": head + body + tail} {
			if got, _ := os.ReadFile(filepath.Join(p.Workspace, name)); string(got) != want {
				t.Errorf("at %d bytes, %s differs: %d bytes for %d", size, name, len(got), len(want))
			}
		}
	}

	sh := plugintest.Start(t, plugintest.Options{Environment: sdk.Environment{Host: []string{"ERRAND_SHELL=/bin/sh"}}})
	wantExit(t, execute(sh, "cat; wc -c <<'E' | tr -d ' '\n"+strings.Repeat("x", 200_000)+"\nE"), 0, "200001\n")
}

func TestOutputBudget(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{Execution: sdk.Execution{OutputBytes: 2000}})
	call := p.Call("local_exec", fields{"command": "echo first; seq 1 500000; echo last; echo why >&2"})
	var r result
	call.Decode(&r)
	if !r.Truncated || len(r.Stdout+r.Stderr) > 2000 || r.Stderr != "why\n" || !strings.HasPrefix(r.Stdout, "first\n") || !strings.HasSuffix(r.Stdout, "\nlast\n") {
		t.Errorf("got %s", call.Output)
	}
	if r.StdoutBytes != 3_388_906 || len(call.Stdout) != 3_388_906 {
		t.Errorf("counted %d bytes and streamed %d", r.StdoutBytes, len(call.Stdout))
	}
	wantText(t, call.Text, "read_output with call_id", "bytes omitted", strconv.Itoa(3_388_906))
}

func TestTimeoutCanOnlyShorten(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		limit time.Duration
		asked float64
	}{{0, 0.25}, {time.Hour, 0.25}, {250 * time.Millisecond, 600}, {250 * time.Millisecond, 1e300}} {
		p := plugintest.Start(t, plugintest.Options{Execution: sdk.Execution{Timeout: c.limit}})
		call := p.Call("local_exec", fields{"command": "sleep 600", "timeout_seconds": c.asked})
		wantText(t, string(call.Output), `"status":"timed_out","exit_code":null`)
		wantText(t, call.Text, "Timed out", "250ms")
	}
}

func TestCancelKeepsOutputAndLetsTrapsRun(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	execute(p, "mkfifo ready")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = os.ReadFile(filepath.Join(p.Workspace, "ready"))
		cancel()
	}()
	var r result
	p.CallContext(ctx, "local_exec", fields{"command": "trap 'echo cleaned; exit 0' TERM; echo begun; sleep 600 & : >ready; wait"}).Decode(&r)
	if r.Status != "canceled" || r.ExitCode != nil || r.Stdout != "begun\ncleaned\n" || r.StoppedProcesses != 1 {
		t.Errorf("got %s", r.Text())
	}
}

func TestTextSaysWhatWasStopped(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	r := execute(p, "sleep 600 & echo hi")
	wantExit(t, r, 0, "hi\n")
	wantText(t, r.Text(), "stopped 1 process ", "terminal_start")
}
