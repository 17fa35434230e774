//go:build !linux && !darwin && !windows

package hostsocket

import (
	"errors"
	"syscall"
)

const errNobodyListens = syscall.ECONNREFUSED

func credentialsOf(uintptr) (pid int, sameUser bool, err error) {
	return 0, false, errors.ErrUnsupported
}
