package plaintext

import "testing"

func TestShorteningNeverSplitsACharacter(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Prefix("añb", 2), "a"},
		{Prefix("añb", 3), "añ"},
		{Prefix("\x80\x80\x80\x80\x80\x80", 5), "\x80\x80"},
		{Clip("añb", 2), "a…"},
		{Clip("añb", 4), "añb"},
		{Fit("ñññ", 3), "ñññ"},
		{Fit("ññññ", 3), "ññ…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
