//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/testkit"
)

const plantCount = 4

func plantName(i int) string { return fmt.Sprintf("garden/%d/plant.txt", i) }

// digScript changes files where no plan shows it. Others dig in the same beds at
// the same time, so any of its steps may fail.
const digScript = `#!/bin/bash
bed=garden/$1
case $2 in
0) echo "$3" >>"$bed/plant.txt" ;;
1) chmod u+x,o-r "$bed/plant.txt" ;;
2) rm -r "$bed" ;;
3) mkdir -p "$bed/deep/er" && echo "$3" >"$bed/deep/er/seed" ;;
4) mv -T "$bed" "garden/$3" && mkdir "$bed" ;;
5) ln -sfn "$3" "$bed/link" ;;
esac
`

func (t *task) dig() {
	t.exec(fmt.Sprintf("./dig %d %d %s", t.dice.IntN(plantCount), t.dice.IntN(6), t.token))
}

// draft names a file that no other task touches.
func (t *task) draft() string { return "drafts/" + t.token }

// writeAndUndo writes a file, and has the agent or the operator undo that.
func (t *task) writeAndUndo() {
	written := t.call("write_file", testkit.Input{"file_path": t.draft(), "content": t.token})
	if written.Fields["changed_files"] == nil {
		return
	}
	id := written.Str("call_id")
	if t.dice.IntN(4) > 0 {
		if !t.call("undo_call", testkit.Input{"call_id": id}).ok() {
			return
		}
	} else if _, err := t.runOrKill(t.scratch.Command("undo", id)); err != nil {
		return
	}
	if _, err := os.Lstat(t.host.workspace.path(t.draft())); !os.IsNotExist(err) {
		t.t.Errorf("%s is still there after its call %s was undone (%v)", t.draft(), id, err)
	}
	t.tally.add(audited, "calls undone", 1)
}

// undoRound undoes all that the round did to a workspace, which must then be as
// it was furnished. Nobody else has changed anything, so no force is needed.
func (s *soak) undoRound(w *workspace) {
	s.tally.add(audited, "paths put back", len(w.furnished.Differences(testkit.ReadTree(s.t, w.dir))))
	since := s.round.began.Format(time.RFC3339Nano)
	said, err := s.operate("undo", "--workspace", w.dir, "--since", since, "--uncertain")
	s.must(err)
	// A failure may take an hour to come again, so this tells all that the history knows.
	for _, name := range w.furnished.Differences(testkit.ReadTree(s.t, w.dir)) {
		changes, err := s.operate("changes", "--workspace", w.dir, "--since", since)
		s.t.Logf("of %s, the undo said %q, and the history has %q (%v)", name, linesWith(said, name), linesWith(changes, name), err)
	}
	w.furnished.Expect(s.t, w.dir)
}

func linesWith(text []byte, part string) []string {
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !strings.Contains(line, part) })
}
