package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/sdk"
)

const (
	// maxSymbol is the longest symbol or new name, in bytes.
	maxSymbol = 1 << 10
	// maxTries is how many of a symbol's occurrences the server is asked about.
	maxTries = 20
)

func checkName(field, text string) error {
	switch {
	case len(text) > maxSymbol:
		return sdk.Errorf(sdk.CodeTooLarge, "%s has %d bytes, and the limit is 1 KiB; give one name", field, len(text))
	case strings.TrimSpace(text) == "" || strings.ContainsAny(text, "\r\n"):
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s must be a name as it stands in the code, on one line", field)
	}
	return nil
}

// locate returns the place that a caller means by a symbol and a line, which
// starts at one. With no line, it is the file's declaration of the symbol, or else a use.
func (q *query) locate(ctx context.Context, file *source.File, line int, symbol string) (client.Place, error) {
	anywhere := file.Find(symbol, 0, len(file.Text))
	var offsets []int
	if line > 0 {
		start, end := file.LineBounds(line - 1)
		offsets = file.Find(symbol, start, end)
	} else {
		declared, err := q.declarations(ctx, file, symbol)
		if err != nil {
			return client.Place{}, err
		}
		offsets = declared
		if len(declared) == 0 {
			offsets = anywhere
		}
	}
	switch {
	case len(offsets) > 0:
		return q.choose(ctx, file, symbol, offsets)
	case len(anywhere) == 0:
		return client.Place{}, sdk.Errorf(sdk.CodeNotFound, "%s does not contain %q as a whole name", q.call.Rel(file.Path), symbol)
	}
	return client.Place{}, sdk.Errorf(sdk.CodeNotFound, "%q is not on line %d of %s, which is %q. It is on %s",
		symbol, line, q.call.Rel(file.Path), excerpt(q.call, file.Line(line-1)), listLines(file, anywhere))
}

// declarations returns the offsets at which a file declares a symbol.
func (q *query) declarations(ctx context.Context, file *source.File, symbol string) ([]int, error) {
	symbols, err := q.client.DocumentSymbols(ctx, file.Path)
	var offsets []int
	for _, declared := range symbols {
		if isNamed(declared, symbol) {
			offsets = append(offsets, q.nameOffset(file, declared))
		}
	}
	return offsets, ignoreRefusal(err)
}

// isNamed reports whether a declaration has the name, which may be qualified as
// in Server.Close. Servers qualify some names too.
func isNamed(declared client.Symbol, symbol string) bool {
	declaredName, declaredAt := source.LastName(declared.Name)
	name, at := source.LastName(symbol)
	declaredOwner, _ := source.LastName(declared.Name[:declaredAt])
	owner, _ := source.LastName(symbol[:at])
	return declaredName == name && (owner == "" || declaredOwner == "" || owner == declaredOwner)
}

// nameOffset returns where the name of a declaration stands in its file.
func (q *query) nameOffset(file *source.File, declared client.Symbol) int {
	start := file.Offset(declared.Location.Range.Start, q.client.Encoding)
	end := file.Offset(declared.Location.Range.End, q.client.Encoding)
	name, _ := source.LastName(declared.Name)
	if found := file.Find(name, start, end); len(found) > 0 {
		return found[0]
	}
	return start
}

// choose returns the first occurrence that the server knows, provided that the
// others mean the same. Those in comments and strings mean nothing.
func (q *query) choose(ctx context.Context, file *source.File, symbol string, offsets []int) (client.Place, error) {
	if len(offsets) == 1 {
		return client.Place{File: file, Offset: offsets[0]}, nil
	}
	var meanings [][]client.Location
	var distinct []int
	for _, offset := range offsets[:min(len(offsets), maxTries)] {
		definitions, err := q.client.Definition(ctx, client.Place{File: file, Offset: offset})
		if ignoreRefusal(err) != nil {
			return client.Place{}, err
		}
		known := slices.ContainsFunc(meanings, func(other []client.Location) bool { return slices.Equal(other, definitions) })
		if len(definitions) > 0 && !known {
			meanings = append(meanings, definitions)
			distinct = append(distinct, offset)
		}
	}
	if len(distinct) > 1 {
		return client.Place{}, sdk.Errorf(sdk.CodeInvalidArgument,
			`%q means %d different things on %s of %s. Give the line, and start symbol with the text just before the one you mean, as in "x.%s" or "(%[5]s"`,
			symbol, len(distinct), listLines(file, distinct), q.call.Rel(file.Path), symbol)
	}
	return client.Place{File: file, Offset: append(distinct, offsets[0])[0]}, nil
}

func ignoreRefusal(err error) error {
	if _, refused := errors.AsType[*client.Refusal](err); refused {
		return nil
	}
	return err
}

// listLines names the lines of the first few offsets, as in "lines 3, 7".
func listLines(file *source.File, offsets []int) string {
	var lines []string
	for _, offset := range offsets[:min(len(offsets), maxTries)] {
		lines = append(lines, fmt.Sprint(file.Position(offset, source.UTF8).Line+1))
	}
	lines = slices.Compact(lines)
	if len(lines) == 1 {
		return "line " + lines[0]
	}
	return "lines " + strings.Join(lines, ", ")
}

// excerpt returns a line of code as results show it.
func excerpt(call *sdk.Call, line string) string {
	const maxBytes = 200
	return plaintext.Clip(call.Mask(strings.TrimSpace(line)), maxBytes)
}
