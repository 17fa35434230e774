package fileio

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/errand/errand/sdk"
)

func encode(t testing.TB, e encoding.Encoding, text string) string {
	t.Helper()
	raw, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

// Each way of saving a text is read, edited and overwritten as that text.
func TestWaysOfSavingAText(t *testing.T) {
	f := start(t)
	const text = "name = café\nprice = 5 €\nend\n"
	for _, way := range []struct {
		name    string
		e       encoding.Encoding
		guessed bool
	}{
		{"utf-8", unicode.UTF8, false},
		{"utf-8", unicode.UTF8BOM, false},
		{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), false},
		{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), false},
		{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), true},
		{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), true},
		{"utf-32le", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), false},
		{"utf-32be", utf32.UTF32(utf32.BigEndian, utf32.UseBOM), false},
		{"utf-32le", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), true},
		{"utf-32be", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), true},
		{"windows-1252", charmap.Windows1252, true},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved := func(text string) string { return encode(t, way.e, strings.ReplaceAll(text, "\n", end)) }
			f.put("f", saved(text))
			out := f.read(input{"file_path": "f", "offset": 2, "limit": 1})
			if out.Content != "price = 5 €"+end || out.Encoding != way.name || out.Guessed != way.guessed || strings.Contains(out.Note, "guess") != way.guessed {
				t.Errorf("%s with %q gave %+v", way.name, end, out)
			}
			equal(t, "the first line", f.read(input{"file_path": "f", "limit": 1}).Content, "name = café"+end)

			named := ""
			if way.name == "windows-1252" {
				named = way.name
			}
			edited := f.edit(input{"file_path": "f", "encoding": named, "old_string": "é\nprice", "new_string": "ü\nnew\ncost", "expected_version": out.Version})
			f.holds("f", saved("name = cafü\nnew\ncost = 5 €\nend\n"))
			contains(t, edited.Diff, "\n+new")
			written := f.write(input{"file_path": "f", "encoding": named, "content": "née\nhere\n", "expected_version": edited.Version})
			f.holds("f", saved("née\nhere\n"))
			equal(t, "the version", f.read(input{"file_path": "f"}).Version, written.Version)
		}
	}
}

func TestOtherEncodingsAreNeverTakenForCertain(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		name string
		e    encoding.Encoding
		text string
	}{
		{"Shift_JIS", japanese.ShiftJIS, "表示するソース\n"},
		{"euc-jp", japanese.EUCJP, "日本語のテキスト\n"},
		{"gbk", simplifiedchinese.GBK, "中文文本文件\n"},
		{"cp1251", charmap.Windows1251, "Привет, мир\n"},
		{"KOI8-R", charmap.KOI8R, "Привет, мир\n"},
		{"ibm437", charmap.CodePage437, "café ░▒\n"},
		{"mac-roman", charmap.Macintosh, "café\n"},
		{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "Привет"},
		{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "日本語のテキスト\n"},
	} {
		f.put("f", encode(t, c.e, c.text))
		if result := f.Call("read_file", input{"file_path": "f"}); result.Err != nil {
			contains(t, result.Err.Message, "`encoding`")
		} else {
			contains(t, result.Text, "is a guess")
		}
		out := f.read(input{"file_path": "f", "encoding": c.name})
		equal(t, c.name, out.Content, c.text)
		equal(t, "the note", out.Note, "")
		first := string([]rune(c.text)[:2])
		f.edit(input{"file_path": "f", "old_string": first, "new_string": "x" + first, "encoding": out.Encoding})
		f.holds("f", encode(t, c.e, "x"+c.text))
	}
	f.fails("read_file", input{"file_path": "f", "encoding": "klingon"}, sdk.CodeInvalidArgument, "shift_jis")
}

