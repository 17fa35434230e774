package hostsocket

import (
	"os"

	"golang.org/x/sys/unix"
)

const errNobodyListens = unix.ECONNREFUSED

func credentialsOf(socket uintptr) (pid int, sameUser bool, err error) {
	cred, err := unix.GetsockoptXucred(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, false, err
	}
	pid, err = unix.GetsockoptInt(int(socket), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid, int(cred.Uid) == os.Geteuid(), err
}
