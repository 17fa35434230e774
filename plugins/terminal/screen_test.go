//go:build unix

package terminal

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk/plugintest"
)

const token = "tok-4fa1c9e07b d2836a5f"

var masker = secret.NewMasker([]secret.Secret{{Name: "T", Value: token}})

func TestWhatTheScreenShows(t *testing.T) {
	for name, test := range map[string]struct{ output, want string }{
		"a table":                  {"\x1b[2J\x1b[1;1HName\x1b[1;6HCount\x1b[3;1Hab\x1b[3;6H10", "Name Count\n\nab   10\n"},
		"a redrawn line":           {"loading\r\x1b[Kdone", "done\n"},
		"wide characters":          {"日本\x1b[7Gx", "日本  x\n"},
		"wide ones that wrap":      {"日本語日本語a日本語日本語", "日本語日本\n語a日本語\n日本語\n"},
		"a row that one fills":     {"12345678日x\r\n1234567890本", "12345678日\nx\n1234567890\n本\n"},
		"a title beyond ASCII":     {"\x1b]0;✓ 日 done\aé", "é\n"},
		"the last rows":            {"1\r\n2\r\n3\r\n4\r\n5", "2\n3\n4\n5\n"},
		"the alternate screen":     {"shell\x1b[?1049h\x1b[Hvi", "vi\n"},
		"the screen that it hid":   {"日本\x1b[?1049h\x1b[3;3Hvi\x1b[?1049l$", "日本$\n"},
		"a huge count":             {"a\x1b[2000000000b", "aaaaaaaaaa\na\n"},
		"a wrapped secret":         {"a\r\nk=" + token + " z", "a\nk=[secret T] z\n"},
		"one that wraps at a gap":  {"mykey" + token + "\r\nz", "mykey[secret T]\nz\n"},
		"one that has scrolled":    {token + "\r\na\r\nb", "[secret T]\na\nb\n"},
		"one that is half printed": {"k=" + token[:12], "k=[secret T]\n"},
	} {
		s := newScreen(10, 4)
		s.draw([]byte(test.output))
		s.close()
		if got := s.text(masker); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAScreenSurvivesAnyOutput(t *testing.T) {
	pieces := strings.Split("\x1b[,\x1b[?,\x1b]8;;,\x1b,\a,;,0,1,6,69,1049,99999,r,s,h,l,n,c,b,H,L,M,P,S,T,@,J,7,8,日,x,\n,\t", ",")
	random := rand.New(rand.NewPCG(1, 2))
	s := newScreen(20, 5)
	for range 2000 {
		var output []byte
		for range 50 {
			output = append(output, pieces[random.IntN(len(pieces))]...)
		}
		s.draw(output)
	}
	s.draw([]byte("\x18\x1bcwell"))
	s.close()
	if got := s.text(masker); got != "well\n" {
		t.Errorf("after a reset, the screen shows %q", got)
	}
}

func TestSkippingAFloodLeavesTheSameScreen(t *testing.T) {
	pieces := []string{"a", "bc", "日", "\r\n", "\r\n", "\r\n", "\r", "\t", "\b"}
	random := rand.New(rand.NewPCG(3, 4))
	for _, start := range []string{"", "top\x1b[2;4r"} {
		for size := range 150 {
			var text []byte
			for range size {
				text = append(text, pieces[random.IntN(len(pieces))]...)
			}
			skipping, whole := newScreen(60, 5), newScreen(60, 5)
			skipping.draw([]byte(start))
			skipping.draw(text)
			whole.emulate(append([]byte(start), text...))
			skipping.close()
			whole.close()
			if got, want := skipping.text(masker), whole.text(masker); got != want {
				t.Fatalf("after %q and %q, got %q, want %q", start, text, got, want)
			}
		}
	}
}

func TestAReadFitsTheClientsLimit(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{ResultBytes: 2000})
	got := open(t, p, `yes '"a"' | head -5000; echo last`).call("terminal_read", fields{"until_exit": true})
	if len(got.Output) > 2000 || len(got.Output) < 900 || !strings.HasSuffix(got.Text, "last\n") {
		t.Errorf("got %d bytes: %s", len(got.Output), got.Text)
	}
}

func TestAFloodOnTheAlternateScreenIsNotKept(t *testing.T) {
	s := newScreen(defaultCols, defaultRows)
	defer s.close()
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	s.draw([]byte("\x1b[?1049h" + strings.Repeat("x", 5000*defaultCols)))
	if grown := heap() - before; grown > 8<<20 {
		t.Errorf("the screen grew by %d MiB", grown>>20)
	}
}

func TestReadingTheScreen(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{})
	u := open(t, p, `printf '\033[3;7H'; IFS='[' read -rsd R -p $'\033[6n' _ place; printf '\033[1;1Hat\033[1;5H%s' "$place"; read -rs; echo ' end'`)
	var r readResult
	u.call("terminal_read", fields{"screen": true, "until": `at  \d`, "wait_seconds": 60}).Decode(&r)
	if r.Output != "at  3;7\n" || !*r.Matched || !r.Running {
		t.Errorf("after the program asked for the cursor: %s", r.Text())
	}
	u.send("\n")
	u.call("terminal_read", fields{"until_exit": true}).Decode(&r)
	if r.Output != " end\n" || r.Running {
		t.Errorf("at the exit: %s", r.Text())
	}
	u.call("terminal_read", fields{"screen": true}).Decode(&r)
	if r.Output != "at  3;7 end\n" {
		t.Errorf("after the exit: %s", r.Text())
	}
}

func TestPythonIsToldNotToIndent(t *testing.T) {
	u := open(t, plugintest.Start(t, plugintest.Options{}), "echo $PYTHON_BASIC_REPL")
	if got := u.finish().Output; got != "1\n" {
		t.Errorf("PYTHON_BASIC_REPL is %q", got)
	}
}

func TestAHugeTerminalHasASmallerScreen(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{})
	var started startResult
	p.Call("terminal_start", fields{"command": "echo hi", "cols": 9999, "rows": 9999}).Decode(&started)
	got := p.Call("terminal_read", fields{"terminal_id": started.TerminalID, "screen": true, "until_exit": true})
	if !strings.HasSuffix(got.Text, "200 columns and 500 rows.\n--- screen ---\nhi\n") {
		t.Errorf("got %q", got.Text)
	}
}

func TestOnlyCtrlCIsTypedWithoutARule(t *testing.T) {
	u := open(t, plugintest.Start(t, plugintest.Options{}), "cat")
	for input, want := range map[string]bool{"\x03": true, "\x03\x03": true, "\x03rm x\n": false, "\x03\n": false, "\x04": false} {
		plan, err := u.Plan("terminal_write", fields{"terminal_id": u.id, "input": input})
		if err != nil || plan.NoEffect != want {
			t.Errorf("%q is planned as %+v (%v)", input, plan, err)
		}
	}
}

func BenchmarkScreenFlood(b *testing.B) {
	output := []byte(strings.Repeat("ok  \texample.com/some/package\t0.012s\r\n", 100))
	s := newScreen(defaultCols, defaultRows)
	defer s.close()
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		s.draw(output)
	}
}
