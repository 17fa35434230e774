package inotify

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// Event is one change.
type Event struct {
	// Watch is what inotify_add_watch returned.
	Watch int32
	Mask  uint32
	// Name is the entry of a watched folder, or empty for what is watched itself.
	Name string
}

// Read takes as many events from a non-blocking descriptor as fit the buffer. It
// returns none once the queue is empty.
func Read(fd int, buffer []byte) ([]Event, error) {
	n, err := unix.Read(fd, buffer)
	if errors.Is(err, unix.EAGAIN) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var events []Event
	for data := buffer[:n]; len(data) > 0; {
		var header unix.InotifyEvent
		start, _ := binary.Decode(data, binary.NativeEndian, &header) // the kernel gives whole events
		end := start + int(header.Len)
		name := bytes.TrimRight(data[start:end], "\x00")
		events = append(events, Event{Watch: header.Wd, Mask: header.Mask, Name: string(name)})
		data = data[end:]
	}
	return events, nil
}
