package ripgrep

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/folder"
)

// maxTranscodedBytes is the size of the largest file that is transcoded.
const maxTranscodedBytes = 64 << 20

// transcoder makes UTF-8 copies of the files that rg would not read as read_file
// does: those in another encoding, and those whose lines end with CR alone. The
// copies have the same relative paths in a private folder, which rg then searches.
type transcoder struct {
	scope  *scope
	dir    string          // "" until the first copy
	copied map[string]bool // by file that has been examined
}

// examine copies a file that the caller may read, if it needs transcoding.
func (t *transcoder) examine(file string) error {
	if _, seen := t.copied[file]; seen {
		return nil
	}
	text, needed := transcode(t.scope.onDisk(file))
	t.copied[file] = needed
	if !needed {
		return nil
	}
	if t.dir == "" {
		dir, err := os.MkdirTemp("", "errand-search-")
		if err != nil {
			return err
		}
		t.dir = dir
	}
	path := filepath.Join(t.dir, file)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// hasLF reports whether the start of a file has a line feed, which rules out that
// its lines end with CR, at less cost than examining it.
func (t *transcoder) hasLF(file string) bool {
	opened, _, err := folder.OpenFile(t.scope.onDisk(file))
	if err != nil {
		return false
	}
	defer opened.Close()
	head := make([]byte, 1024)
	n, _ := opened.Read(head)
	return bytes.IndexByte(head[:n], '\n') >= 0
}

func (t *transcoder) removeCopies() {
	if t.dir != "" {
		_ = os.RemoveAll(t.dir)
	}
}

// transcode returns a file's text if rg needs it in place of the file. A file that
// cannot be read is left to rg, which reports it.
func transcode(path string) (text string, needed bool) {
	file, info, err := folder.OpenFile(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	head, err := io.ReadAll(io.NewSectionReader(file, 0, charset.SampleSize))
	if _, isText := charset.NewDetector(head); err != nil || !isText || info.Size > maxTranscodedBytes {
		return "", false
	}
	data := make([]byte, info.Size)
	if _, err := io.ReadFull(file, data); err != nil {
		return "", false
	}
	encoding, _ := charset.Detect(data)
	if encoding.Name == charset.UTF8().Name && !endsLinesWithCR(data) {
		return "", false
	}
	text = charset.Printable(encoding.Decode(data))
	if endsLinesWithCR([]byte(text)) {
		// The CR stays, for a pattern that names it.
		text = strings.ReplaceAll(text, "\r", "\r\n")
	}
	return text, true
}

func endsLinesWithCR(text []byte) bool {
	return bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0
}
