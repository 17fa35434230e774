package charset

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestDetect(t *testing.T) {
	for file, want := range map[string]string{
		"":                           "utf-8",
		"naïve 😀":                    "utf-8",
		"\x1b[1mlog\x1b[0m\a\b\f":    "utf-8",
		"a\x01b\x01c\n":              "utf-8",
		"naïve caf\xE9 \xFF":         "utf-8?",
		"naïve \xE2\x82":             "utf-8?",
		"caf\xE9":                    "windows-1252?",
		"\x93quoted\x94":             "windows-1252?",
		"\xFF\xFE":                   "utf-16le",
		"\xFF\xFEh\x00i\x00\x00\x00": "utf-16le",
		"h\x00i\x00":                 "utf-16le?",
		"\x01\x00\x02\x00\x41\x00":   "binary",
		"\xFF\xFE\x01\x00\x00\x00":   "binary",
		"PK\x03\x04\x14\x00":         "binary",
		"\x1F\x8B\x08\x02\x03\xA7z":  "binary",
	} {
		// The verdict does not depend on where the file is cut into pieces.
		for size := 1; size < 6; size++ {
			d, isText := NewDetector([]byte(file))
			for rest := file; rest != ""; rest = rest[min(size, len(rest)):] {
				d.Add([]byte(rest[:min(size, len(rest))]))
			}
			e := d.Encoding(true)
			got := e.Name
			if !isText {
				got = "binary"
			} else if e.Guessed {
				got += "?"
			}
			if got != want {
				t.Errorf("%q in pieces of %d is %s, want %s", file, size, got, want)
			}
		}
	}
}

func TestAnyBytesSurviveDecoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be", "windows-1252", "latin1", "cp874", "iso-8859-8"} {
		e, err := Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		for range 2000 {
			file := make([]byte, random.IntN(12))
			for i := range file {
				file[i] = []byte{0, 0xD8, 0xDC, 0xFF, 0xFD, byte(random.Uint32())}[random.IntN(6)]
			}
			if again, err := e.Encode(e.Decode(file)); err != nil || !bytes.Equal(again, file) {
				t.Fatalf("%s: %q came back as %q, %v", name, file, again, err)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"UTF8": "utf-8", "Latin-1": "iso-8859-1", "cp1252": "windows-1252", "IBM850": "cp850", "cp858": "cp858",
		"KOI8-U": "koi8-u", "cp932": "shift_jis", "cp037": "", "iso-2022-jp": "", "cp": "",
	} {
		e, _ := Lookup(name)
		if again, _ := Lookup(e.Name); e.Name != want || again.Name != want {
			t.Errorf("%s is %q and then %q, want %q", name, e.Name, again.Name, want)
		}
	}
	for name, want := range map[string]string{"utf-16": "utf-16be", "utf-16le": "utf-16le"} {
		if e, _ := Lookup(name); e.Of([]byte("\xFE\xFF")).Name != want {
			t.Errorf("%s with a big-endian mark is not %s", name, want)
		}
	}
}
