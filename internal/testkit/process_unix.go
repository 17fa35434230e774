//go:build unix

package testkit

import (
	"syscall"
	"testing"
)

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// SpawnBash runs `true` in Bash as directly as Go can: the unit of the benchmarks.
func SpawnBash(t testing.TB) {
	argv := []string{"/bin/bash", "--noprofile", "--norc", "-c", "true"}
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: []string{"PATH=/usr/bin:/bin", "SHELL=/bin/bash", "HOME=/", "LANG=C.UTF-8"}})
	if err == nil {
		_, err = syscall.Wait4(pid, nil, 0, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}
