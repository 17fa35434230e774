package fileio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/errand/errand/plugins/fileio/internal/edit"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

// maxResultDiff is the size of the longest diff that a model is shown.
const maxResultDiff = 16 << 10

type editInput struct {
	FilePath string `json:"file_path"`
	// The strings are pointers so that a forgotten new_string deletes nothing.
	OldString       *string    `json:"old_string,omitempty"`
	NewString       *string    `json:"new_string,omitempty"`
	ReplaceAll      bool       `json:"replace_all,omitempty"`
	Edits           []editItem `json:"edits,omitempty" jsonschema:"Several edits instead, applied in order, all or none"`
	ExpectedVersion string     `json:"expected_version,omitempty" jsonschema:"Fail unless the file still has this version"`
	Encoding        string     `json:"encoding,omitempty" jsonschema:"Needed to change non-ASCII text in a file that is not Unicode"`
	Strategy        string     `json:"strategy,omitempty" enum:"replace,in_place" jsonschema:"Only when an error offers it"`

	change change
}

type editItem struct {
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

type editOutput struct {
	Version      string `json:"version"`
	Replacements int    `json:"replacements"`
	Diff         string `json:"diff"`
	Note         string `json:"note,omitempty"`

	path string
}

// edited is the outcome of the edits, before it is stored.
type edited struct {
	before, after string
	data          []byte
	encoding      charset.Encoding
	replacements  int
}

func editFile() sdk.AnyTool {
	return sdk.Tool[editInput, editOutput]{
		Name:  "edit_file",
		Title: "Edit a file",
		Description: "Replace exact text in a file; all other bytes stay. old_string must occur once, unless replace_all. " +
			"new_string is literal. \\n stands for the file's line ending.",
		Capability: capabilityWrite,
		Plan:       planEdit,
		Run:        runEdit,
	}
}

func planEdit(ctx context.Context, call *sdk.Call, in *editInput) (plan sdk.Plan, err error) {
	if err := in.gatherEdits(); err != nil {
		return plan, err
	}
	in.change, err = newChange(call, in.FilePath, in.ExpectedVersion, in.Strategy, in.Encoding)
	if err != nil {
		return plan, err
	}
	plan = sdk.Effects(sdk.Read(in.change.target.path), sdk.Write(in.change.target.path))
	if call.WantPreview {
		plan.Preview = in.preview(ctx)
	}
	return plan, nil
}

// gatherEdits checks the input, and leaves either of its forms in Edits.
func (in *editInput) gatherEdits() error {
	given := func(s *string) bool { return s != nil && *s != "" }
	switch {
	case len(in.Edits) > 0 && (given(in.OldString) || given(in.NewString) || in.ReplaceAll):
		return sdk.Errorf(sdk.CodeInvalidArgument, "give either edits, or old_string, new_string and replace_all, but not both")
	case len(in.Edits) > 0:
	case in.OldString == nil || in.NewString == nil:
		return sdk.Errorf(sdk.CodeInvalidArgument, `give old_string and new_string (which is "" to delete), or a list of them in edits`)
	default:
		in.Edits = []editItem{{OldString: *in.OldString, NewString: *in.NewString, ReplaceAll: in.ReplaceAll}}
	}
	oldSize, newSize := 0, 0
	for i, item := range in.Edits {
		if item.OldString == "" {
			return sdk.Errorf(sdk.CodeInvalidArgument, "%sold_string is empty; give the text to replace, or use write_file for a whole file", in.errorPrefix(i))
		}
		oldSize, newSize = oldSize+len(item.OldString), newSize+len(item.NewString)
	}
	if size := max(oldSize, newSize); size > maxContent {
		return sdk.Errorf(sdk.CodeTooLarge, "the edits hold %d bytes of text, and the limit is %d MiB; make them in several calls", size, maxContent>>20)
	}
	return nil
}

// errorPrefix names one of several edits in a message.
func (in *editInput) errorPrefix(i int) string {
	if len(in.Edits) == 1 {
		return ""
	}
	return fmt.Sprintf("edit %d of %d: ", i+1, len(in.Edits))
}

// preview has no body if there is no whole diff to show. The approver is then
// shown the input, which is the whole change.
func (in *editInput) preview(ctx context.Context) sdk.Preview {
	old, err := in.change.readForPreview()
	if err != nil {
		return sdk.Preview{}
	}
	preview := sdk.Preview{Title: in.change.title("edit", old)}
	e, err := in.compose(ctx, old)
	if err != nil {
		return preview
	}
	if body, complete := in.change.diff(true, e.before, e.after, maxPreview); complete {
		preview.Body, preview.Format = body, sdk.FormatDiff
	}
	return preview
}

func runEdit(ctx context.Context, call *sdk.Call, in *editInput) (editOutput, error) {
	var e edited
	if err := in.change.apply(ctx, func(old rewrite.Old) (_ []byte, err error) {
		e, err = in.compose(ctx, old)
		return e.data, err
	}); err != nil {
		return editOutput{}, err
	}
	out := editOutput{Version: versionOf(e.data), Replacements: e.replacements, Note: guessNote(e.encoding), path: in.change.target.String()}
	diff, complete := in.change.diff(true, e.before, e.after, min(maxResultDiff, page.Limit(call)/2))
	if !complete {
		// The last line says that the diff is cut, which may be within the line before.
		end := strings.LastIndexByte(strings.TrimSuffix(diff, "\n"), '\n')
		diff = call.MaskPiece(diff[:end]) + diff[end:]
	}
	out.Diff = diff
	return out, nil
}

func (in *editInput) compose(ctx context.Context, old rewrite.Old) (e edited, err error) {
	e.before, e.encoding, err = in.decode(old)
	if err != nil {
		return e, err
	}
	t := in.change.target
	tooLarge := sdk.Errorf(sdk.CodeTooLarge, "%s is unchanged: the edits would make it larger than %d MiB", t, rewrite.MaxSize>>20)
	edits := make([]edit.Edit, len(in.Edits))
	for i, item := range in.Edits {
		edits[i] = edit.Edit{Old: item.OldString, New: item.NewString, All: item.ReplaceAll}
	}
	// Text can be larger than its file, whose own size is checked below.
	limit := rewrite.MaxSize + max(0, len(e.before)-len(old.Data))
	e.after, e.replacements, err = edit.Apply(ctx, e.before, edits, limit, t.call.MaskPiece)
	if mismatch, ok := errors.AsType[*edit.MismatchError](err); ok {
		reason := strings.TrimSuffix(err.Error()+"\n"+guessNote(e.encoding), "\n")
		return e, sdk.Errorf(sdk.CodeConflict, "%s is unchanged: %s%s", t, in.errorPrefix(mismatch.Index), reason)
	}
	if errors.Is(err, edit.ErrTooLarge) {
		return e, tooLarge
	}
	if err != nil {
		return e, err
	}
	e.data, err = e.encoding.Encode(e.after)
	if isAmbiguous(e.encoding) && (err != nil || !changesOnlyASCII(old.Data, e.data)) {
		return e, ambiguousError(t)
	}
	if len(e.data) > rewrite.MaxSize {
		return e, tooLarge
	}
	return e, err
}

// decode returns the text of a file that may be edited.
func (in *editInput) decode(old rewrite.Old) (text string, encoding charset.Encoding, err error) {
	t := in.change.target
	switch {
	case !old.Exists:
		return "", encoding, fs.ErrNotExist
	case old.Partial:
		return "", encoding, sdk.Errorf(sdk.CodeTooLarge, "%s is larger than %d MiB, the limit for edit_file; change it with a command", t, rewrite.MaxSize>>20)
	}
	if err := in.change.checkVersion(old); err != nil {
		return "", encoding, err
	}
	encoding, isText := charset.Detect(old.Data)
	if named := in.change.encoding; named != nil {
		encoding = named.Of(old.Data)
		// Naming UTF-8 settles nothing for a file in another encoding: new text would mix the two.
		encoding.Guessed = encoding.Name == charset.UTF8().Name && !encoding.BOM && !charset.MostlyUTF8(old.Data)
	} else if !isText || charset.ImageType(old.Data) != "" {
		return "", encoding, binaryError(t)
	}
	text = encoding.Decode(old.Data)
	return text, encoding, checkRoundTrip(t, encoding, text, old.Data)
}

func (out editOutput) Text() string {
	head := fmt.Sprintf("Made %s in %s, version %s. %s", count(out.Replacements, "replacement"), out.path, out.Version, out.Note)
	return strings.TrimSpace(head) + "\n" + out.Diff
}
