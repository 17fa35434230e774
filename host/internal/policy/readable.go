package policy

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// Readable says which of the absolute paths may be read during the run of the
// call that got v, which was allowed or approved.
//
// Approving a folder makes readable the files in it that no rule covers. A file
// that a rule asks about becomes readable only by approving that file.
func (j *Judge) Readable(v Verdict, paths []string) []bool {
	var approved []string
	for _, judged := range v.Effects {
		if judged.Effect.Kind == sdk.KindRead && judged.Resolved != "" && (judged.Decision == Ask || judged.Basis == BasisRemembered) {
			approved = append(approved, judged.Resolved)
		}
	}
	ev := evaluation{Judge: j}
	restricting := j.reads.restrictions()
	folders := map[string]file{}
	readable := make([]bool, len(paths))
	for i, path := range paths {
		f, err := j.resolveIn(folders, path)
		if err != nil && !errors.Is(err, fspath.ErrLoop) {
			continue
		}
		judgment, _ := ev.file(sdk.Read(path), f, restricting)
		if err != nil || f.Dir && len(f.Hops) > 0 && judgment.Basis == BasisOutside {
			// Such a link has no content, so a listing may show it. Whatever lies
			// behind it is asked about under its own path.
			f, err = j.resolve(path, true)
			if err != nil {
				continue
			}
			judgment, _ = ev.file(sdk.Read(path), f, restricting)
		}
		switch {
		case judgment.Decision != Ask:
			readable[i] = judgment.Decision == Allow
		case judgment.Basis == BasisOutside:
			readable[i] = slices.ContainsFunc(approved, func(dir string) bool { return fspath.Within(f.Target, dir) })
		default:
			readable[i] = slices.Contains(approved, f.Target)
		}
	}
	return readable
}

// resolveIn resolves each folder of a batch only once.
func (j *Judge) resolveIn(folders map[string]file, path string) (file, error) {
	dir, name := filepath.Split(path)
	if name == "" || name == "." || name == ".." || !fspath.Ordinary(path) {
		return j.resolve(path, false)
	}
	folder, ok := folders[dir]
	if !ok {
		var err error
		folder, err = j.resolve(dir, false)
		if err != nil {
			return file{}, err
		}
		folders[dir] = folder
	}
	return folder.child(name), nil
}
