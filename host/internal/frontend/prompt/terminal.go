package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// ErrInterrupted means that the person pressed Ctrl-C, or that their terminal closed.
var ErrInterrupted = errors.New("interrupted at the approval prompt")

// Keys, as a terminal in raw mode sends them.
const (
	keyInterrupt = "\x03"
	keyEnd       = "\x04"
	keyErase     = '\x7f'
	keyKillLine  = '\x15'
	keyEscape    = "\x1b"
	keyEnter     = "\r"
)

// terminal is a terminal in raw mode.
type terminal struct {
	Style
	out io.Writer
	// input carries what each read returned, and is closed with the terminal.
	input <-chan string
	// close stops reading and restores the terminal.
	close func()
}

func openTerminal(tty, out *os.File) (*terminal, error) {
	fd := int(tty.Fd())
	saved, err := term.MakeRaw(fd)
	if err != nil {
		return nil, fmt.Errorf("use the terminal for approvals: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	input := make(chan string)
	go func() {
		defer close(input)
		readTerminal(ctx, tty, func(data []byte) { input <- string(data) })
	}()
	return &terminal{Style: StyleFor(out), out: out, input: input, close: func() {
		cancel()
		for range input { // draining waits for the reader to stop
		}
		_ = term.Restore(fd, saved) // it fails only when the terminal is gone
	}}, nil
}

// StyleFor returns the style that suits out: colored on a terminal, unless
// NO_COLOR or TERM says otherwise.
func StyleFor(out *os.File) Style {
	return Style{
		Color:      os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && showsColor(out),
		ExactDiffs: !term.IsTerminal(int(out.Fd())),
	}
}

// print writes text whose untrusted parts have been made visible. A terminal
// that is gone is noticed by the next read.
func (t *terminal) print(text ...string) {
	_, _ = io.WriteString(t.out, strings.ReplaceAll(strings.Join(text, ""), "\n", "\r\n"))
}

// read returns the next input, which is more than one key if it was pasted.
func (t *terminal) read(ctx context.Context) (string, error) {
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case input, ok := <-t.input:
		if !ok || strings.Contains(input, keyInterrupt) || input == keyEnd {
			return "", ErrInterrupted
		}
		return input, nil
	}
}

// key returns the next key. A letter and Enter count as that letter; any other
// burst is a paste or an escape sequence, and is returned whole to match nothing.
func (t *terminal) key(ctx context.Context) (string, error) {
	input, err := t.read(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(strings.ToLower(strings.TrimRight(input, "\r\n")), keyEnter), nil
}

// choice is a key and what it does.
type choice struct{ key, label string }

// choose offers the choices, and waits for one of their keys.
func (t *terminal) choose(ctx context.Context, choices ...choice) (string, error) {
	for _, c := range choices {
		t.print(t.paint(bold, "["+c.key+"]"), " ", c.label, "  ")
	}
	for {
		key, err := t.key(ctx)
		if err != nil {
			return "", err
		}
		for _, c := range choices {
			if key == c.key {
				t.print(key, "\n")
				return key, nil
			}
		}
	}
}

// discardTypeAhead discards input until there has been none for a while, so that what
// was typed for something else answers nothing. Someone who is seen typing gets
// longer to notice.
func (t *terminal) discardTypeAhead(ctx context.Context, quiet time.Duration) error {
	errQuiet := errors.New("quiet")
	for {
		limited, cancel := context.WithTimeoutCause(ctx, quiet, errQuiet)
		_, err := t.read(limited)
		cancel()
		if errors.Is(err, errQuiet) {
			return nil
		} else if err != nil {
			return err
		}
		quiet = time.Second
	}
}
