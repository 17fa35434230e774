package fileio

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/errand/errand/plugins/fileio/internal/lines"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

const (
	defaultLines = 2000
	maxImage     = 8 << 20
)

type readInput struct {
	FilePath   string `json:"file_path"`
	Offset     int64  `json:"offset,omitempty" minimum:"1" jsonschema:"First line, from 1"`
	Limit      int64  `json:"limit,omitempty" minimum:"1" jsonschema:"Number of lines"`
	ByteOffset int64  `json:"byte_offset,omitempty" minimum:"0" jsonschema:"A result's next_byte_offset, to go on within a long line"`
	Encoding   string `json:"encoding,omitempty" jsonschema:"Overrides detection, e.g. shift_jis"`

	target   target
	encoding *charset.Encoding
}

type readOutput struct {
	Content        string `json:"content"`
	Version        string `json:"version,omitempty"`
	Encoding       string `json:"encoding,omitempty"`
	Guessed        bool   `json:"encoding_guessed,omitempty"`
	BOM            bool   `json:"bom,omitempty"`
	NextOffset     *int64 `json:"next_offset"`
	NextByteOffset int64  `json:"next_byte_offset,omitempty"`
	MediaType      string `json:"media_type,omitempty"`
	Note           string `json:"note,omitempty"`

	image []byte
}

func readFile() sdk.AnyTool {
	return sdk.Tool[readInput, readOutput]{
		Name:  "read_file",
		Title: "Read a file",
		Description: "Read a text file, up to 2000 lines or 256 KiB a call (go on from next_offset), " +
			"or view a PNG, JPEG, GIF or WebP image. Relative paths start at the workspace.",
		Capability: capabilityRead,
		ReadOnly:   true,
		Idempotent: true,
		Plan:       planRead,
		Run:        runRead,
	}
}

func planRead(_ context.Context, call *sdk.Call, in *readInput) (_ sdk.Plan, err error) {
	if in.target, err = newFileTarget(call, in.FilePath); err != nil {
		return sdk.Plan{}, err
	}
	in.encoding, err = namedEncoding(in.Encoding)
	return sdk.Effects(sdk.Read(in.target.path)), err
}

func runRead(ctx context.Context, _ *sdk.Call, in *readInput) (readOutput, error) {
	path, err := in.target.judged()
	if err != nil {
		return readOutput{}, err
	}
	out, err := in.read(ctx, path)
	if err != nil {
		return out, in.explain(ctx, err)
	}
	return out, nil
}

func (in *readInput) read(ctx context.Context, path string) (readOutput, error) {
	file, info, err := folder.OpenFile(path)
	if err != nil {
		return readOutput{}, err
	}
	defer file.Close()

	// The version is taken before the page, so a change in between makes it stale,
	// and never vouches for text that the caller has not seen.
	digest := sha256.New()
	text, err := lines.Open(ctx, file, lines.Options{Encoding: in.encoding, Size: info.Size, ScanLimit: rewrite.MaxSize, Digest: digest})
	if image, ok := errors.AsType[*lines.ImageError](err); ok {
		return in.readImage(file, info.Size, image.MediaType)
	} else if err != nil {
		return readOutput{}, err
	}
	defer text.Close()
	page, err := text.Page(ctx, lines.Position{Line: cmp.Or(in.Offset, 1), Byte: in.ByteOffset}, cmp.Or(in.Limit, defaultLines))
	if err != nil {
		return readOutput{}, err
	}

	if in.ByteOffset > 0 || page.Next.Byte > 0 {
		page.Text = in.target.call.MaskPiece(page.Text)
	}
	out := readOutput{
		Content: page.Text, NextByteOffset: page.Next.Byte, Note: readNote(text, page),
		Encoding: text.Encoding.Name, Guessed: text.Encoding.Guessed, BOM: text.Encoding.BOM,
	}
	if text.Scanned {
		out.Version = formatVersion(digest.Sum(nil))
	}
	if page.Next.Line > 0 {
		out.NextOffset = &page.Next.Line
	}
	return out, nil
}

func (in *readInput) readImage(file io.ReaderAt, size int64, mediaType string) (readOutput, error) {
	if size > maxImage {
		return readOutput{}, sdk.Errorf(sdk.CodeTooLarge, "%s is an image of %d bytes, and the limit is %d MiB; read a smaller copy", in.target, size, maxImage>>20)
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, maxImage))
	note := fmt.Sprintf("The file is an image (%s, %d bytes), which comes with this result over MCP.", mediaType, len(data))
	return readOutput{Version: versionOf(data), MediaType: mediaType, Note: note, image: data}, err
}

func (in *readInput) explain(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, lines.ErrBinary):
		return binaryError(in.target)
	case errors.Is(err, lines.ErrBadByteOffset):
		return sdk.Errorf(sdk.CodeInvalidArgument, "byte_offset %d is not within line %d of %s; pass the next_offset and next_byte_offset of the last result, or leave it out",
			in.ByteOffset, cmp.Or(in.Offset, 1), in.target)
	}
	return in.target.explain(ctx, err)
}

func binaryError(t target) error {
	return sdk.Errorf(sdk.CodeInvalidArgument, "%s is a binary file: it has NUL or other control bytes. If it is text after all, name its `encoding`, such as utf-8 or utf-16le.", t)
}

// readNote says what a model could not tell from the text, and how to go on.
func readNote(text *lines.File, page lines.Page) string {
	note := guessNote(text.Encoding)
	if page.Replaced {
		note += " Bytes that are not valid " + text.Encoding.Name + " are shown as U+FFFD."
	}
	if text.CR {
		note += " Lines end with CR alone."
	}
	next := page.Next
	switch {
	case page.Beyond:
		note += fmt.Sprintf(" The offset is past the end: the file has %s.", count(page.Lines, "line"))
	case next.Byte > 0:
		note += fmt.Sprintf(" Line %d is cut; go on with offset %d and byte_offset %d.", next.Line, next.Line, next.Byte)
	case next.Line > 0:
		note += fmt.Sprintf(" More follows; go on with offset %d.", next.Line)
	}
	return strings.TrimSpace(note)
}

// Text puts the metadata on a first line, so that the content follows exactly as it is.
func (out readOutput) Text() string {
	facts := cmp.Or(out.Encoding, out.MediaType)
	if out.BOM {
		facts += " with BOM"
	}
	if out.Version != "" {
		facts += ", version " + out.Version
	}
	if out.Note != "" {
		facts += ". " + out.Note
	} else if out.Content == "" {
		facts += ". The file is empty."
	}
	return "[" + facts + "]\n" + out.Content
}

func (out readOutput) Images() []sdk.Image {
	if out.image == nil {
		return nil
	}
	return []sdk.Image{{MediaType: out.MediaType, Data: out.image}}
}

// count returns a number with its noun, such as "1 line" or "2 lines".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
