package verify

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/errand/errand/host/internal/plugin/folder"
)

// checkPrograms looks at the files in bin/, and runs none.
func checkPrograms(source folder.Folder) error {
	if strings.ContainsRune(source.BinDir, filepath.ListSeparator) {
		return fmt.Errorf("%s cannot be put on PATH, because its name holds %q", source.BinDir, filepath.ListSeparator)
	}
	entries, err := os.ReadDir(source.BinDir)
	if err != nil {
		return err
	}
	var faults []error
	programs := 0
	for _, entry := range entries {
		runnable, err := checkProgram(filepath.Join(source.BinDir, entry.Name()))
		if err != nil {
			faults = append(faults, fmt.Errorf("bin/%s %w", entry.Name(), err))
		} else if runnable {
			programs++
		}
	}
	const none = "bin/ holds no executable program"
	switch {
	case len(faults) > 0 || programs > 0:
		return errors.Join(faults...)
	case len(source.Names) > 0:
		return doubt(none)
	}
	return errors.New(none)
}

func checkProgram(path string) (runnable bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, fmt.Errorf("cannot be read: %w", err)
	} else if !info.Mode().IsRegular() {
		return false, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return false, fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n') // what has no first line is no script
	first := string(line)
	interpreter, script := strings.CutPrefix(first, "#!")
	switch words := strings.Fields(interpreter); {
	case strings.HasPrefix(first, "\uFEFF#!"):
		return false, errors.New("has a BOM before its #! line")
	case script && strings.HasSuffix(first, "\r\n"):
		return false, errors.New("has CRLF line ends, so its #! line names no program")
	case (script || strings.HasPrefix(first, "\x7fELF")) && !folder.Executable(info):
		return false, errors.New("is not executable")
	case script && len(words) > 0 && filepath.IsAbs(words[0]):
		if _, err := os.Stat(words[0]); err != nil {
			return false, fmt.Errorf("needs %s, which is not here", words[0])
		}
	}
	return folder.Executable(info), nil
}
