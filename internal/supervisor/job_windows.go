package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Pool runs commands. The zero value is ready for use, from many goroutines.
type Pool struct {
	// Spawn is not used: Windows needs no supervisor.
	Spawn Spawner
}

// Warm does nothing: a Job Object costs too little to be kept.
func (*Pool) Warm() {}

// Close does nothing. Running commands are for their callers to cancel.
func (*Pool) Close() {}

// Run runs a command with no input and no console window, until its program
// exits, its time is up or ctx ends. All that it started has been stopped when
// Run returns. An error means that it did not start.
func (*Pool) Run(ctx context.Context, cmd *Command, stdout, stderr io.Writer) (Outcome, error) {
	if ctx.Err() != nil {
		return Outcome{Status: Canceled}, nil
	}
	var stdin io.Reader
	if cmd.Script != "" {
		stdin = strings.NewReader(cmd.Script)
	}
	running, err := start(cmd, stdin, stdout, stderr)
	if err != nil {
		return Outcome{}, err
	}
	return running.Wait(ctx), nil
}

// StartWithPipes starts a command with the given files as its three streams. The
// caller keeps them, and must call [Running.Wait].
func (*Pool) StartWithPipes(cmd *Command, stdin, stdout, stderr *os.File) (*Running, error) {
	return start(cmd, stdin, stdout, stderr)
}

// Running is a command in its Job Object.
type Running struct {
	child        *exec.Cmd
	job, process windows.Handle
	timeout      time.Duration
}

func start(cmd *Command, stdin io.Reader, stdout, stderr io.Writer) (_ *Running, err error) {
	if cmd.Sandbox != nil {
		return nil, ErrSandbox
	}
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("cannot make a Job Object for the command: %w", err)
	}
	child := &exec.Cmd{
		Path: cmd.Path, Args: cmd.Args, Env: cmd.Env, Dir: cmd.Dir, Stdin: stdin, Stdout: stdout, Stderr: stderr,
		// It stays suspended until it is in the job, so that no child of its escapes.
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP},
		WaitDelay:   time.Second,
	}
	if err := child.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", cmd.Path, err), windows.CloseHandle(job))
	}
	process, err := addToJob(job, uint32(child.Process.Pid))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot put the command in a Job Object: %w", err), child.Process.Kill(), child.Wait(), windows.CloseHandle(job))
	}
	return &Running{child: child, job: job, process: process, timeout: cmd.Timeout}, nil
}

// Wait waits until the program exits, its time is up or ctx ends. All that the
// command started has been stopped when Wait returns.
func (r *Running) Wait(ctx context.Context) Outcome {
	child, job, process := r.child, r.job, r.process
	defer windows.CloseHandle(job)     //nolint:errcheck // the handle is known to be good
	defer windows.CloseHandle(process) //nolint:errcheck // the handle is known to be good

	ctx, cancel := withTimeout(ctx, r.timeout)
	defer cancel()
	// Waiting on the process itself ends the call at its exit, whoever holds its pipes.
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_, _ = windows.WaitForSingleObject(process, windows.INFINITE)
	}()
	var outcome Outcome
	select {
	case <-exited:
		outcome = Outcome{Status: Exited, Stopped: countOthers(job, child.Process.Pid)}
	case <-ctx.Done():
		outcome = Outcome{Status: interruption(ctx), Stopped: countOthers(job, child.Process.Pid)}
	}
	_ = windows.TerminateJobObject(job, 1) // closing the job does the same
	<-exited
	_ = child.Wait() // the exit code is all that matters
	outcome.ExitCode = child.ProcessState.ExitCode()
	return outcome
}

// newJob returns a job whose processes die when its handle closes, as it does
// when this process dies.
func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// addToJob puts a suspended process in the job, lets it run and returns its handle.
func addToJob(job windows.Handle, pid uint32) (windows.Handle, error) {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME|windows.SYNCHRONIZE, false, pid)
	if err != nil {
		return 0, err
	}
	err = windows.AssignProcessToJobObject(job, process)
	if err == nil {
		// os/exec closes the handle of the first thread, which ResumeThread would need.
		if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
			err = windows.NTStatus(status)
		}
	}
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(process))
	}
	return process, nil
}

// countOthers counts the job's processes, but for the leader and the console's own.
func countOthers(job windows.Handle, leader int) (count int) {
	var list struct {
		assigned, listed uint32
		ids              [1024]uintptr
	}
	// A list that is too short is filled as far as it goes.
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	for _, pid := range list.ids[:list.listed] {
		if int(pid) != leader && !strings.HasSuffix(strings.ToLower(imageOf(uint32(pid))), `\conhost.exe`) {
			count++
		}
	}
	return count
}

func imageOf(pid uint32) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return ""
	}
	defer windows.CloseHandle(process) //nolint:errcheck // the handle is known to be good
	var name [windows.MAX_PATH]uint16
	size := uint32(len(name))
	if windows.QueryFullProcessImageName(process, 0, &name[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(name[:size])
}
