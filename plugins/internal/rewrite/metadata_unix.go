//go:build unix

package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const modeBits = 0o7777

// copyMetadata copies the owner, the extended attributes (which on Linux include
// the ACL) and the mode, and names those that it could not copy. The order
// matters: a change of owner clears setuid bits and capabilities.
func copyMetadata(from, to *os.File) (lost []string, err error) {
	source, target := int(from.Fd()), int(to.Fd())
	var want, have unix.Stat_t
	if err := errors.Join(unix.Fstat(source, &want), unix.Fstat(target, &have)); err != nil {
		return nil, err
	}
	mode := want.Mode & modeBits
	if have.Uid != want.Uid && to.Chown(int(want.Uid), -1) != nil {
		lost = append(lost, fmt.Sprintf("owner (user %d)", want.Uid))
		mode &^= unix.S_ISUID // it would lend out the wrong user's rights
	}
	if have.Gid != want.Gid && to.Chown(-1, int(want.Gid)) != nil {
		lost = append(lost, fmt.Sprintf("group (%d)", want.Gid))
		mode &^= unix.S_ISGID
	}
	names, err := copyAttributes(source, target)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		lost = append(lost, fmt.Sprintf("extended attribute %q", name))
	}
	// Only the outcome counts: chmod drops a setgid bit in silence, and fails
	// where all files have the same mode anyway.
	_ = unix.Fchmod(target, uint32(mode)) //nolint:unconvert // Its type differs between systems.
	if err := unix.Fstat(target, &have); err != nil {
		return nil, err
	}
	if have.Mode&modeBits != mode {
		lost = append(lost, fmt.Sprintf("mode (%04o)", mode))
	}
	return lost, nil
}

func copyAttributes(source, target int) (lost []string, err error) {
	want, err := attributes(source)
	if err != nil {
		return nil, err
	}
	have, err := attributes(target)
	if err != nil {
		return nil, err
	}
	// An ACL inherited from the folder would let in people whom the old file kept out.
	const acl = "system.posix_acl_access"
	if _, wanted := want[acl]; !wanted && have[acl] != "" {
		if err := unix.Fremovexattr(target, acl); err != nil {
			return nil, err
		}
	}
	// Backward, "user." comes before the ACL that may take away the right to set it.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(want))) {
		if value, ok := have[name]; ok && value == want[name] {
			continue
		}
		err := unix.Fsetxattr(target, name, []byte(want[name]), 0)
		if IsFull(err) {
			return nil, err
		} else if err != nil {
			lost = append(lost, name)
		}
	}
	return lost, nil
}

func attributes(fd int) (map[string]string, error) {
	list, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(fd, buf) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for name := range strings.SplitSeq(list, "\x00") {
		switch name {
		case "", "security.ima", "security.evm", "com.apple.decmpfs":
			continue // these describe the old content
		case "com.apple.provenance", "com.apple.macl":
			continue // these are the system's to set
		}
		values[name], err = sized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, name, buf) })
		if err != nil {
			return nil, fmt.Errorf("reading its extended attribute %q: %w", name, err)
		}
	}
	return values, nil
}

// sized asks for a size, and then for that many bytes.
func sized(get func([]byte) (int, error)) (string, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return "", err
	}
	buf := make([]byte, n)
	n, err = get(buf)
	if err != nil {
		return "", err
	}
	return string(buf[:n]), nil
}

// keepPrivileges returns a function that puts back the setuid bits and
// capabilities that writing to a file clears, as far as this process may.
func keepPrivileges(file *os.File) (restore func()) {
	const capability = "security.capability"
	fd := int(file.Fd())
	before, statErr := file.Stat()
	value, _ := sized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, capability, buf) })
	return func() {
		if statErr == nil && before.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0 {
			_ = file.Chmod(before.Mode())
		}
		if value != "" {
			_ = unix.Fsetxattr(fd, capability, []byte(value), 0)
		}
	}
}

// IsFull reports whether an error means that there is no room for the data.
func IsFull(err error) bool {
	return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) || errors.Is(err, unix.EFBIG)
}
