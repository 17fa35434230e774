//go:build unix

package environ

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/internal/testkit"
)

// user has a login shell whose profile counts its runs.
type user struct {
	Login
	t *testing.T
}

func newUser(t *testing.T, profile string) *user {
	t.Parallel()
	u := &user{t: t, Login: Login{Shell: "/bin/bash", Home: t.TempDir(), StateDir: t.TempDir(), Pool: new(supervisor.Pool), Host: []string{"SECRET=of-the-host"}}}
	t.Cleanup(u.Pool.Close)
	u.setProfile(profile)
	return u
}

func (u *user) setProfile(profile string) {
	if err := os.WriteFile(filepath.Join(u.Home, ".bash_profile"), []byte("printf x >>~/runs\n"+profile+"\n"), 0o644); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(u.Home, name))
	return strings.TrimSpace(string(data))
}

func (u *user) want(name, value string, runs int) {
	u.t.Helper()
	env, err := u.Added(u.t.Context())
	if Get(env, name) != value || len(u.read("runs")) != runs {
		u.t.Errorf("want %s=%q after %d runs, got %q, %v after %d", name, value, runs, env, err, len(u.read("runs")))
	}
}

func (u *user) age(by time.Duration) {
	if err := os.Chtimes(u.cacheFile(), time.Time{}, time.Now().Add(-by)); err != nil {
		u.t.Fatal(err)
	}
}

func TestAnswerIsCachedUntilTheFilesChange(t *testing.T) {
	u := newUser(t, `echo Welcome; trap 'echo Bye' EXIT; export ODD=$'a\nb=\xff' MODE=${-//[^i]/}; [ -t 0 ] || (: </dev/tty) || export NO_TERMINAL=1`)
	u.want("ODD", "a\nb=\xff", 1)
	u.want("MODE", "i", 1)
	u.want("NO_TERMINAL", "1", 1)
	for _, name := range []string{"SECRET", probeVariable, "SHLVL", "HOME"} {
		u.want(name, "", 1)
	}
	if info, err := os.Stat(u.cacheFile()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the cache: %v, %v", info, err)
	}

	u.setProfile("export ODD=changed")
	u.want("ODD", "changed", 2)
	u.age(answerLife + time.Minute)
	u.want("ODD", "changed", 3)
	if err := os.WriteFile(u.cacheFile(), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.want("ODD", "changed", 4)
}

func TestFailureIsCachedBrieflyAndKeepsTheLastAnswer(t *testing.T) {
	u := newUser(t, "[ -e ~/broken ] && exit; export A=1")
	u.want("A", "1", 1)
	if err := os.WriteFile(filepath.Join(u.Home, "broken"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := u.Probe(t.Context()); err == nil {
		t.Error("a shell that exits gave no error")
	}
	u.want("A", "1", 2)
	u.age(failureLife + time.Minute)
	u.want("A", "1", 3)
}

func TestShellThatHangsIsStoppedWithAllItStarted(t *testing.T) {
	testkit.SkipIfShort(t, "it waits out a real time limit")
	u := newUser(t, "sleep 600 & echo $! >~/pid; sleep 600")
	for range 2 {
		if _, err := u.Added(t.Context()); err == nil || !strings.Contains(err.Error(), "3s") {
			t.Errorf("got %v", err)
		}
	}
	if pid, err := strconv.Atoi(u.read("pid")); err != nil || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) || u.read("runs") != "x" {
		t.Errorf("process %d (%v) is left, or the runs are %q", pid, err, u.read("runs"))
	}
}

func TestCanceledProbeIsNotRemembered(t *testing.T) {
	u := newUser(t, "export A=1")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := u.Added(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	u.want("A", "1", 1)
}

func FuzzParseProbe(f *testing.F) {
	const marker = "MARKER"
	f.Add("Welcome\n", "a=b\nc", "bye")
	f.Add("X=1\x00", "", "\x00Y=2\x00"+marker)
	f.Add(marker+"noise\nA=1\x00=\x00 B=2\x00"+marker, "\xff", "")
	f.Fuzz(func(t *testing.T, before, value, after string) {
		env, ok := parseProbe([]byte(before+marker+"A=1\x00B="+value+"\x00"+marker+after), marker)
		for _, entry := range env {
			if name, _, found := strings.Cut(entry, "="); !found || name == "" || strings.ContainsAny(name, " \n") || strings.Contains(entry, "\x00") {
				t.Errorf("%q is no variable", entry)
			}
		}
		plain := !strings.Contains(before, marker) && !strings.Contains(value, marker) && !strings.Contains(value, "\x00")
		if plain && (!ok || !slices.Equal(env, []string{"A=1", "B=" + value})) {
			t.Errorf("got %q, %v", env, ok)
		}
	})
}
