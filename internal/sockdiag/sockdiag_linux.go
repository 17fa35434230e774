package sockdiag

import (
	"encoding/binary"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// listening selects sockets in the state TCP_LISTEN.
const listening = 1 << 10

// Address is where a TCP socket listens. It is no netip.AddrPort because
// supervisors import this package, and net/netip would delay their start.
type Address struct {
	// IP has 4 or 16 bytes.
	IP   []byte
	Port uint16
}

// TCPListeners returns the addresses on which TCP sockets listen.
func TCPListeners() (addresses []Address) {
	// These are offsets in struct inet_diag_msg.
	const portOffset, addressOffset = 4, 8
	for family, size := range map[uint8]int{unix.AF_INET: 4, unix.AF_INET6: 16} {
		// This is struct inet_diag_req_v2.
		request := struct {
			family, protocol uint8
			_                [2]uint8
			states           uint32
			_                [48]uint8
		}{family: family, protocol: unix.IPPROTO_TCP, states: listening}
		for _, answer := range dump(request) {
			addresses = append(addresses, Address{IP: answer[addressOffset:][:size], Port: binary.BigEndian.Uint16(answer[portOffset:])})
		}
	}
	return addresses
}

// File identifies the file of a Unix socket. Device is in the kernel's own
// form, with the major number above the lowest 20 bits.
type File struct{ Inode, Device uint32 }

// UnixListeners returns the files on which Unix sockets listen.
func UnixListeners() (files []File) {
	const showVFS, attributeVFS, answerSize = 2, 1, 16
	// This is struct unix_diag_req.
	request := struct {
		family              uint8
		_                   [3]uint8
		states, inode, show uint32
		_                   [2]uint32
	}{family: unix.AF_UNIX, states: listening, show: showVFS}
	for _, answer := range dump(request) {
		// The one attribute that was asked for comes first, if the socket has a file.
		attribute := answer[answerSize:]
		if len(attribute) >= unix.SizeofNlAttr+8 && binary.NativeEndian.Uint16(attribute[2:]) == attributeVFS {
			value := attribute[unix.SizeofNlAttr:]
			files = append(files, File{Inode: binary.NativeEndian.Uint32(value), Device: binary.NativeEndian.Uint32(value[4:])})
		}
	}
	return files
}

// dump returns the answers to a request, or after an error those that it has.
func dump(request any) (answers [][]byte) {
	header := unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	// Encoding cannot fail, since all the fields have fixed sizes.
	encoded, _ := binary.Append(nil, binary.NativeEndian, header)
	encoded, _ = binary.Append(encoded, binary.NativeEndian, request)
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(socket)
	if _, err := unix.Write(socket, encoded); err != nil {
		return nil
	}
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Read(socket, buffer)
		if err != nil {
			return answers
		}
		messages, _ := syscall.ParseNetlinkMessage(buffer[:n]) // the kernel wrote them
		for _, message := range messages {
			if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				return answers // the end of the list, or an error
			}
			answers = append(answers, slices.Clone(message.Data))
		}
	}
}
