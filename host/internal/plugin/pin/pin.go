// Package pin ties a plugin to the exact files that its operator installed: its
// binary and its bin/ folder.
//
// A pin is the SHA-256 of a manifest, which has a line for each of those files
// with its own SHA-256. A copy of the manifest is kept beside the files, so
// that a refusal can name the one that changed.
package pin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/errand/errand/internal/filestamp"
)

// ManifestName is the file that Seal writes.
const ManifestName = "SHA256SUMS"

// Seal writes the manifest of the plugin in dir, and returns its pin. binary is
// the name that its binary has, or would have.
func Seal(dir, binary string) (string, error) {
	text, err := manifest(dir, binary)
	if err != nil {
		return "", err
	}
	return digest(text), os.WriteFile(filepath.Join(dir, ManifestName), []byte(text), 0o644)
}

// Check reports how the plugin in dir differs from its pin, as a clause about it.
func Check(dir, binary, pin string) error {
	const wayOut = "if that was meant, run `errand plugin install` on it again"
	text, err := manifest(dir, binary)
	switch {
	case err != nil:
		return fmt.Errorf("its sha256 cannot be checked: %w", err)
	case digest(text) == pin:
		return nil
	}
	if sealed, _ := os.ReadFile(filepath.Join(dir, ManifestName)); digest(string(sealed)) == pin {
		return fmt.Errorf("%s in %s since it was pinned; %s", difference(string(sealed), text), dir, wayOut)
	}
	return fmt.Errorf("the sha256 of %s and bin in %s is %s, which is not the pinned one; %s", binary, dir, digest(text), wayOut)
}

// Stamp is a cheap stand-in for a pin: it changes whenever a pinned file does.
func Stamp(dir, binary string) string {
	names, err := files(dir, binary)
	stamp := fmt.Sprintln(err)
	for _, name := range names {
		stamp += name + " " + FileStamp(filepath.Join(dir, name)) + "\n"
	}
	return stamp
}

// FileStamp changes whenever the file does. It is empty if there is no such file.
func FileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	stamp := filestamp.Of(info)
	return fmt.Sprintf("%d.%d.%d.%d", stamp.Size, stamp.Modified, stamp.Inode, stamp.Changed)
}

// files lists the pinned files, with forward slashes.
func files(dir, binary string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), "bin", func(name string, entry fs.DirEntry, err error) error {
		if name == "bin" && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if _, missing := os.Lstat(filepath.Join(dir, binary)); missing == nil {
		names = append(names, binary)
	}
	return names, err
}

func manifest(dir, binary string) (string, error) {
	names, err := files(dir, binary)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, name := range names {
		sum, err := hashFile(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		if strings.ContainsAny(name, "\n\"") {
			name = strconv.Quote(name)
		}
		fmt.Fprintf(&text, "%x  %s\n", sum, name)
	}
	return text.String(), nil
}

func hashFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// difference says what happened between two manifests.
func difference(before, after string) string {
	old, current := sums(before), sums(after)
	var changes []string
	for name, sum := range current {
		if oldSum, ok := old[name]; !ok {
			changes = append(changes, name+" was added")
		} else if oldSum != sum {
			changes = append(changes, name+" has changed")
		}
	}
	for name := range old {
		if _, ok := current[name]; !ok {
			changes = append(changes, name+" was removed")
		}
	}
	slices.Sort(changes)
	return strings.Join(changes, " and ")
}

func sums(manifest string) map[string]string {
	byName := map[string]string{}
	for line := range strings.Lines(manifest) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		byName[name] = sum
	}
	return byName
}
