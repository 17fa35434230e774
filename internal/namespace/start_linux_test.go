package namespace

import (
	"net"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAFailureNamesTheSettingBehindIt(t *testing.T) {
	for setting, want := range map[string]string{
		"user.max_user_namespaces=0":                     "user.max_user_namespaces to",
		"kernel.unprivileged_userns_clone=0":             "kernel.unprivileged_userns_clone to 1",
		"kernel.apparmor_restrict_unprivileged_userns=1": "AppArmor profile as",
		"kernel.apparmor_restrict_unprivileged_userns=0": "operation not permitted",
	} {
		name, value, _ := strings.Cut(setting, "=")
		err := explain(unix.EPERM, func(asked string) string { return map[string]string{name: value}[asked] })
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}

func TestABusyMachineIsNotTakenToLackNamespaces(t *testing.T) {
	for _, cause := range []error{&net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}, os.NewSyscallError("socket", unix.EMFILE), unix.EAGAIN} {
		if err := explain(cause, func(string) string { return "1" }); err != nil {
			t.Errorf("%v: %v", cause, err)
		}
	}
}
