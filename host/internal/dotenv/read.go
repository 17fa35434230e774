package dotenv

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFile is how much of a file is read.
const maxFile = 1 << 20

// File is what a file held when it was read.
type File struct {
	Path string
	// Variables are each NAME=VALUE.
	Variables []string
	// loads are the files that a script takes further variables from.
	loads []string
}

// Read reads a file in the format that its name implies.
func Read(path string) File {
	file := File{Path: path}
	text := readText(path)
	switch {
	case text == "":
	case isGitConfig(path):
		file.Variables = parseGitConfig(text)
	case isScript(path):
		file.Variables = parseScript(text)
		file.loads = filesLoadedBy(text, filepath.Dir(path))
	default:
		file.Variables = parse(text)
	}
	return file
}

// IsExample reports whether the file's name says that its values are made up.
func (f File) IsExample() bool {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(f.Path)), func(r rune) bool { return strings.ContainsRune(".-_", r) })
	return slices.ContainsFunc(words, func(word string) bool { return word == "example" || word == "sample" || word == "template" })
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText returns a file's text with LF line ends. It reports no error, since
// what errand cannot read, its commands cannot either.
func readText(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "" // reading a pipe would block
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFile), unicode.BOMOverride(transform.Nop)))
	return lineEnds.Replace(string(text))
}
