package edit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

// placeholder keeps an edit from emptying the file, which would then not load.
const placeholder = "# errand's configuration. Nothing is set, so the defaults apply.\n"

// document is the text of a file being edited. Edits are splices at the
// offsets that the parser reports; hclwrite would reformat the whole file.
type document struct {
	path     string
	original []byte
	edited   bool

	encoding syntax.Encoding
	lineEnd  string
	// raw has the file's own line ends; text, to which all offsets refer, has LF.
	raw, text []byte
}

func newDocument(path string, src []byte) *document {
	d := &document{path: path, original: src, lineEnd: "\n"}
	raw, encoding, err := syntax.Decode(src)
	if err != nil {
		// Only Replace gets past this: parse reports it to every other change.
		return d
	}
	d.encoding, d.raw, d.text = encoding, raw, syntax.LF(raw)
	crlf := bytes.Count(raw, []byte("\r\n"))
	lf, cr := bytes.Count(raw, []byte("\n"))-crlf, bytes.Count(raw, []byte("\r"))-crlf
	switch {
	case crlf > lf && crlf >= cr:
		d.lineEnd = "\r\n"
	case cr > lf:
		d.lineEnd = "\r"
	}
	return d
}

// bytes returns the file as it is to be stored.
func (d *document) bytes() ([]byte, error) {
	if !d.edited {
		return d.original, nil
	}
	if len(bytes.TrimSpace(d.text)) == 0 {
		d.splice(0, len(d.text), placeholder)
	}
	return d.encoding.Encode(d.raw)
}

// parse returns the top-level body of the text as it stands. A splice makes it stale.
func (d *document) parse() (*hclsyntax.Body, error) {
	src := d.original
	if d.edited {
		src = d.text
	} else if err := config.RefuseEmpty(d.path, src); err != nil {
		return nil, err
	}
	file, diags := syntax.Parse(d.path, src)
	if diags.HasErrors() {
		return nil, &config.Error{Path: d.path, Source: file.Text, Diagnostics: diags}
	}
	return file.Body, nil
}

// splice replaces text[start:end].
func (d *document) splice(start, end int, with string) {
	d.raw = slices.Concat(d.raw[:d.rawOffset(start)], []byte(strings.ReplaceAll(with, "\n", d.lineEnd)), d.raw[d.rawOffset(end):])
	d.text = syntax.LF(d.raw)
	d.edited = true
}

func (d *document) rawOffset(offset int) int {
	raw := 0
	for range offset {
		if bytes.HasPrefix(d.raw[raw:], []byte("\r\n")) {
			raw++
		}
		raw++
	}
	return raw
}

// overwrite is a splice that leaves alone the lines that are the same at both ends, and so their line ends.
func (d *document) overwrite(start, end int, with string) {
	for start < end && with != "" && d.text[start] == with[0] {
		start, with = start+1, with[1:]
	}
	for start < end && with != "" && d.text[end-1] == with[len(with)-1] {
		end, with = end-1, with[:len(with)-1]
	}
	if start < end || with != "" {
		d.splice(start, end, with)
	}
}

// remove deletes text[start:end], and its line if nothing else is on it.
func (d *document) remove(start, end int) {
	for end < len(d.text) && (d.text[end] == ' ' || d.text[end] == '\t') {
		end++
	}
	if d.startsLine(start) && (end == len(d.text) || d.text[end] == '\n') {
		start, end = d.lineStart(start), min(end+1, len(d.text))
	}
	d.splice(start, end, "")
}

// gap is what must come between the text and a new block at its end.
func (d *document) gap() string {
	switch {
	case len(d.text) == 0, bytes.HasSuffix(d.text, []byte("\n\n")):
		return ""
	case bytes.HasSuffix(d.text, []byte("\n")):
		return "\n"
	}
	return "\n\n"
}

func (d *document) appendBlock(text string) {
	d.splice(len(d.text), len(d.text), d.gap()+text+"\n")
}

func (d *document) lineStart(offset int) int {
	return bytes.LastIndexByte(d.text[:offset], '\n') + 1
}

// indent returns the white space at the start of the line that holds offset.
func (d *document) indent(offset int) string {
	line := d.text[d.lineStart(offset):offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *document) startsLine(offset int) bool {
	return d.lineStart(offset)+len(d.indent(offset)) == offset
}

// tokens lexes text[start:end], which holds only what lies between values.
func (d *document) tokens(start, end int) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig(d.text[start:end], d.path, hcl.Pos{Byte: start, Line: 1, Column: 1})
	return tokens
}

// nextLine returns the start of the first line that begins in text[start:end+1] outside a comment, or -1.
func (d *document) nextLine(start, end int) int {
	for _, token := range d.tokens(start, end) {
		if bytes.HasSuffix(token.Bytes, []byte("\n")) {
			return token.Range.End.Byte
		}
	}
	return -1
}
