package fileio

import (
	"bytes"
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"

	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

// editBytes edits a file's bytes as a call would, without a disk.
func editBytes(t testing.TB, file []byte, in editInput) ([]byte, error) {
	in.FilePath = "f"
	if _, err := planEdit(t.Context(), &sdk.Call{}, &in); err != nil {
		return nil, err
	}
	e, err := in.compose(t.Context(), rewrite.Old{Exists: true, Data: file})
	return e.data, err
}

// The files are put together with the encoders of x/text, not with the plugin's own.
func TestAnEditChangesOnlyTheMatchedBytes(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "3", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	type form struct {
		name, mark string
		e          encoding.Encoding
		letters    []string
		strays     []string
	}
	western := []string{"a", "b", " ", "é", "€", "\n", "\r\n"}
	all := append([]string{"\u0a0a", "\u0d00", "😀", "\uFFFD", "\uFEFF"}, western...)
	forms := []form{
		{"utf-8", "", unicode.UTF8, all, []string{"\xE9", "\xFF\x80\x80", "\xF0\x9F", "\xC3"}},
		{"utf-8", "\xEF\xBB\xBF", unicode.UTF8, all, []string{"\xFF", "\xED\xA0\x80"}},
		{"utf-16le", "\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), all, []string{"\x00\xD8", "\xFF\xDF"}},
		{"utf-16be", "\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), all, []string{"\xD8\x00", "\xDF\xFF"}},
		{"utf-32be", "\x00\x00\xFE\xFF", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), all, []string{"\xFF\xFF\xFF\xFF"}},
		{"windows-1252", "", charmap.Windows1252, western, []string{"\x81", "\x9D"}},
	}
	rapid.Check(t, func(r *rapid.T) {
		form := rapid.SampledFrom(forms).Draw(r, "form")
		raw := func(text string) string { return encode(t, form.e, text) }
		text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(form.letters)), func(s []string) string { return strings.Join(s, "") })
		others := rapid.SliceOf(rapid.OneOf(rapid.Map(text, raw), rapid.SampledFrom(form.strays), rapid.Just(raw("\r"))))
		before := form.mark + raw("x") + strings.Join(others.Draw(r, "before"), "")
		after := strings.Join(others.Draw(r, "after"), "") + rapid.SampledFrom([]string{"", "z"}).Draw(r, "odd byte")
		// The lines at each end are quoted unchanged, and must keep their own ends.
		lead, old, trail := "<"+text.Draw(r, "lead")+"(", text.Draw(r, "old"), ")"+text.Draw(r, "trail")+">"
		flat := func(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
		replacement := "!" + flat(text.Draw(r, "new")) + "!"

		in := editInput{OldString: new(flat(lead + old + trail)), NewString: new(flat(lead) + replacement + flat(trail))}
		if form.mark == "" {
			in.Encoding = form.name
		}
		file := []byte(before + raw(lead+old+trail) + after)
		got, err := editBytes(t, file, in)
		if err != nil && in.Encoding == "utf-8" && !charset.MostlyUTF8(file) {
			r.Skip("the file is taken to be in another encoding")
		}
		if err != nil {
			r.Fatal(err)
		}
		middle, hasPrefix := strings.CutPrefix(string(got), before+raw(lead))
		middle, hasSuffix := strings.CutSuffix(middle, raw(trail)+after)
		inserted, _ := form.e.NewDecoder().String(middle)
		// Without any LF, the file's line end may be the CR.
		if !hasPrefix || !hasSuffix || strings.ReplaceAll(flat(inserted), "\r", "\n") != replacement {
			r.Fatalf("got %q", got)
		}
	})
}

// Whatever a file holds and is taken for, adding a letter adds just its bytes.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("a\r\nb\nc\xE9"), "a\nb", false)
	f.Add([]byte("\xFF\xFEa\x00\n\x00\x00\xD8b\x00!"), "\n", true)
	f.Add([]byte("a\x00b\x00\r\x00c\x00"), "b\nc", false)
	f.Add([]byte("\xEF\xBB\xBFé\xFFé\r\r\n"), "é", true)
	f.Fuzz(func(t *testing.T, file []byte, old string, all bool) {
		if !utf8.ValidString(old) || bytes.IndexByte(file, 'Q') >= 0 || strings.Contains(old, "Q") {
			return
		}
		got, err := editBytes(t, slices.Clone(file), editInput{OldString: &old, NewString: new(old + "Q"), ReplaceAll: all})
		if err != nil {
			if e := sdk.AsError(err); e.Code != sdk.CodeConflict && e.Code != sdk.CodeInvalidArgument || strings.Contains(e.Message, "survive") {
				t.Fatal(err)
			}
			return
		}
		for _, letter := range []string{"Q", "Q\x00", "\x00Q", "Q\x00\x00\x00", "\x00\x00\x00Q"} {
			if len(got) > len(file) && bytes.Equal(bytes.ReplaceAll(got, []byte(letter), nil), file) {
				return
			}
		}
		t.Fatalf("%q became %q", file, got)
	})
}
