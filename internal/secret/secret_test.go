package secret

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const token = "q7Zr41madeUp9xKd02Lm"

func TestMask(t *testing.T) {
	key := "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQ\nEFAASCBKcwggSjAgEAAoIBAQC7\n-----END KEY-----"
	m := NewMasker([]Secret{{"A", token}, {"COPY", token}, {"B", "02Lm-and-more"}, {"Q", `say "hi"\9`}, {"KEY", key}})
	for text, want := range map[string]string{
		"":                                  "",
		"x" + token + token + "y":           "x[secret A][secret A]y",
		token + "-and-more!":                "[secret A][secret B]!",
		token[:19]:                          token[:19],
		`{"q":"say \"hi\"\\9"}`:             `{"q":"[secret Q]"}`,
		key:                                 "[secret KEY]",
		"+MIIEvQIBADANBgkqhkiG9w0BAQ\r\n":   "+[secret KEY]\r\n",
		"-----BEGIN KEY-----\nanother\n---": "-----BEGIN KEY-----\nanother\n---",
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAPieceShowsAtMostThreeBytesOfASecret(t *testing.T) {
	m := NewMasker([]Secret{{"A", token}})
	text := "<<" + token + ">>"
	for from := range len(text) {
		for to := from; to <= len(text); to++ {
			shown := strings.Trim(strings.ReplaceAll(m.MaskPiece(text[from:to]), Marker("A"), ""), "<>")
			if len(shown) >= minLength {
				t.Fatalf("%q shows %q", text[from:to], shown)
			}
		}
	}
}

func TestMaskJSONSeesThroughEscapes(t *testing.T) {
	m := NewMasker([]Secret{{"A", "pä/ss<9>word"}})
	got := m.MaskJSON([]byte(`{"a":["\"p\u00e4\/ss\u003c9>word\\", 1], "b": "\u00e4"}`))
	if want := `{"a":["\"[secret A]\\", 1], "b": "\u00e4"}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := m.MaskJSON([]byte(`{"cut":"pä/ss<9>word`)); string(got) != `{"cut":"[secret A]` {
		t.Errorf("got %s", got)
	}
}

func TestAGapHidesBothHalves(t *testing.T) {
	s := NewMasker([]Secret{{"A", token}}).Stream()
	got := slices.Concat(s.Next([]byte("head "+token[:9])), s.Gap(), s.Next([]byte(token[11:13])), s.Next([]byte(token[13:]+" tail")), s.End())
	if want := "head [secret A][secret A] tail"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// However a stream is divided, it is masked as the whole text would be.
func FuzzChunksMaskLikeTheWhole(f *testing.F) {
	f.Add("abab1", "b1cd", "xababab1cdabab1aba", uint8(1))
	f.Add(token, "aaaa", "aaaaaa"+token+"q7Z", uint8(3))
	f.Fuzz(func(t *testing.T, first, second, text string, size uint8) {
		m := NewMasker([]Secret{{"A", first}, {"B", second}})
		text += "\x00" // so that it does not end inside a secret
		if strings.Contains(first+second, "\x00") || len(text) > maxHeld {
			return
		}
		var got []byte
		s := m.Stream()
		for chunk := range slices.Chunk([]byte(text), int(size)+1) {
			got = append(got, s.Next(chunk)...)
		}
		got = append(got, s.End()...)
		if want := m.Mask(text); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if doc, _ := json.Marshal(text); !json.Valid(m.MaskJSON(doc)) {
			t.Errorf("masking broke %s", doc)
		}
	})
}

func BenchmarkMaskAFloodWith100Secrets(b *testing.B) {
	var secrets []Secret
	for n := range 100 {
		secrets = append(secrets, Secret{"A", fmt.Sprintf("%03d-madeUp", n)})
	}
	s := NewMasker(secrets).Stream()
	chunk := []byte(strings.Repeat("a line of a build's log, number 12345\n", 850))
	b.SetBytes(int64(len(chunk)))
	for b.Loop() {
		s.Next(chunk)
	}
}
