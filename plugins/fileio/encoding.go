package fileio

import (
	"bytes"
	"unicode/utf8"

	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/sdk"
)

// namedEncoding returns the encoding that an input names, or nil if it names none.
func namedEncoding(name string) (*charset.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	encoding, err := charset.Lookup(name)
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%v", err)
	}
	return &encoding, nil
}

// guessNote tells a model that an encoding is only a guess. Otherwise it is empty.
func guessNote(encoding charset.Encoding) string {
	if !encoding.Guessed {
		return ""
	}
	return "The encoding " + encoding.Name + " is a guess; if the text looks wrong, name another with `encoding`."
}

// isAmbiguous reports whether only the ASCII of a file is known for sure. A guess
// at UTF-16 or UTF-32 rests on NUL bytes, which no other encoding would explain.
func isAmbiguous(encoding charset.Encoding) bool {
	return encoding.Guessed && len(encoding.Char('\n')) == 1
}

// ambiguousError refuses a change whose bytes would depend on a guess.
func ambiguousError(t target) error {
	return sdk.Errorf(sdk.CodeInvalidArgument, "%s is unchanged: its encoding is not known, and this change involves text beyond ASCII. "+
		"Read it with its real `encoding` (such as windows-1252, gbk or shift_jis), and name that `encoding` here too.", t)
}

// nonASCII returns the runs of bytes in a file that may be characters beyond ASCII,
// each followed by a NUL. In East Asian encodings, a byte from "0" up that follows a
// high byte may be part of such a character.
func nonASCII(data []byte) []byte {
	var runs []byte
	for i := 0; i < len(data); i++ {
		start := i
		for i < len(data) && data[i] >= utf8.RuneSelf {
			i++
		}
		if i == start {
			continue
		}
		runs = append(runs, data[start:i]...)
		if i < len(data) && data[i] >= '0' {
			runs = append(runs, data[i])
		}
		runs = append(runs, 0)
	}
	return runs
}

// changesOnlyASCII reports whether a change is right whatever the file's encoding.
func changesOnlyASCII(before, after []byte) bool {
	return bytes.Equal(nonASCII(before), nonASCII(after))
}

// checkRoundTrip fails if encoding a file's text again would not give its bytes.
func checkRoundTrip(t target, encoding charset.Encoding, text string, data []byte) error {
	again, err := encoding.Encode(text)
	if err != nil || !bytes.Equal(again, data) {
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s is unchanged: it has bytes that would not survive as %s. "+
			"Name its real `encoding`, or use edit_file with iso-8859-1 to change it byte by byte.", t, encoding.Name)
	}
	return nil
}
