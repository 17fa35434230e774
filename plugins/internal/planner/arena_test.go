//go:build linux

package planner

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// payload runs the stub `ev` wherever Bash takes a value as code.
const payload = "z[$(ev)]"

// arena runs commands under a real shell, in a scratch folder with only stubs on PATH.
type arena struct {
	root string
	// starts runs a function on the thread whose children cannot write outside root.
	starts chan func()
}

// start is a program that a command started.
type start struct {
	dir string
	// input is the file on its standard input, if that is one of the arena's.
	input string
	args  []string
}

func newArena(t testing.TB) *arena {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	a := &arena{root: root, starts: make(chan func())}
	must(t, os.Mkdir(root+"/bin", 0o755))
	// Each process logs its starts to a file of its own. The arena's files hold their own paths.
	log := `i=; [ -f /dev/stdin ] && case $n in cat|xargs|sort|head) false;; esac && read -r i; case $i in FILE:*) ;; *) i=;; esac
printf '%s\0' "$(pwd -P)" "${i#FILE:}" "$n" "$@" END >>` + root + "/log/$$\n"
	stubs := map[string]string{"ff": "exit 1", "cat": `while IFS= read -r l; do printf '%s\n' "$l"; done`}
	for _, name := range []string{"aa", "bb", "ev", "rev"} {
		stubs[name] = "echo '" + payload + "'"
	}
	// These are the real programs, behind a stub. --foreground keeps timeout in the group that is killed.
	for name := range strings.FieldsSeq("env nice bash sh find xargs sort head basename dirname") {
		stubs[name] = fmt.Sprintf(`exec %s "$@"`, find(t, name))
	}
	stubs["timeout"] = fmt.Sprintf(`exec %s --foreground "$@"`, find(t, "timeout"))
	for name, body := range stubs {
		must(t, os.WriteFile(root+"/bin/"+name, []byte("#!/bin/sh\nn="+name+"; "+log+body+"\n"), 0o755))
	}
	makeVenv(t, root+"/venv")
	// Bash calls this for any other name, which makes every name a stub.
	must(t, os.WriteFile(root+"/bin/.init", []byte("command_not_found_handle() { n=$1; shift; "+strings.ReplaceAll(log, "$$", "$BASHPID")+"return 127; }\n"), 0o644))

	confined := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with its restrictions
		confined <- confine(root)
		for start := range a.starts {
			start()
		}
	}()
	t.Cleanup(func() { close(a.starts) })
	if err := <-confined; err != nil {
		t.Logf("only the grammar keeps commands in the scratch folder: %v", err)
	}
	return a
}

func find(t testing.TB, program string) string {
	path, err := exec.LookPath(program)
	must(t, err)
	return path
}

// confine lets the calling thread, and its children, write only below root.
func confine(root string) error {
	const write, create = unix.LANDLOCK_ACCESS_FS_WRITE_FILE, unix.LANDLOCK_ACCESS_FS_MAKE_REG
	attr := unix.LandlockRulesetAttr{Handled_access_fs: write | create}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for path, access := range map[string]uint64{root: write | create, "/dev/null": write} {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
		_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		unix.Close(fd)
		if errno != 0 {
			return errno
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (a *arena) options(shell string) Options {
	work := a.root + "/files/work"
	return Options{Dir: work, Home: a.root + "/files/home", Shell: shell, Env: []string{
		"PATH=" + a.root + "/bin", "HOME=" + a.root + "/files/home", "PWD=" + work, "TMPDIR=" + a.root,
		"BASH_ENV=" + a.root + "/bin/.init", "V=" + payload, "LC_ALL=C",
	}}
}

var arenaFiles = []string{"work/a", "work/b", "work/sub/a", "work/sub/deep/b", "home/a"}

func (a *arena) reset(t testing.TB) {
	must(t, os.RemoveAll(a.root+"/files"))
	must(t, os.RemoveAll(a.root+"/log"))
	must(t, os.Mkdir(a.root+"/log", 0o755))
	for _, name := range arenaFiles {
		path := a.root + "/files/" + name
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte("FILE:"+path+"\n"), 0o644))
	}
	must(t, os.Symlink("sub/deep", a.root+"/files/work/link"))
}

// run returns the programs that a command started, and the files that it wrote.
func (a *arena) run(t testing.TB, opts Options, command string) (starts []start, written []string) {
	// Every descendant holds the pipe, so its end is the end of them all.
	alive, held, err := os.Pipe()
	must(t, err)
	defer alive.Close()
	cmd := exec.Command(opts.Shell, "-c", "--", command)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = opts.Dir, opts.Env, &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = append(make([]*os.File, 30), held)
	started := make(chan error)
	a.starts <- func() { started <- cmd.Start() }
	must(t, <-started)
	held.Close()
	// A command that loops is judged by what it did until then.
	must(t, alive.SetReadDeadline(time.Now().Add(2*time.Second)))
	if _, err := io.Copy(io.Discard, alive); err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		must(t, alive.SetReadDeadline(time.Time{}))
		_, _ = io.Copy(io.Discard, alive)
	}
	_ = cmd.Wait() // a command may fail

	var log []byte
	logs, err := os.ReadDir(a.root + "/log")
	must(t, err)
	for _, entry := range logs {
		content, err := os.ReadFile(a.root + "/log/" + entry.Name())
		must(t, err)
		if strings.HasSuffix(string(content), "\x00END\x00") {
			log = append(log, content...)
		}
	}
	for record := range strings.SplitSeq(string(log), "\x00END\x00") {
		if fields := strings.Split(record, "\x00"); len(fields) > 2 {
			starts = append(starts, start{fields[0], fields[1], fields[2:]})
		}
	}
	must(t, filepath.WalkDir(a.root+"/files", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); string(content) != "FILE:"+path+"\n" {
				written = append(written, path)
			}
		}
		return err
	}))
	return starts, written
}
