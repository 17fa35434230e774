package rewrite

import (
	"encoding/binary"
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// copyMetadata copies the owner, the access rules, the attributes and the time
// of creation, and names what it could not copy.
func copyMetadata(from, to *os.File) (lost []string, err error) {
	source, target := windows.Handle(from.Fd()), windows.Handle(to.Fd())
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(source, &info); err != nil {
		return nil, err
	}
	const kept = windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_ATTRIBUTE_SYSTEM | windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
	basic := struct { // FILE_BASIC_INFO, in which zero leaves a time alone
		created, _, _, _ windows.Filetime
		attributes, _    uint32
	}{created: info.CreationTime, attributes: info.FileAttributes&kept | windows.FILE_ATTRIBUTE_ARCHIVE}
	if windows.SetFileInformationByHandle(target, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil {
		lost = append(lost, "attributes")
	}
	if info.FileAttributes&windows.FILE_ATTRIBUTE_ENCRYPTED != 0 && !isEncrypted(target) {
		lost = append(lost, "encryption")
	}
	if hasStreams(source) {
		lost = append(lost, "alternate data streams")
	}
	if copySecurity(source, target, to.Name()) != nil {
		lost = append(lost, "owner and access rules")
	}
	return lost, nil
}

func isEncrypted(file windows.Handle) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(file, &info) == nil && info.FileAttributes&windows.FILE_ATTRIBUTE_ENCRYPTED != 0
}

// hasStreams reports whether the list of a file's streams has a second entry.
func hasStreams(file windows.Handle) bool {
	list := make([]byte, 4096)
	err := windows.GetFileInformationByHandleEx(file, windows.FileStreamInfo, &list[0], uint32(len(list)))
	return errors.Is(err, windows.ERROR_MORE_DATA) || err == nil && binary.LittleEndian.Uint32(list) != 0
}

func copySecurity(source, target windows.Handle, targetPath string) error {
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	want, err := windows.GetSecurityInfo(source, windows.SE_FILE_OBJECT, parts)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return err
	}
	if have, err := windows.GetSecurityInfo(target, windows.SE_FILE_OBJECT, parts); err != nil || have.String() == want.String() {
		return err
	}
	owner, _, ownerErr := want.Owner()
	rules, _, rulesErr := want.DACL()
	control, _, controlErr := want.Control()
	if err := errors.Join(ownerErr, rulesErr, controlErr); err != nil {
		return err
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return errors.Join(
		windows.SetNamedSecurityInfo(targetPath, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|inheritance, nil, nil, rules, nil),
		windows.SetNamedSecurityInfo(targetPath, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION, owner, nil, nil, nil))
}

// keepPrivileges has nothing to do: on Windows a write clears none.
func keepPrivileges(*os.File) (restore func()) { return func() {} }

// IsFull reports whether an error means that there is no room for the data.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}
