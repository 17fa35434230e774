package prompt

import (
	"os"
	"testing"
)

func TestADiffIsEscapedOnATerminalWithoutColor(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	defer terminal.Close()
	if got := StyleFor(terminal).Diff("+\x1b[2J\n"); got != `+\x1b[2J`+"\n" {
		t.Errorf("the diff is %q", got)
	}
}
