package fileio

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/errand/errand/plugins/fileio/internal/edit"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

type writeInput struct {
	FilePath        string `json:"file_path"`
	Content         string `json:"content"`
	ExpectedVersion string `json:"expected_version,omitempty" jsonschema:"Fail unless the file still has this version"`
	Encoding        string `json:"encoding,omitempty" jsonschema:"Write in this encoding; needed if the file is not Unicode"`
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

// written is the outcome of a write, before it is stored.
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
	in.change, err = newChange(call, in.FilePath, in.ExpectedVersion, in.Strategy, in.Encoding)
	if err != nil {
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

// preview has no body for a write that is bound to fail, whose input is then shown.
func (in *writeInput) preview() sdk.Preview {
	old, err := in.change.readForPreview()
	if err != nil {
		return sdk.Preview{}
	}
	w, err := in.compose(old)
	if err != nil {
		return sdk.Preview{Title: in.change.title("write", old)}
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
	return sdk.Preview{Title: in.change.title(verb, old), Body: body, Format: sdk.FormatDiff}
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

// compose gives the content the old file's encoding and line ends. It refuses
// content that would lose the file's bytes or convert it without being asked.
func (in *writeInput) compose(old rewrite.Old) (w written, err error) {
	t, named := in.change.target, in.change.encoding
	encoding := charset.UTF8()
	detector, isText := charset.NewDetector(old.Data)
	isText = isText && charset.ImageType(old.Data) == ""
	if isText {
		detector.Add(old.Data)
		encoding = detector.Encoding(!old.Partial)
		w.before = encoding.Decode(old.Data)
	}
	unknown := !isText || isAmbiguous(encoding)
	if (unknown || !utf8.ValidString(w.before)) && strings.ContainsRune(in.Content, utf8.RuneError) {
		return w, sdk.Errorf(sdk.CodeInvalidArgument, "%s is unchanged: the content has U+FFFD, which would replace bytes that could not be decoded. "+
			"Read the file with its real `encoding` and name that here too, or use edit_file, which keeps those bytes.", t)
	}
	// ASCII is the same in all the encodings that the file might have.
	dependsOnEncoding := unknown && len(nonASCII([]byte(in.Content))) > 0
	if named != nil {
		encoding = named.Of(old.Data)
		// Text that does not decode cleanly is in another encoding, and is being converted.
		text := encoding.Decode(old.Data)
		if dependsOnEncoding && !strings.ContainsRune(text, utf8.RuneError) {
			w.before = text
			if err := checkRoundTrip(t, encoding, text, old.Data); err != nil {
				return w, err
			}
		}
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
	end := ends.Usual()
	onlyLF := strings.Contains(w.after, "\n") && !strings.Contains(w.after, "\r")
	if onlyLF && end != "\n" && !ends.Mixed() && !in.ExactNewlines {
		w.after = strings.ReplaceAll(w.after, "\n", end)
		w.note = strings.TrimSpace(w.note) + fmt.Sprintf(" Lines end with %q, as they did; exact_newlines turns that off.", end)
	}
	w.note = strings.TrimSpace(w.note)
	w.data, err = encoding.Encode(w.after)
	if named == nil && dependsOnEncoding && (err != nil || !changesOnlyASCII(old.Data, w.data)) {
		return w, ambiguousError(t)
	}
	return w, err
}

func (out writeOutput) Text() string {
	verb := "Wrote"
	if out.Created {
		verb = "Created"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s, version %s. %s", verb, out.path, out.Version, out.Note))
}