func TestStrayBytes(t *testing.T) {
	f := start(t)
	f.put("f", "a\xE9\n"+strings.Repeat("filler\n", 100_000)+"naïve\n")
	out := f.read(input{"file_path": "f", "limit": 1})
	equal(t, "the encoding", out.Encoding, "utf-8")
	equal(t, "the content", out.Content, "a\uFFFD\n")
	contains(t, out.Note, "U+FFFD")
	f.fails("edit_file", input{"file_path": "f", "old_string": "a\uFFFD", "new_string": "b\uFFFD"}, sdk.CodeConflict, "edit around them")

	// The second byte of ソ is a backslash, and ≒ has two spellings.
	f.put("f", "\x83\x5C\n")
	f.fails("edit_file", input{"file_path": "f", "old_string": `\`, "new_string": "/", "encoding": "sjis"}, sdk.CodeConflict)
	f.put("f", "a\x87\x90\x81\xE0\n")
	f.fails("edit_file", input{"file_path": "f", "old_string": "a", "new_string": "b", "encoding": "sjis"}, sdk.CodeInvalidArgument, "would not survive")
	f.edit(input{"file_path": "f", "old_string": "a", "new_string": "b", "encoding": "iso-8859-1"})
	f.holds("f", "b\x87\x90\x81\xE0\n")
}

func TestTextThatTheEncodingCannotHold(t *testing.T) {
	f := start(t)
	f.put("f", "caf\xE9\n")
	f.fails("edit_file", input{"file_path": "f", "old_string": "caf", "new_string": "→", "encoding": "cp1252"}, sdk.CodeInvalidArgument, "windows-1252", "U+2192")
	f.fails("write_file", input{"file_path": "f", "content": "→", "encoding": "cp1252"}, sdk.CodeInvalidArgument, `encoding "utf-8"`)
	f.holds("f", "caf\xE9\n")
	f.write(input{"file_path": "f", "content": "→", "encoding": "utf-8"})
	f.holds("f", "→")
	f.write(input{"file_path": "f", "content": "\uFEFF→", "encoding": "utf-16"})
	f.holds("f", "\xFF\xFE\x92\x21")
}

func TestAGuessedEncodingIsNeverWritten(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		name, comment string
		e             encoding.Encoding
	}{
		{"gbk", "计算两个数的和并返回结果", simplifiedchinese.GBK},
		{"big5", "讀取設定檔", traditionalchinese.Big5},
		{"euc-jp", "設定ファイルを読み込む", japanese.EUCJP},
		{"euc-kr", "설정 파일을 읽는다", korean.EUCKR},
		{"shift_jis", "設定ファイルを読み込む。", japanese.ShiftJIS},
		{"windows-1251", "Привет", charmap.Windows1251},
	} {
		text := "# " + c.comment + "\nx = 1\n"
		saved := encode(t, c.e, text)
		f.put("f", saved)
		f.fails("write_file", input{"file_path": "f", "content": text}, sdk.CodeInvalidArgument, "`encoding`")
		for _, added := range []string{c.comment, "°"} {
			f.fails("edit_file", input{"file_path": "f", "old_string": "x = 1", "new_string": added}, sdk.CodeInvalidArgument, "`encoding`")
		}
		f.Call("write_file", input{"file_path": "f", "content": f.read(input{"file_path": "f"}).Content})
		f.holds("f", saved)

		f.edit(input{"file_path": "f", "old_string": "x = 1", "new_string": "x = 5"})
		f.holds("f", strings.Replace(saved, "x = 1", "x = 5", 1))
		f.write(input{"file_path": "f", "content": text, "encoding": c.name})
		f.holds("f", saved)
		f.write(input{"file_path": "f", "content": "all new"})
		f.holds("f", "all new")
	}

	// The second byte of ソ is a backslash, and ≒ has two spellings.
	f.put("f", "\x83\x5C\x87\x90\n")
	f.fails("edit_file", input{"file_path": "f", "old_string": `\`, "new_string": "/"}, sdk.CodeInvalidArgument, "`encoding`")
	f.fails("write_file", input{"file_path": "f", "content": "ソ≒\n", "encoding": "sjis"}, sdk.CodeInvalidArgument, "would not survive")
	// Without a BOM, this is taken for a binary file.
	f.put("f", encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "Привет\n"))
	f.fails("write_file", input{"file_path": "f", "content": "Привет\n"}, sdk.CodeInvalidArgument, "`encoding`")
}

func TestUndecodableBytesAreNotWrittenOver(t *testing.T) {
	f := start(t)
	for _, saved := range []string{"é ü\n\xE9\n", "\uFEFFa\xE9\n", "\xFF\xFEa\x00\x00\xD8b\x00", "caf\xE9 \x81"} {
		f.put("f", saved)
		content := f.read(input{"file_path": "f"}).Content
		for _, named := range []string{"", "utf-8", "gb18030"} {
			f.fails("write_file", input{"file_path": "f", "content": content, "encoding": named}, sdk.CodeInvalidArgument, "U+FFFD", "`encoding`")
		}
		f.holds("f", saved)
	}
	f.put("f", "clean é")
	f.write(input{"file_path": "f", "content": "\uFFFD"})
	f.holds("f", "\uFFFD")
}

func TestNamingUTF8DoesNotMixEncodings(t *testing.T) {
	f := start(t)
	const gbk = "\xd6\xd0\xce\xc4 one\n"
	f.put("f", gbk)
	f.fails("edit_file", input{"file_path": "f", "old_string": "one", "new_string": "一", "encoding": "utf-8"}, sdk.CodeInvalidArgument, "gbk")
	f.holds("f", gbk)
}
