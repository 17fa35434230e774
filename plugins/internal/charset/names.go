package charset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/errand/errand/internal/plaintext"
)

// Lookup returns the encoding that a caller names. Case and punctuation do not count.
//
// The indexes of x/text do not serve: one takes "latin1" for Windows-1252, and both
// offer encodings in which a line cannot be decoded without those before it.
func Lookup(name string) (Encoding, error) {
	switch key := normalizeName(name); key {
	case "utf8", "ascii", "usascii":
		return UTF8(), nil
	case "utf8bom", "utf8sig":
		return Encoding{Name: "utf-8", BOM: true, codec: utf8Codec{}}, nil
	case "utf16", "utf32":
		e, err := Lookup(key + "le")
		e.BOM = true
		return e, err
	case "utf16le":
		return wide(2, false), nil
	case "utf16be":
		return wide(2, true), nil
	case "utf32le":
		return wide(4, false), nil
	case "utf32be":
		return wide(4, true), nil
	case "shiftjis", "sjis", "cp932", "windows31j":
		return Encoding{Name: "shift_jis", codec: multibyteCodec{japanese.ShiftJIS}}, nil
	case "eucjp":
		return Encoding{Name: "euc-jp", codec: multibyteCodec{japanese.EUCJP}}, nil
	case "euckr", "cp949":
		return Encoding{Name: "euc-kr", codec: multibyteCodec{korean.EUCKR}}, nil
	case "gbk", "gb2312", "cp936":
		return Encoding{Name: "gbk", codec: multibyteCodec{simplifiedchinese.GBK}}, nil
	case "gb18030":
		return Encoding{Name: "gb18030", codec: multibyteCodec{simplifiedchinese.GB18030}}, nil
	case "big5", "cp950":
		return Encoding{Name: "big5", codec: multibyteCodec{traditionalchinese.Big5}}, nil
	case "latin1":
		return Lookup("iso-8859-1")
	case "latin2":
		return Lookup("iso-8859-2")
	case "latin9":
		return Lookup("iso-8859-15")
	case "macroman":
		return Lookup("macintosh")
	default:
		if e, ok := lookupSingleByte(key); ok {
			return e, nil
		}
	}
	return Encoding{}, fmt.Errorf("the encoding %q is not known; name one such as utf-8, utf-16le, utf-16be, utf-32le, "+
		"windows-1252, windows-1251, iso-8859-1, koi8-r, cp437, macintosh, shift_jis, euc-jp, euc-kr, gbk or big5", plaintext.Clip(name, 40))
}

func lookupSingleByte(key string) (Encoding, bool) {
	number, isCodePage := strings.CutPrefix(strings.Replace(key, "ibm", "cp", 1), "cp")
	for _, candidate := range charmap.All {
		table, ok := candidate.(*charmap.Charmap)
		if !ok || table.DecodeByte('A') != 'A' { // EBCDIC has other line ends
			continue
		}
		name := strings.ToLower(table.String())
		if _, page, ok := strings.Cut(name, "code page "); ok {
			name = "cp" + page
		}
		if short := normalizeName(name); short == key || isCodePage && (short == "cp"+number || short == "windows"+number) {
			return Encoding{Name: strings.ReplaceAll(name, " ", "-"), codec: byteCodec{table}}, true
		}
	}
	return Encoding{}, false
}

func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func wide(width int, bigEndian bool) Encoding {
	if bigEndian {
		return Encoding{Name: fmt.Sprintf("utf-%dbe", 8*width), codec: wideCodec{width, binary.BigEndian}}
	}
	return Encoding{Name: fmt.Sprintf("utf-%dle", 8*width), codec: wideCodec{width, binary.LittleEndian}}
}

// Of returns an encoding from [Lookup] as a file that starts with head has it:
// with that file's byte order mark, if the mark is one of this encoding.
func (e Encoding) Of(head []byte) Encoding {
	// Only the names that leave the byte order open come with BOM set.
	if marked, ok := detectBOM(head); ok && e.BOM && len(marked.Char('\n')) == len(e.Char('\n')) {
		return marked
	}
	mark := e.Char('\uFEFF')
	e.BOM = len(mark) > 0 && bytes.HasPrefix(head, mark)
	return e
}
