package fileio

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/errand/errand/plugins/fileio/internal/edit"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

type writeInput struct {
	FilePath        string `json:"file_path"`
	Content         string `json:"content"`
	ExpectedVersion string `json:"expected_version,omitempty" jsonschema:"Fail unless the file still has this version"`
	Encoding        string `json:"encoding,omitempty" jsonschema:"Write in this encoding, not the file's"`
	ExactNewlines   bool   `json:"exact_newlines,omitempty" jsonschema:"Write LF as LF even over a CRLF file"`
	Strategy        string `json:"strategy,omitempty" enum:"replace,in_place" jsonschema:"Only when an error offers it"`

	change change
}

type writeOutput struct {
	Version string `json:"version"`
	Created bool   `json:"created"`
	Note    string `json:"note,omitempty"`

	path string
}

// written is what a write makes of a file.
type written struct {
	before, after string
	data          []byte
	note          string
}

func writeFile() sdk.AnyTool {
	return sdk.Tool[writeInput, writeOutput]{
		Name:  "write_file",
		Title: "Write a file",
		Description: "Create a file, with its parent directories, or replace its whole content atomically. " +
			"Keeps its encoding, line endings and permissions. To change a part, use edit_file.",
		Capability: capabilityWrite,
		Idempotent: true,
		Plan:       planWrite,
		Run:        runWrite,
	}
}

func planWrite(_ context.Context, call *sdk.Call, in *writeInput) (plan sdk.Plan, err error) {
	if len(in.Content) > maxContent {
		return plan, sdk.Errorf(sdk.CodeTooLarge, "the content is %d bytes, and the limit is %d MiB; write a part, and add the rest with edit_file", len(in.Content), maxContent>>20)
	}
	if in.change, err = newChange(call, in.FilePath, in.ExpectedVersion, in.Strategy, in.Encoding); err != nil {
		return plan, err
	}
	plan = sdk.Effects(sdk.Write(in.change.target.path))
	if in.ExpectedVersion != "" {
		// Comparing versions would confirm a guess at the content.
		plan.Effects = append(plan.Effects, sdk.Read(in.change.target.path))
	}
	if call.WantPreview {
		plan.Preview = in.preview()
	}
	return plan, nil
}

// preview is empty for a write that is bound to fail, whose input is then shown.
func (in *writeInput) preview() sdk.Preview {
	old, err := in.change.peek()
	if errors.Is(err, folder.ErrLink) { // a new file, in a folder that is named through a link
		old, err = rewrite.Old{}, nil
	}
	if err != nil {
		return sdk.Preview{}
	}
	w, err := in.compose(old)
	if err != nil {
		return sdk.Preview{}
	}
	verb := "create"
	if old.Exists {
		verb = "overwrite"
	}
	body, complete := in.change.diff(old.Exists, w.before, w.after, maxPreview)
	if old.Partial || !complete && len(w.before) > maxPreview/2 {
		// What is removed would crowd out what is written.
		body, _ = in.change.diff(true, "", w.after, maxPreview)
		verb = "overwrite all of the large file"
	} else if old.Exists && w.before == "" && len(old.Data) > 4 {
		verb = "overwrite the binary file"
	}
	return sdk.Preview{Title: in.change.title(verb), Body: body, Format: sdk.FormatDiff}
}

func runWrite(ctx context.Context, _ *sdk.Call, in *writeInput) (writeOutput, error) {
	out := writeOutput{path: in.change.target.String()}
	err := in.change.apply(ctx, func(old rewrite.Old) ([]byte, error) {
		if err := in.change.checkVersion(old); err != nil {
			return nil, err
		}
		w, err := in.compose(old)
		out.Version, out.Created, out.Note = versionOf(w.data), !old.Exists, w.note
		return w.data, err
	})
	return out, err
}

// compose puts the content into the form that the old file has.
func (in *writeInput) compose(old rewrite.Old) (w written, err error) {
	encoding := charset.UTF8()
	detector, isText := charset.NewDetector(old.Data)
	if isText && charset.ImageType(old.Data) == "" {
		detector.Add(old.Data)
		encoding = detector.Encoding(!old.Partial)
		w.before = encoding.Decode(old.Data)
	}
	if named := in.change.encoding; named != nil {
		if (encoding.Guessed || !isText) && named.Name != charset.UTF8().Name {
			w.before = named.Of(old.Data).Decode(old.Data) // the caller knows better than a guess
		}
		encoding = named.Of(old.Data)
		encoding.BOM = encoding.BOM || named.BOM
	} else if encoding.Name != charset.UTF8().Name {
		w.note = "The file's encoding, " + encoding.Name + ", was kept. " + guessNote(encoding)
	}

	w.after = in.Content
	if encoding.BOM {
		w.after = strings.TrimPrefix(w.after, "\uFEFF")
	}
	// Models write LF whatever they read. One that writes a CR has chosen its line ends.
	ends := edit.CountEndings(w.before)
	if end := ends.Usual(); end != "\n" && !ends.Mixed() && !in.ExactNewlines &&
		strings.Contains(w.after, "\n") && !strings.Contains(w.after, "\r") {
		w.after = strings.ReplaceAll(w.after, "\n", end)
		w.note = strings.TrimSpace(w.note) + fmt.Sprintf(" Lines end with %q, as they did; exact_newlines turns that off.", end)
	}
	w.note = strings.TrimSpace(w.note)
	w.data, err = encoding.Encode(w.after)
	return w, err
}

func (out writeOutput) Text() string {
	verb := "Wrote"
	if out.Created {
		verb = "Created"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s, version %s. %s", verb, out.path, out.Version, out.Note))
}
