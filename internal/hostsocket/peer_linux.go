package hostsocket

import (
	"os"

	"golang.org/x/sys/unix"
)

const errNobodyListens = unix.ECONNREFUSED

func credentialsOf(socket uintptr) (pid int, sameUser bool, err error) {
	cred, err := unix.GetsockoptUcred(int(socket), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, false, err
	}
	return int(cred.Pid), int(cred.Uid) == os.Geteuid(), nil
}
