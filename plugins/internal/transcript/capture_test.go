package transcript

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/errand/errand/sdk"
)

func capture(budget int, stdout, stderr string) *Capture {
	c := NewCapture(budget)
	for chunk := range slices.Chunk([]byte(stdout), 70_001) {
		_, _ = c.Stdout.Write(chunk)
	}
	_, _ = c.Stderr.Write([]byte(stderr))
	return c
}

func lines(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "line %d é😀\n", i)
	}
	return b.String()
}

var cutText = regexp.MustCompile(`(?s)^(.*)\n\[\.\.\. (\d+) bytes omitted \.\.\.\]\n(.*)$`)

// checkExcerpt holds text to being all of a plain original, or its two ends and the exact count.
func checkExcerpt(t *testing.T, text, original string) {
	t.Helper()
	parts := cutText.FindStringSubmatch(text)
	if parts == nil {
		if text != original {
			t.Errorf("%d bytes became %d with no marker", len(original), len(text))
		}
		return
	}
	head, tail := parts[1], parts[3]
	omitted, _ := strconv.Atoi(parts[2])
	if !strings.HasPrefix(original, head) || !strings.HasSuffix(original, tail) || head == "" || tail == "" ||
		len(head)+omitted+len(tail) != len(original) || !utf8.ValidString(text) {
		t.Errorf("%d bytes became %.100q, %d omitted, %.100q", len(original), head, omitted, tail)
	}
}

func TestBudget(t *testing.T) {
	const budget = 2001
	samples := []string{"", "why\n", strings.Repeat("x", budget/2), strings.Repeat("x", budget), lines(500), lines(100_000), strings.Repeat("😀", 400_000)}
	for _, out := range samples {
		for _, err := range samples {
			stdout, stderr, truncated := capture(budget, out, err).Text(&sdk.Call{})
			checkExcerpt(t, stdout, out)
			checkExcerpt(t, stderr, err)
			used, wanted := len(stdout)+len(stderr), len(out)+len(err)
			if used > budget || truncated != (wanted > budget) || used < min(wanted, budget*9/10) {
				t.Errorf("%d and %d bytes: %d used, truncated %v", len(out), len(err), used, truncated)
			}
			if len(stdout) < min(len(out), budget*4/10) || len(stderr) < min(len(err), budget*4/10) {
				t.Errorf("%d and %d bytes were shared out as %d and %d", len(out), len(err), len(stdout), len(stderr))
			}
		}
	}
}

func TestWhatIsCleanedAwayCostsNothing(t *testing.T) {
	stdout, _, truncated := capture(100, "start\n"+strings.Repeat("\x1b[32m50%\x1b[0m\r", 50_000)+"done\n", "").Text(&sdk.Call{})
	if stdout != "start\ndone\n" || truncated {
		t.Errorf("got %q, truncated %v", stdout, truncated)
	}
}

func TestFloodKeepsMemoryFlat(t *testing.T) {
	s, chunk := NewStream(1000), make([]byte, 1<<20)
	if allocations := testing.AllocsPerRun(20, func() { _, _ = s.Write(chunk) }); allocations > 0 || len(s.Raw()) > 3*slack {
		t.Errorf("%v allocations a write, and %d bytes kept", allocations, len(s.Raw()))
	}
}

func FuzzCapture(f *testing.F) {
	f.Add([]byte("a\xffb\x1b[1m😀\r\n"), []byte("e"), uint16(10), uint16(200))
	f.Add([]byte("😀"), []byte("\x82"), uint16(64), uint16(999))
	f.Add([]byte("x"), []byte("y"), uint16(0), uint16(1))
	f.Fuzz(func(t *testing.T, out, err []byte, budget, repeats uint16) {
		// A short reach gets small inputs to where the middle is dropped.
		c := &Capture{Stdout: Stream{keep: 2 * lineReach}, Stderr: Stream{keep: 2 * lineReach}, budget: int(budget)}
		for range repeats % 1000 {
			_, _ = c.Stdout.Write(out)
			_, _ = c.Stderr.Write(err)
		}
		stdout, stderr, _ := c.Text(&sdk.Call{})
		if len(stdout)+len(stderr) > int(budget) || !utf8.ValidString(stdout) || !utf8.ValidString(stderr) {
			t.Errorf("got %q and %q", stdout, stderr)
		}
		if utf8.Valid(out) && !strings.Contains(string(out), "\uFFFD") && strings.Contains(stdout, "\uFFFD") {
			t.Errorf("a character was cut in %q", stdout)
		}
	})
}
