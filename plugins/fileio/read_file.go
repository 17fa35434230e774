package fileio

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/errand/errand/plugins/fileio/internal/lines"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

const (
	defaultLines = 2000
	// minPageBytes of text are returned however little room there is, so that the caller gets ahead.
	minPageBytes = 64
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

// readOutput has Content last, so that a client that cuts it keeps the way to go on.
type readOutput struct {
	NextOffset     *int64 `json:"next_offset"`
	NextByteOffset int64  `json:"next_byte_offset,omitempty"`
	Note           string `json:"note,omitempty"`
	Version        string `json:"version,omitempty"`
	Encoding       string `json:"encoding,omitempty"`
	Guessed        bool   `json:"encoding_guessed,omitempty"`
	BOM            bool   `json:"bom,omitempty"`
	MediaType      string `json:"media_type,omitempty"`
	Content        string `json:"content"`

	firstLine int64
	cr        bool // lines end with a carriage return alone
	image     []byte
}

func readFile() sdk.AnyTool {
	return sdk.Tool[readInput, readOutput]{
		Name:  "read_file",
		Title: "Read a file",
		Description: "Read a text file, up to 2000 lines or 64 KiB a call (go on from next_offset), " +
			"or view a PNG, JPEG, GIF or WebP image. Relative paths start at the workspace.",
		Capability: capabilityRead,
		ReadOnly:   true,
		Idempotent: true,
		Plan:       planRead,
		Run:        runRead,
	}
}

func planRead(_ context.Context, call *sdk.Call, in *readInput) (_ sdk.Plan, err error) {
	in.target, err = newFileTarget(call, in.FilePath)
	if err != nil {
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

	if isPDF(file) {
		return readOutput{}, sdk.Errorf(sdk.CodeInvalidArgument, "%s is a PDF, which read_file cannot show; get its text with a command such as `pdftotext FILE -`", in.target)
	}

	// The version is taken before the page, so a change in between makes it stale,
	// and never vouches for text that the caller has not seen.
	digest := sha256.New()
	text, err := lines.Open(ctx, file, lines.Options{Encoding: in.encoding, Size: info.Size, ScanLimit: rewrite.MaxSize, Digest: digest})
	if errors.Is(err, lines.ErrImage) {
		return in.readImage(file, info.Size)
	}
	if err != nil {
		return readOutput{}, err
	}
	defer text.Close()
	version := ""
	if text.Scanned {
		version = formatVersion(digest.Sum(nil))
	}

	// Escapes and line numbers add to the text, by a factor that is known only afterward.
	const maxGrowth = 12 // of an empty line with a long number
	limit := page.Limit(in.target.call)
	for maxBytes := limit; ; {
		out, err := in.readPage(ctx, text, max(maxBytes, minPageBytes))
		out.Version = version
		if err != nil || len(out.Content) < limit/maxGrowth {
			return out, err
		}
		size := page.Size(in.target.call, out)
		if size <= limit || maxBytes <= minPageBytes {
			return out, err
		}
		maxBytes = min(maxBytes, len(out.Content)) * limit / size * 63 / 64
	}
}

func (in *readInput) readPage(ctx context.Context, text *lines.File, maxBytes int) (readOutput, error) {
	from := lines.Position{Line: cmp.Or(in.Offset, 1), Byte: in.ByteOffset}
	read, err := text.Page(ctx, from, cmp.Or(in.Limit, defaultLines), maxBytes)
	if err != nil {
		return readOutput{}, err
	}
	// Masking changes the size of the text, so it cannot be left to the host.
	mask := in.target.call.Mask
	if from.Byte > 0 || read.Next.Byte > 0 {
		mask = in.target.call.MaskPiece
	}
	out := readOutput{
		Content: mask(read.Text), NextByteOffset: read.Next.Byte, Note: readNote(text, read),
		Encoding: text.Encoding.Name, Guessed: text.Encoding.Guessed, BOM: text.Encoding.BOM,
		firstLine: from.Line, cr: text.CR,
	}
	if read.Next.Line > 0 {
		out.NextOffset = &read.Next.Line
	}
	return out, nil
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
func readNote(text *lines.File, read lines.Page) string {
	note := guessNote(text.Encoding)
	if read.Replaced {
		note += " Bytes that are not valid " + text.Encoding.Name + " are shown as U+FFFD."
	}
	if text.CR {
		note += " Lines end with CR alone."
	}
	next := read.Next
	switch {
	case read.Beyond:
		note += fmt.Sprintf(" The offset is past the end: the file has %s.", count(read.Lines, "line"))
	case next.Byte > 0:
		note += fmt.Sprintf(" Line %d is cut; go on with offset %d and byte_offset %d.", next.Line, next.Line, next.Byte)
	case next.Line > 0:
		note += fmt.Sprintf(" More follows; go on with offset %d.", next.Line)
	}
	return strings.TrimSpace(note)
}

// Text puts the metadata on a first line, and a number and a tab before each line of the file.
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
	content := out.Content
	if out.cr {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	text := make([]byte, 0, len(facts)+len(content)*9/8) // with room for the numbers
	text = append(text, "["+facts+"]\n"...)
	number := out.firstLine
	for line := range strings.Lines(content) {
		text = strconv.AppendInt(text, number, 10)
		text = append(append(text, '\t'), line...)
		number++
	}
	return string(text)
}

// count returns a number with its noun, such as "1 line" or "2 lines".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
