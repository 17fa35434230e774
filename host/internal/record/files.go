package record

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// inlineBytes is the most of one value or stream that the database holds. More
// goes to a file, which is written once, slows no listing and holds no lock.
const inlineBytes = 32 << 10

// part is one of a row's JSON values.
type part struct {
	name string
	bit  int // in the in_files column
	// load puts the stored value into a row.
	load func(*Row, []byte)
}

var (
	inputPart  = part{"input", 1, func(r *Row, value []byte) { r.Input = asJSON(value) }}
	resultPart = part{"result", 4, func(r *Row, value []byte) { r.Result = asJSON(value) }}
	// A call that was not judged has no effects to decode.
	effectsPart = part{"effects", 2, func(r *Row, value []byte) { _ = json.Unmarshal(value, &r.Effects) }}
	parts       = []part{inputPart, effectsPart, resultPart}
)

func (s *Store) filesDir() string { return filepath.Join(s.dir, "record") }

// filePath is where a call's long value or stream of that name is.
func (s *Store) filePath(id, name string) string {
	return filepath.Join(s.filesDir(), id+"."+name)
}

func (s *Store) createFile(id, name string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := os.OpenFile(s.filePath(id, name), flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Mkdir(s.filesDir(), 0o700) // the next line reports a failure
		file, err = os.OpenFile(s.filePath(id, name), flags, 0o600)
	}
	return file, err
}

// place returns what goes in the part's column: the value, or nil once a long
// value is in its file and the part's bit is set in inFiles.
func (s *Store) place(id string, p part, value []byte, inFiles *int) ([]byte, error) {
	s.grown.Add(int64(len(value)))
	if len(value) <= inlineBytes {
		return value, nil
	}
	file, err := s.createFile(id, p.name)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(value)
	err = errors.Join(err, file.Close())
	if err != nil {
		os.Remove(file.Name())
		return nil, err
	}
	*inFiles |= p.bit
	return nil, nil
}

// discard removes the files of a row that could not be written.
func (s *Store) discard(id string, inFiles int) {
	for _, p := range parts {
		if inFiles&p.bit != 0 {
			os.Remove(s.filePath(id, p.name))
		}
	}
}
