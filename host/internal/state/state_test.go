//go:build unix

package state

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// TestMain lets the test binary be a guarded command, or a host that starts a
// child and lives until its stdin closes.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "guard":
		fmt.Println(RefuseUnderHost(os.Args[1], "approve"))
	case "host":
		host, err := Register(os.Args[1])
		if err != nil {
			panic(err)
		}
		defer host.Close()
		child := exec.Command("sh", "-c", "echo "+host.ID+"; exec cat")
		child.Stdin, child.Stdout = os.Stdin, os.Stdout
		_ = child.Run()
	default:
		m.Run()
	}
}

func TestEnsure(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	for range 2 {
		if err := Ensure(dir); err != nil {
			t.Fatal(err)
		}
		if info, _ := os.Stat(dir); info.Mode().Perm() != 0o700 {
			t.Errorf("the mode is %v", info.Mode())
		}
		_ = os.Chmod(dir, 0o755)
	}
	_ = os.Chmod(dir, 0o777|os.ModeSticky)
	if err := Ensure(dir); err == nil || !strings.Contains(err.Error(), "shared") {
		t.Errorf("a folder like /tmp gave %v", err)
	}
}

func TestKilledHostIsDeadThoughItsChildLives(t *testing.T) {
	dir := t.TempDir()
	stdin, feed, _ := os.Pipe()
	output, stdout, _ := os.Pipe()
	defer output.Close()
	defer feed.Close()
	host := exec.Command(os.Args[0], dir, "host")
	host.Stdin, host.Stdout = stdin, stdout
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	stdin.Close()
	stdout.Close()
	lines := bufio.NewScanner(output)
	lines.Scan()
	id := lines.Text()
	if above, err := HostAbove(dir, host.Process.Pid); above != 0 || err != nil || !Alive(dir, id) || RefuseUnderHost(dir, "approve") != nil {
		t.Errorf("host %q is not alive, or it or its parent counts as its command", id)
	}
	_ = host.Process.Kill()
	_ = host.Wait()
	_, _ = io.WriteString(feed, "here\n")
	if !lines.Scan() {
		t.Fatal("the child has gone")
	}
	if ids, err := Hosts(dir); len(ids) != 0 || err != nil || Alive(dir, id) {
		t.Errorf("after the kill: %v, %v", ids, err)
	}
	if left, _ := os.ReadDir(filepath.Join(dir, hostsFolder)); len(left) != 0 {
		t.Errorf("stale entries: %v", left)
	}
}

func TestRegisterWhileOthersClear(t *testing.T) {
	dir := t.TempDir()
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 100 {
				host, err := Register(dir)
				if err != nil {
					t.Error(err)
					return
				}
				if ids, _ := Hosts(dir); !slices.Contains(ids, host.ID) {
					t.Error("a running host was cleared")
				}
				host.Close()
				if Alive(dir, host.ID) {
					t.Error("a closed host is alive")
				}
			}
		})
	}
	all.Wait()
	for _, id := range []string{"", ".", "..", "../hosts"} {
		if Alive(dir, id) {
			t.Errorf("%q is alive", id)
		}
	}
}

func TestGuard(t *testing.T) {
	dir := t.TempDir()
	// A shell whose name looks like the fields that follow it in /proc.
	shell := filepath.Join(t.TempDir(), "a) S 1 (b")
	if err := os.Symlink("/bin/sh", shell); err != nil {
		t.Fatal(err)
	}
	refused := func(dir string) bool {
		cmd := exec.Command(shell, "-c", `"$0" "$1" guard; :`, os.Args[0], dir)
		cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(out), "refusing to approve from a command")
	}
	host, err := Register(dir)
	if err != nil {
		t.Fatal(err)
	}
	if !refused(dir) || refused(t.TempDir()) {
		t.Error("a command must be refused on its host's state folder, and only there")
	}
	if err := RefuseUnderHost(dir, "approve"); err != nil {
		t.Errorf("the host refuses itself: %v", err)
	}
	if _, err := HostAbove(dir, 1<<30); err == nil {
		t.Error("a peer that is gone was trusted")
	}
	host.Close()
	if refused(dir) {
		t.Error("refused under a host that has closed")
	}
}

func TestAncestors(t *testing.T) {
	table := map[int]process{1: {1, 0, 0}, 10: {10, 1, 5}, 20: {20, 10, 6}, 30: {30, 20, 7}}
	lookUp := func(pid int) (process, error) {
		if p, ok := table[pid]; ok {
			return p, nil
		}
		return process{}, fs.ErrNotExist
	}
	expect := func(what string, inspect func(int) (process, error), want ...int) {
		line, err := ancestors(30, inspect)
		if err != nil || !slices.EqualFunc(line, want, func(p process, pid int) bool { return p.pid == pid }) {
			t.Errorf("%s: got %v, %v", what, line, err)
		}
	}
	expect("a plain line", lookUp, 20, 10, 1)
	table[20] = process{20, 10, 8}
	expect("the parent's pid was reused", lookUp)
	expect("the parent ends during the walk", func(pid int) (process, error) {
		if pid == 20 {
			delete(table, 20)
			table[30] = process{30, 10, 7}
		}
		return lookUp(pid)
	}, 10, 1)
}

func TestOtherFilesAmongTheHostsStay(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, hostsFolder)
	if err := os.MkdirAll(filepath.Join(folder, "1-2-00000003"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"prod.ini": "mine", ".keep": "", "2026-01-20260131": "mine"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ids, err := Hosts(dir)
	left, _ := os.ReadDir(folder)
	if len(ids) != 0 || err != nil || len(left) != 4 {
		t.Errorf("the hosts are %q (%v), and the folder holds %v", ids, err, left)
	}
}
