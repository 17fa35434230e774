package state

import (
	"errors"
	"fmt"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

// inspect gives fs.ErrNotExist for a process that is gone.
func inspect(pid int) (process, error) {
	p, err := query(uint32(pid))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) || errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return process{}, fmt.Errorf("inspect process %d: %w", pid, err)
	}
	return p, nil
}

func query(pid uint32) (process, error) {
	// The open handle keeps the pid from being reused meanwhile.
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return process{}, err
	}
	defer windows.CloseHandle(handle)
	var created, exited, kernel, user windows.Filetime
	if err := windows.GetProcessTimes(handle, &created, &exited, &kernel, &user); err != nil {
		return process{}, err
	}
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return process{}, err
	}
	defer windows.CloseHandle(snapshot)
	var entry windows.ProcessEntry32
	entry.Size = uint32(unsafe.Sizeof(entry))
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if entry.ProcessID == pid {
			return process{pid: int(pid), parent: int(entry.ParentProcessID), started: uint64(created.Nanoseconds())}, nil
		}
	}
	return process{}, err
}
