package testkit

import (
	"os/exec"
	"syscall"
	"testing"
)

func detached() *syscall.SysProcAttr { return nil }

// SpawnBash runs `true` in Bash: the unit of the benchmarks.
func SpawnBash(t testing.TB) {
	if err := exec.Command("bash", "--noprofile", "--norc", "-c", "true").Run(); err != nil {
		t.Fatal(err)
	}
}
