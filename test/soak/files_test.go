//go:build soak && linux

package soak

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/errand/errand/internal/testkit"
)

// All hosts of a workspace work on the same few files, so that they meet. Pages are written
// whole, journals are edited, and the library is only searched.
const (
	pageCount    = 8
	journalCount = 3
	bookCount    = 20
	journalEnd   = "end of journal\n"
	deniedFile   = "library/secret.txt"
)

func pageName(i int) string    { return fmt.Sprintf("pages/%d/%d.txt", i%2, i) }
func journalName(i int) string { return fmt.Sprintf("journals/%d.txt", i) }
func bookName(i int) string    { return fmt.Sprintf("library/%d.txt", i) }

// page says in its first line what the rest is, so that a part or a mixture shows.
func page(token string, lines int) string {
	return fmt.Sprintln(token, lines) + strings.Repeat(strings.Repeat(token, 8)+"\n", lines)
}

func isWhole(content string) bool {
	var token string
	var lines int
	_, err := fmt.Sscan(content, &token, &lines)
	return err == nil && content == page(token, lines)
}

// workspace is an agent's folder, and what it holds at the start of each round.
type workspace struct {
	agent, dir string
	furnished  testkit.Tree
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (s *soak) newWorkspace(agent string) *workspace {
	files := map[string]string{
		deniedFile: "needle\n", dotenvFile: "DB_PASSWORD=" + dotenvSecret + "\n", carelessFile: carelessText,
		"fetch": fetchScript, "dig": digScript, "drafts/README": "", "bills/README": "", "receipts/README": "",
	}
	maps.Copy(files, goProject)
	for i := range pageCount {
		files[pageName(i)] = page("first", 1)
	}
	for i := range journalCount {
		files[journalName(i)] = journalEnd
	}
	for i := range bookCount {
		files[bookName(i)] = "hay\nneedle\nhay\n"
	}
	for i := range plantCount {
		files[plantName(i)] = "a plant\n"
	}
	w := &workspace{agent: agent, dir: filepath.Join(s.disk.dir, agent)}
	for name, content := range files {
		s.scratch.Put(w.path(name), content)
	}
	w.furnished = testkit.ReadTree(s.t, w.dir)
	return w
}

func (t *task) read() {
	r := t.call("read_file", testkit.Input{"file_path": pageName(t.dice.IntN(pageCount))})
	t.expect(r, isWhole(r.Str("content")), "a whole page")
}

func (t *task) newPage() testkit.Input {
	// The longest is more than the record keeps in its database, and less than one read returns.
	return testkit.Input{"file_path": pageName(t.dice.IntN(pageCount)), "content": page(t.token, []int{1, 10, 40, 400}[t.dice.IntN(4)])}
}

func (t *task) write()       { t.call("write_file", t.newPage()) }
func (t *task) cancelWrite() { t.callUntil(t.soon(), "write_file", t.newPage()) }

// edit adds the token to a journal, where the audit counts it.
func (t *task) edit() {
	r := t.call("edit_file", testkit.Input{
		"file_path": journalName(t.dice.IntN(journalCount)), "old_string": journalEnd, "new_string": t.token + "\n" + journalEnd,
	})
	if r.ok() {
		t.claims.add(&t.claims.done, t.token)
	}
}

// patch changes and moves a draft, and adds a receipt for it: all or none.
func (t *task) patch() {
	if !t.call("write_file", testkit.Input{"file_path": t.draft(), "content": "due\n"}).ok() {
		return
	}
	const patch = `*** Begin Patch
*** Update File: drafts/%[1]s
*** Move to: bills/%[1]s
@@
-due
+paid
*** Add File: receipts/%[1]s
+paid
*** End Patch
`
	if t.call("apply_patch", testkit.Input{"patch": fmt.Sprintf(patch, t.token)}).ok() && t.scratch.Get(t.host.workspace.path("bills/"+t.token)) != "paid\n" {
		t.t.Errorf("the patch of %s was reported as applied, and was not", t.token)
	}
}

// checkPatches fails on a patch that was applied in part.
func (s *soak) checkPatches(w *workspace) {
	bills := testkit.ReadTree(s.t, w.path("bills"))
	s.tally.add(audited, "patches applied", len(bills)-1)
	half := bills.Differences(testkit.ReadTree(s.t, w.path("receipts")))
	for name := range testkit.ReadTree(s.t, w.path("drafts")) {
		if bills[name] != "" && name != "README" {
			half = append(half, name)
		}
	}
	if len(half) > 0 {
		s.t.Errorf("the patches of %q were applied in part", half)
	}
}

// expectBooks expects one item for each book, and none for the secret.
func (t *task) expectBooks(r result, field string) {
	items, _ := r.Fields[field].([]any)
	t.expect(r, len(items) == bookCount && !strings.Contains(fmt.Sprint(items), "secret"), "each book once")
}

func (t *task) list() {
	t.expectBooks(t.call("list_directory", testkit.Input{"path": "library"}), "entries")
}

func (t *task) search() {
	t.expectBooks(t.call("search", testkit.Input{"pattern": "needle", "path": "library"}), "matches")
}

func (t *task) find() {
	t.expectBooks(t.call("find_files", testkit.Input{"pattern": "*.txt", "path": "library"}), "files")
}

// collectEdits checks that no file is torn, and returns how often each edit was made.
func (s *soak) collectEdits(w *workspace) map[string]int {
	for i := range pageCount {
		if content := s.scratch.Get(w.path(pageName(i))); !isWhole(content) {
			s.t.Errorf("%s is torn: %d bytes, starting %.80q", pageName(i), len(content), content)
		}
	}
	edits := map[string]int{}
	for i := range journalCount {
		entries, whole := strings.CutSuffix(s.scratch.Get(w.path(journalName(i))), journalEnd)
		for line := range strings.Lines(entries) {
			token := tokenPattern.FindString(line)
			whole = whole && line == token+"\n"
			edits[token]++
		}
		if !whole {
			s.t.Errorf("%s is torn: %q", journalName(i), entries)
		}
	}
	return edits
}

// checkLitter fails on a socket or a hidden file anywhere on the scratch machine,
// and on anything in its temporary folder but the folders of that many sandboxes.
func (s *soak) checkLitter(sandboxes int) error {
	var litter []string
	err := filepath.WalkDir(s.scratch.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case os.IsNotExist(err):
		case err != nil:
			return err
		case path == s.goDir(), strings.HasPrefix(entry.Name(), "gopls-"): // a killed server leaves its own
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "errand-tmp-") && sandboxes > 0:
			sandboxes--
			return fs.SkipDir
		case entry.Type() == fs.ModeSocket, strings.HasPrefix(path, s.tempDir()+"/"), entry.Name()[0] == '.':
			litter = append(litter, path)
		}
		return nil
	})
	if len(litter) > 0 {
		return fmt.Errorf("files are left over:\n%s", strings.Join(litter, "\n"))
	}
	return err
}
