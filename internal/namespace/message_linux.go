package namespace

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sockdiag"
)

// request is a message to a holder. A plugin may be of another version than its
// host, so requests and replies change only by addition. They are encoded with
// gob, which keeps paths that are not UTF-8.
type request struct {
	Op      operation
	Options Options
	Covers  []Cover
	// Address is the IP address and port to listen on or to dial.
	Address string
	Signal  syscall.Signal
}

type operation string

const (
	opSetCovers operation = "set covers"
	opListen    operation = "listen"
	opListeners operation = "list listeners"
	opDial      operation = "dial"
	opTerminal  operation = "open terminal"
	// opSpawn keeps its connection, for any number of opSignal and one opWait.
	opSpawn  operation = "spawn"
	opSignal operation = "signal"
	opWait   operation = "wait"
)

type reply struct {
	Err       string
	Orphans   int
	Listeners []sockdiag.Address
}

// exchange sends a request and returns the reply, with the files that came with it.
func exchange(conn *net.UnixConn, req *request, files ...int) (reply, []*os.File, error) {
	var rep reply
	if err := send(conn, req, files...); err != nil {
		return rep, nil, err
	}
	received, err := receive(conn, &rep)
	if err == nil && rep.Err != "" {
		err = errors.New(rep.Err)
	}
	return rep, received, err
}

// send writes the length of a message together with the files, and then the message.
func send(conn *net.UnixConn, message any, files ...int) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(message); err != nil {
		return err
	}
	var rights []byte
	if len(files) > 0 {
		rights = unix.UnixRights(files...)
	}
	if _, _, err := conn.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(body.Len())), rights, nil); err != nil {
		return err
	}
	_, err := body.WriteTo(conn)
	return err
}

func receive(conn *net.UnixConn, message any) (files []*os.File, err error) {
	const maxFiles, intSize = 4, 4
	length, rights := make([]byte, intSize), make([]byte, unix.CmsgSpace(maxFiles*intSize))
	n, rightsSize, _, _, err := conn.ReadMsgUnix(length, rights)
	if err != nil {
		return nil, err
	}
	controls, _ := unix.ParseSocketControlMessage(rights[:rightsSize]) // the kernel wrote them
	for i := range controls {
		fds, _ := unix.ParseUnixRights(&controls[i])
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	err = io.ErrUnexpectedEOF
	if n == len(length) {
		err = gob.NewDecoder(io.LimitReader(conn, int64(binary.BigEndian.Uint32(length)))).Decode(message)
	}
	if err != nil {
		closeFiles(files)
		return nil, err
	}
	return files, nil
}

func closeFiles(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// unixConn turns a Unix socket into a connection, and closes the file.
func unixConn(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	asUnix, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("it is not a Unix socket")
	}
	return asUnix, nil
}
