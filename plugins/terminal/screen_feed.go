package terminal

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// feed writes output to the emulator, which needs help with text beyond ASCII.
func (s *screen) feed(output []byte) {
	output = systemCommand.ReplaceAllFunc(output, onlyASCII)
	written := 0
	for at := 0; at < len(output); {
		if output[at] < utf8.RuneSelf {
			at++
			continue
		}
		character, width := ansi.FirstGraphemeCluster(output[at:], ansi.GraphemeWidth)
		if width == 2 {
			s.write(output[written:at])
			s.writeWide(character)
			written = at + len(character)
		}
		at += max(len(character), 1)
	}
	s.write(output[written:])
}

// systemCommand matches a sequence such as one that sets the window's title. The
// emulator would end it at the byte 0x9c of a character such as ✓, and show the rest.
var systemCommand = regexp.MustCompile("\x1b\\][^\a\x1b\x18\x1a]*")

func onlyASCII(text []byte) []byte {
	return slices.DeleteFunc(bytes.Clone(text), func(b byte) bool { return b >= utf8.RuneSelf })
}

// writeWide writes a character that takes two cells. The emulator would lose one
// at the right margin, so there it is given blanks, which it wraps correctly.
func (s *screen) writeWide(character []byte) {
	blank, lastColumn := []byte(" "), s.cols-1
	x := s.emulator.CursorPosition().X
	if x < lastColumn-1 {
		s.write(character)
		return
	}
	s.write(blank)
	if x == lastColumn {
		if s.emulator.CursorPosition().X == lastColumn {
			s.write(blank) // the first one filled the row
		}
		x = s.emulator.CursorPosition().X - 1
	}
	s.write(blank)
	s.emulator.SetCell(x, s.emulator.CursorPosition().Y, &uv.Cell{Content: string(character), Width: 2})
}

func (s *screen) write(output []byte) {
	_, _ = s.emulator.Write(output) // it fails only when closed
}
