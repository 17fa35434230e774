// Package folder tells what plugins a folder holds, before any block of
// the configuration names them.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/launcher"
)

const prefix = "errand-plugin-"

// Folder holds plugin binaries, a bin/ folder, or both.
type Folder struct {
	// Dir is absolute.
	Dir string
	// Names has the NAME of each errand-plugin-NAME.
	Names []string
	// BinDir is empty if there is no bin/ folder.
	BinDir string
}

// Read examines a folder. Given one plugin's binary, it examines the folder
// around it and finds that plugin only.
func Read(path string) (Folder, error) {
	path, err := config.Abs(path)
	if err != nil {
		return Folder{}, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Folder{}, fmt.Errorf("there is no folder %s", path)
	} else if err != nil {
		return Folder{}, err
	}
	f := Folder{Dir: path}
	if info.IsDir() {
		f.Names, err = binaries(path)
	} else if name, ok := pluginName(filepath.Base(path)); ok {
		f.Dir, f.Names = filepath.Dir(path), []string{name}
	} else {
		err = fmt.Errorf("%s is neither a folder nor named %s", path, launcher.BinaryName("NAME"))
	}
	if err != nil {
		return Folder{}, err
	}
	if info, err := os.Stat(filepath.Join(f.Dir, "bin")); err == nil && info.IsDir() {
		f.BinDir = filepath.Join(f.Dir, "bin")
	}
	return f, f.requireContent()
}

func (f Folder) requireContent() error {
	if len(f.Names) > 0 {
		return nil
	}
	// A plugin that is yet to be built would pass for one that is only a bin/ folder.
	for _, recipe := range []string{"Makefile", "go.mod"} {
		if text, _ := os.ReadFile(filepath.Join(f.Dir, recipe)); bytes.Contains(text, []byte(prefix)) {
			return fmt.Errorf("%s holds no %s, which its %s is for; build it first, as with `make build`", f.Dir, launcher.BinaryName("NAME"), recipe)
		}
	}
	if f.BinDir == "" {
		return fmt.Errorf("%s holds no plugin: neither a program named %s nor a bin folder", f.Dir, launcher.BinaryName("NAME"))
	}
	return nil
}

func binaries(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, ok := pluginName(entry.Name())
		if !ok {
			continue
		}
		// A file that only lacks its mode is still meant as a plugin, but errand-plugin-NAME.md is not.
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && info.Mode().IsRegular() && (Executable(info) || !strings.Contains(name, ".")) {
			names = append(names, name)
		}
	}
	return names, err
}

func pluginName(file string) (string, bool) {
	name := strings.TrimPrefix(file, prefix)
	if runtime.GOOS == "windows" {
		name = strings.TrimSuffix(name, ".exe")
	}
	return name, launcher.BinaryName(name) == file && CheckName(name) == nil
}

// Executable reports whether a file's mode lets it be run.
func Executable(info fs.FileInfo) bool {
	return runtime.GOOS == "windows" || info.Mode()&0o111 != 0
}

// Binary returns the path of a plugin's binary.
func (f Folder) Binary(name string) string { return filepath.Join(f.Dir, launcher.BinaryName(name)) }

// BaseName is what to call a plugin that is only a bin/ folder.
func (f Folder) BaseName() string { return strings.TrimPrefix(filepath.Base(f.Dir), prefix) }

// CheckName refuses a name that no `plugin` block could have.
func CheckName(name string) error {
	if !config.ValidPluginName(name) {
		return fmt.Errorf("%.80q cannot name a plugin; use up to 64 letters, digits, dots, hyphens and underscores, the first a letter or a digit", name)
	}
	return nil
}
