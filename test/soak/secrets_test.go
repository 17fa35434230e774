//go:build soak && linux

package soak

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/errand/errand/internal/testkit"
)

// One secret is in errand's environment. The other is in a dotenv file that a
// rule denies, and both are in a file that anyone may read.
const (
	environmentSecret = "planted-7c1e5a90d3b4"
	dotenvSecret      = "planted-93b1c7e5f208"
	dotenvFile        = "vault/prod.env"
	carelessFile      = "vault/notes.txt"
	carelessText      = "keys: " + environmentSecret + " " + dotenvSecret + "\n"
	maskedText        = "keys: [secret SOAK_TOKEN] [secret DB_PASSWORD]"
)

// secretPattern matches the start of either, so that a part of one shows too.
var secretPattern = regexp.MustCompile(`planted-[0-9a-f]{2}`)

// showSecrets comes upon the secrets in one of the ways that an agent would.
func (t *task) showSecrets() {
	var r result
	switch t.dice.IntN(5) {
	case 0:
		r = t.call("read_file", testkit.Input{"file_path": carelessFile})
	case 1:
		r = t.call("search", testkit.Input{"pattern": "keys", "path": "vault"})
	case 2:
		r = t.exec("cat " + carelessFile + `; echo "$SOAK_TOKEN" >&2`)
	case 3:
		// The output is cut in the result, and the record keeps it in a file.
		r = t.exec(fmt.Sprintf(`yes "$(cat %s)" | head -n 2000`, carelessFile))
	default:
		t.call("write_file", testkit.Input{"file_path": t.draft(), "content": carelessText})
		return
	}
	t.expect(r, strings.Contains(fmt.Sprint(r.Content), maskedText), "both secrets masked")
}

// checkStateForSecrets reads every byte of the state folder, the record's
// databases and their logs among them.
func (s *soak) checkStateForSecrets() {
	s.must(filepath.WalkDir(s.scratch.State, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		if at := secretPattern.FindIndex(data); at != nil {
			s.t.Errorf("%s holds a secret: %q", path, data[max(0, at[0]-300):at[1]])
		}
		if os.IsNotExist(err) {
			return nil
		}
		return err
	}))
}
