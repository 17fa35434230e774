package hostsocket

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const errNobodyListens = windows.WSAECONNREFUSED

func credentialsOf(socket uintptr) (pid int, sameUser bool, err error) {
	const getPeerPID = windows.IOC_OUT | windows.IOC_VENDOR | 256 // SIO_AF_UNIX_GETPEERPID
	var id, size uint32
	if err := windows.WSAIoctl(windows.Handle(socket), getPeerPID, nil, 0, (*byte)(unsafe.Pointer(&id)), 4, &size, nil, 0); err != nil {
		return 0, false, err
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, id)
	if err != nil {
		return 0, false, err
	}
	defer windows.CloseHandle(process)
	var token windows.Token
	if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
		return 0, false, err
	}
	defer token.Close()
	theirs, err := token.GetTokenUser()
	if err != nil {
		return 0, false, err
	}
	ours, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return 0, false, err
	}
	return int(id), theirs.User.Sid.Equals(ours.User.Sid), nil
}
