package fileio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/fileio/internal/edit"
	"github.com/errand/errand/plugins/fileio/internal/patch"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

// patchStep is what one file's part of a patch has done.
type patchStep struct {
	patchedFile
	from, to      *patchTarget // nil for a file that is added, or deleted
	before, after fileState
}

// apply makes one file's change in memory.
func (tree *patchTree) apply(ctx context.Context, file patch.File) (patchStep, error) {
	source, dest := tree.byName[file.Old], tree.byName[file.New]
	step := patchStep{from: tree.targets[file.Old], to: tree.targets[file.New]}
	// diff writes a new file as a hunk at line 0 of one that it names all the same.
	if source == dest && !source.now.exists && len(file.Hunks) == 1 && file.Hunks[0].Before == 0 &&
		!slices.ContainsFunc(file.Hunks[0].Lines, func(line patch.Line) bool { return line.Op != '+' }) {
		source, step.from = nil, nil
	}
	if source != nil {
		step.before = source.now
		if file.Copy {
			step.before = source.original() // as in git, whatever else the patch does to it
		}
	}
	if dest != nil && dest != source && dest.now.exists {
		return step, sdk.Errorf(sdk.CodeConflict, "No file was changed: %s exists already. Change it with hunks, or delete it earlier in the patch.", step.to)
	}
	if err := step.compose(ctx, file); err != nil {
		return step, noFileChanged(err)
	}
	if source != nil && !file.Copy {
		source.now = fileState{}
		source.moved = source.moved || dest != nil && dest != source
	}
	if dest != nil {
		dest.now = step.after
	}
	step.patchedFile = step.describe(file.Copy)
	return step, nil
}

// compose works out the state after the step from the one before.
func (s *patchStep) compose(ctx context.Context, file patch.File) (err error) {
	t := s.from
	switch {
	case t == nil:
		t = s.to
	case !s.before.exists:
		return t.explain(ctx, fs.ErrNotExist)
	case s.to == nil && (len(file.Hunks) == 0 || s.before.isLink):
		return nil
	case s.before.isLink:
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s is a symbolic link; move it with a command", t)
	case s.before.partial:
		return sdk.Errorf(sdk.CodeTooLarge, "%s is larger than %d MiB; change it with a command", t, rewrite.MaxSize>>20)
	}
	s.after = fileState{exists: true, data: s.before.data, mode: s.before.mode}
	if file.Executable != nil {
		s.after.mode = withExecutable(s.before.mode, *file.Executable)
	}
	if len(file.Hunks) == 0 {
		return nil
	}
	s.after.data, err = applyHunks(ctx, t.target, s.before.data, file.Hunks)
	if err != nil {
		return err
	}
	if s.to != nil {
		return nil
	}
	if textOf(s.after.data) != "" {
		return sdk.Errorf(sdk.CodeConflict, "%s has more lines than the patch deletes with it; read it again", t)
	}
	s.after = fileState{}
	return nil
}

// withExecutable lets those who may read a file run it, or lets nobody.
func withExecutable(mode *fs.FileMode, executable bool) *fs.FileMode {
	switch {
	case mode == nil && executable:
		return new(fs.FileMode(0o755))
	case mode == nil:
		return nil
	case executable:
		return new(*mode | *mode&0o444>>2)
	}
	return new(*mode &^ 0o111)
}

// applyHunks returns the patched bytes of a file, in its own encoding.
func applyHunks(ctx context.Context, t target, data []byte, hunks []patch.Hunk) ([]byte, error) {
	encoding, isText := charset.Detect(data)
	if !isText || charset.ImageType(data) != "" {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%s is a binary file, which a patch can only move or delete", t)
	}
	if patch.QuotesBOM(hunks) {
		encoding.BOM = false // the mark is then a character of the first line
	}
	before := encoding.Decode(data)
	after, err := patch.Apply(ctx, before, hunks)
	if mismatch, ok := errors.AsType[*patch.MismatchError](err); ok {
		reason := mismatch.Error()
		if mismatch.Absent != "" {
			reason += edit.Nearest(edit.CountEndings(before).Flatten(before), mismatch.Absent, "the hunk", t.call.MaskPiece)
		}
		if isAmbiguous(encoding) {
			reason += "\nThe file's encoding is not known; edit_file takes an `encoding`."
		}
		return nil, sdk.Errorf(sdk.CodeConflict, "hunk %d of %s %s", mismatch.Index+1, t, reason)
	}
	if err != nil {
		return nil, err
	}
	patched, err := encoding.Encode(after)
	if isAmbiguous(encoding) && after != "" && (err != nil || !changesOnlyASCII(data, patched)) {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the encoding of %s is not known, and the patch changes text beyond ASCII. Use edit_file, and name the real `encoding`.", t)
	}
	return patched, err
}

func textOf(data []byte) string {
	encoding, isText := charset.Detect(data)
	if !isText {
		return fmt.Sprintf("(%d bytes of binary data)\n", len(data))
	}
	return encoding.Decode(data)
}

func (s patchStep) describe(copied bool) patchedFile {
	shown := func(t *patchTarget) string { return t.call.Rel(t.path) }
	switch {
	case s.from == nil:
		return patchedFile{Path: shown(s.to), Change: "added"}
	case s.to == nil:
		return patchedFile{Path: shown(s.from), Change: "deleted"}
	case s.from == s.to:
		return patchedFile{Path: shown(s.to), Change: "modified"}
	case copied:
		return patchedFile{Path: shown(s.to), Change: "copied", From: shown(s.from)}
	}
	return patchedFile{Path: shown(s.to), Change: "moved", From: shown(s.from)}
}

// diff shows the step to an approver. Its first line tells what hunks cannot.
func (s patchStep) diff(limit int) (text string, complete bool) {
	heading := patchOutput{Files: []patchedFile{s.patchedFile}}.Text()
	if s.after.mode != nil && (s.before.mode == nil || *s.before.mode != *s.after.mode) {
		heading += fmt.Sprintf(", with mode %#o", s.after.mode.Perm())
	}
	if limit < len(heading)+1 || s.before.partial {
		return "", false
	}
	t := s.to
	if t == nil {
		t = s.from
	}
	// Added text is shown as it is, even if it would be read back as binary.
	after := textOf(s.after.data)
	if _, isText := charset.Detect(s.after.data); !isText && !slices.Equal(s.before.data, s.after.data) {
		after = string(s.after.data)
	}
	text, complete = change{target: t.target}.diff(s.from != nil, textOf(s.before.data), after, limit-len(heading)-1)
	return strings.Join([]string{heading, text}, "\n"), complete
}
