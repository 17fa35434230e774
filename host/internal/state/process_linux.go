package state

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// inspect gives fs.ErrNotExist for a process that is gone.
func inspect(pid int) (process, error) {
	path := "/proc/" + strconv.Itoa(pid) + "/stat"
	stat, err := os.ReadFile(path)
	if errors.Is(err, syscall.ESRCH) {
		return process{}, fmt.Errorf("read %s: %w", path, fs.ErrNotExist)
	} else if err != nil {
		return process{}, err
	}
	// The name, in parentheses, may hold anything. proc_pid_stat(5) numbers the
	// fields after it from 3.
	const parentField, startField = 4 - 3, 22 - 3
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField {
		return process{}, fmt.Errorf("read %s: too few fields", path)
	}
	parent, parentErr := strconv.Atoi(fields[parentField])
	started, startErr := strconv.ParseUint(fields[startField], 10, 64)
	return process{pid: pid, parent: parent, started: started}, errors.Join(parentErr, startErr)
}
