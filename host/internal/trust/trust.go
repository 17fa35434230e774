// Package trust remembers which projects' files the operator has trusted. Each
// has a small record in the state folder, which no tool can read or write.
package trust

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/errand/errand/host/internal/atomicfile"
	"github.com/errand/errand/host/internal/state"
)

// RecordPath returns where the record of the file at path is kept.
func RecordPath(stateDir, path string) string {
	name := sha256.Sum256([]byte(path))
	return filepath.Join(stateDir, "trusted", hex.EncodeToString(name[:]))
}

// heading starts a record, and has the form of a line of sha256sum. The file's
// `unset` list follows as JSON.
func heading(path, digest string) string { return digest + "  " + path + "\n" }

// Covers reports whether the contents of a record trust that version of the file at path.
func Covers(contents []byte, path, digest string) bool {
	return strings.HasPrefix(string(contents), heading(path, digest))
}

// Unset returns the `unset` list of the version of the file at path that a record trusts.
func Unset(contents []byte, path string) (patterns []string) {
	_, list, _ := strings.Cut(string(contents), heading(path, ""))
	_ = json.Unmarshal([]byte(list), &patterns) // a record may have no list
	return patterns
}

// Grant trusts one version of the file at path, in place of any other. Unset
// is that version's `unset` list, which outlasts a change to the file.
func Grant(stateDir, path, digest string, unset []string) error {
	if err := state.RefuseUnderHost(stateDir, "trust a project's file"); err != nil {
		return err
	}
	if err := state.Ensure(stateDir); err != nil {
		return err
	}
	list, _ := json.Marshal(unset) // strings always encode
	target, err := atomicfile.Prepare(RecordPath(stateDir, path))
	if err == nil {
		err = atomicfile.Replace(target, append([]byte(heading(path, digest)), list...), func() error { return nil })
	}
	if err != nil {
		return fmt.Errorf("cannot record the trust in %s: %w", path, err)
	}
	return nil
}

// Revoke ends the trust in the file at path, and reports whether there was any.
func Revoke(stateDir, path string) (bool, error) {
	// A trusted file may unset variables, so ending that is the operator's too.
	if err := state.RefuseUnderHost(stateDir, "revoke the trust in a project's file"); err != nil {
		return false, err
	}
	err := os.Remove(RecordPath(stateDir, path))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
