package patch

import "strings"

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

// envelope reads the "*** Begin Patch" form.
func (p *parser) envelope() ([]File, error) {
	var files []File
	ended := false
	for !p.done() {
		line := strings.TrimSpace(p.peek(0))
		switch {
		case hasAnyPrefix(line, addFile, updateFile, deleteFile):
			file, err := p.envelopeFile()
			if err != nil {
				return nil, err
			}
			files, ended = append(files, file), false
			continue
		case line == beginPatch, strings.HasPrefix(line, endPatch):
			ended = line != beginPatch
		case line != "" && (!ended || hasAnyPrefix(line, "@@", "+", "--- ")):
			return nil, p.strayLine()
		}
		p.next++
	}
	if !ended {
		return nil, p.errorf("%q is missing, so the patch may have been cut short", endPatch)
	}
	return files, nil
}

func (p *parser) envelopeFile() (File, error) {
	header := strings.TrimSpace(p.peek(0))
	name, err := p.envelopeName()
	switch {
	case err != nil:
		return File{}, err
	case strings.HasPrefix(header, addFile):
		return File{New: name, Hunks: p.addedLines()}, nil
	}
	file := File{Old: name}
	if strings.HasPrefix(header, updateFile) {
		file.New = name
		if strings.HasPrefix(p.peek(0), moveTo) {
			file.New, err = p.envelopeName()
			if err != nil {
				return file, err
			}
		}
	}
	for p.skipBlankLines(); hasAnyPrefix(p.peek(0), "@@", " ", "-", "+"); p.skipBlankLines() {
		h, err := p.hunk(false)
		if err != nil {
			return file, err
		}
		if strings.HasPrefix(p.peek(0), endOfFile) {
			h.AtEnd = true
			p.next++
		}
		// In this form, lines that are added with nothing to place them go at the end.
		if h.Before < 0 && len(h.Anchors) == 0 && len(h.old()) == 0 {
			h.AtEnd = true
		}
		file.Hunks = append(file.Hunks, h)
	}
	if file.Old == file.New && len(file.Hunks) == 0 {
		return file, p.errorf("the update of %q has no hunk", name)
	}
	return file, nil
}

func (p *parser) envelopeName() (string, error) {
	_, name, _ := strings.Cut(p.peek(0), ":")
	name = strings.TrimSpace(name)
	if name == "" {
		return "", p.errorf("the path is missing")
	}
	p.next++
	return name, nil
}

// addedLines reads the content of a new file. An empty line within it may lack its "+".
func (p *parser) addedLines() []Hunk {
	var lines []Line
	size := 0
	for ; !p.done() && (p.peek(0) == "" || p.peek(0)[0] == '+'); p.next++ {
		lines = append(lines, Line{Op: '+', Text: strings.TrimPrefix(p.peek(0), "+")})
		if p.peek(0) != "" {
			size = len(lines)
		}
	}
	if size == 0 {
		return nil
	}
	if strings.HasPrefix(p.peek(0), `\ `) {
		lines[size-1].NoNewline = true
		p.next++
	}
	return []Hunk{{Lines: lines[:size]}}
}

func (p *parser) skipBlankLines() {
	for !p.done() && p.peek(0) == "" {
		p.next++
	}
}
