package fileio

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/fileio/internal/patch"
	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

type patchInput struct {
	Patch string `json:"patch"`

	files []patch.File
	// targets has an entry for each name in files.
	targets map[string]*patchTarget
	// previewed is the fingerprint of the files that the plan's preview was made
	// from, or "" if no preview was wanted.
	previewed string
}

// patchTarget is a path that a patch names, and what the patch does to it.
type patchTarget struct {
	target
	reads, writes bool
	// noFollow is for a name that is added or removed, where a link is not followed.
	noFollow bool
}

// resolved returns where the path leads, for use before the host has judged it.
func (t *patchTarget) resolved() (string, error) {
	resolved, err := fspath.Resolve(t.path, t.noFollow)
	return resolved.Target, err
}

type patchOutput struct {
	Files []patchedFile `json:"files"`
}

type patchedFile struct {
	Path string `json:"path"`
	// Change is added, modified, deleted, moved or copied.
	Change string `json:"change"`
	From   string `json:"from,omitempty"`
}

func applyPatch() sdk.AnyTool {
	return sdk.Tool[patchInput, patchOutput]{
		Name:        "apply_patch",
		Title:       "Apply a patch",
		Description: "Add, change, move and delete files, all or none. Takes a unified or git diff, or the *** Begin Patch form.",
		Capability:  capabilityWrite,
		Plan:        planPatch,
		Run:         runPatch,
	}
}

func planPatch(ctx context.Context, call *sdk.Call, in *patchInput) (plan sdk.Plan, err error) {
	if len(in.Patch) > maxContent {
		return plan, sdk.Errorf(sdk.CodeTooLarge, "the patch is %d bytes, and the limit is %d MiB; apply it in parts", len(in.Patch), maxContent>>20)
	}
	in.files, err = patch.Parse(in.Patch)
	if err != nil {
		return plan, sdk.Errorf(sdk.CodeInvalidArgument, "the patch is not valid: %v", err)
	}
	targets, err := in.gatherTargets(call)
	if err != nil {
		return plan, err
	}
	for _, t := range targets {
		if t.reads {
			plan.Effects = append(plan.Effects, sdk.Effect{Kind: sdk.KindRead, Path: t.path, NoFollow: t.noFollow})
		}
		if t.writes {
			plan.Effects = append(plan.Effects, sdk.Effect{Kind: sdk.KindWrite, Path: t.path, NoFollow: t.noFollow})
		}
	}
	if call.WantPreview {
		plan.Preview = in.preview(ctx)
	}
	return plan, nil
}

// gatherTargets fills in targets, and returns each path once, in the patch's order.
func (in *patchInput) gatherTargets(call *sdk.Call) ([]*patchTarget, error) {
	var ordered []*patchTarget
	byPath := map[string]*patchTarget{}
	in.targets = map[string]*patchTarget{}
	for _, file := range in.files {
		for _, name := range []string{file.Old, file.New} {
			if name == "" {
				continue
			}
			named, err := newFileTarget(call, name)
			if err != nil {
				return nil, err
			}
			t := byPath[named.path]
			if t == nil {
				t = &patchTarget{target: named}
				byPath[named.path], ordered = t, append(ordered, t)
			}
			in.targets[name] = t
			t.reads = t.reads || name == file.Old && (file.New != "" || len(file.Hunks) > 0)
			t.writes = t.writes || name == file.New || !file.Copy
			t.noFollow = t.noFollow || file.Old != file.New
		}
	}
	return ordered, nil
}

// preview has no body if there is no whole diff to show. The approver is then
// shown the patch itself. No path has been judged yet, so no failure is reported.
func (in *patchInput) preview(ctx context.Context) sdk.Preview {
	tree := newPatchTree(in.targets, (*patchTarget).resolved)
	in.previewed = "unreadable"
	if err := tree.load(ctx, in.files); err != nil {
		return sdk.Preview{}
	}
	in.previewed = tree.fingerprint()
	preview := sdk.Preview{Title: fmt.Sprintf("patch %s (version %.16s)", count(len(in.files), "file"), in.previewed)}
	var body strings.Builder
	for _, file := range in.files {
		step, err := tree.apply(ctx, file)
		if err != nil {
			return preview
		}
		text, complete := step.diff(maxPreview - body.Len())
		if !complete {
			return preview
		}
		body.WriteString(text)
	}
	preview.Body, preview.Format = body.String(), sdk.FormatDiff
	return preview
}

func runPatch(ctx context.Context, call *sdk.Call, in *patchInput) (patchOutput, error) {
	return in.apply(ctx, call, newPatchTree(in.targets, (*patchTarget).judged))
}

// apply makes the whole patch in memory, and then on the disk.
func (in *patchInput) apply(ctx context.Context, call *sdk.Call, tree *patchTree) (out patchOutput, err error) {
	if err := tree.load(ctx, in.files); err != nil {
		return out, err
	}
	if in.previewed != "" && in.previewed != tree.fingerprint() {
		return out, sdk.Errorf(sdk.CodeConflict, "A file of the patch has changed since this call was approved. Nothing was written; read the files again, and base the patch on that.")
	}
	for _, file := range in.files {
		step, err := tree.apply(ctx, file)
		if err != nil {
			return out, err
		}
		out.Files = append(out.Files, step.patchedFile)
	}
	if err := tree.checkMoves(ctx, call); err != nil {
		return out, err
	}
	err = changeset.Set{Steps: tree.steps(), LockDir: lockDir(call.Config)}.Apply(ctx)
	if err == nil || errors.Is(err, rewrite.ErrDamaged) {
		return out, err
	}
	failure, ok := errors.AsType[*changeset.Error](err)
	if !ok {
		return out, sdk.Errorf(sdk.CodeUnavailable, "No file was changed: %v", err)
	}
	t := target{call: call, path: failure.Path}
	if loss, ok := errors.AsType[*rewrite.LossError](err); ok {
		return out, sdk.Errorf(sdk.CodeConflict, "No file was changed: %s cannot be replaced, because %s. Change it with edit_file, which offers a strategy.", t, loss.Reason)
	}
	return out, noFileChanged(change{target: t}.explain(ctx, failure.Err))
}

// checkMoves refuses to move a file that is being written. A move is a copy and a
// removal, so the writer would go on in a file with no name.
func (tree *patchTree) checkMoves(ctx context.Context, call *sdk.Call) error {
	for _, f := range tree.files {
		if !f.moved || !f.seen.Exists {
			continue
		}
		t := target{call: call, path: f.path}
		err := rewrite.RequireNoWriter(f.path)
		if loss, ok := errors.AsType[*rewrite.LossError](err); ok {
			return sdk.Errorf(sdk.CodeConflict, "No file was changed: %s cannot be moved, because %s. Stop that program, or move the file with a command.", t, loss.Reason)
		}
		if err != nil {
			return noFileChanged(t.explain(ctx, err))
		}
	}
	return nil
}

// noFileChanged extends an error about one file to the whole patch.
func noFileChanged(err error) error {
	cause := sdk.AsError(err)
	return sdk.Errorf(cause.Code, "No file was changed: %s", cause.Message)
}

func (out patchOutput) Text() string {
	lines := make([]string, len(out.Files))
	for i, file := range out.Files {
		lines[i] = file.Change + " " + sdk.Word{Text: file.Path}.String()
		if file.From != "" {
			lines[i] += " from " + sdk.Word{Text: file.From}.String()
		}
	}
	return strings.Join(lines, "\n")
}
