package patch

import (
	"strconv"
	"strings"
	"time"
)

const (
	gitDiff = "diff --git "
	devNull = "/dev/null"
	// mailSignature follows the last hunk in the output of git format-patch.
	mailSignature = "-- "
)

// unified reads a unified diff, with or without git's headers.
func (p *parser) unified() ([]File, error) {
	var files []File
	// Prose may stand between files, but a change must never be skipped as prose.
	afterHunk := false
	for !p.done() {
		line := p.peek(0)
		switch {
		case strings.HasPrefix(line, gitDiff) || p.atFileNames():
			file, err := p.unifiedFile()
			if err != nil {
				return nil, err
			}
			files, afterHunk = append(files, file), true
			continue
		case line == mailSignature:
			afterHunk = false
		case hasAnyPrefix(line, "diff --cc ", "diff --combined ", "Binary files "):
			return nil, p.errorf("a merge's diff or a binary change cannot be applied; use a command")
		case strings.HasPrefix(line, "@@"), afterHunk && hasAnyPrefix(line, "+", "-", addFile, updateFile, deleteFile):
			return nil, p.errorf(`it is outside any hunk; name the file with "---" and "+++", and after "@@" start each line with a space, "-" or "+"`)
		}
		p.next++
	}
	return files, nil
}

func (p *parser) atFileNames() bool {
	return strings.HasPrefix(p.peek(0), "--- ") && strings.HasPrefix(p.peek(1), "+++ ")
}

func (p *parser) unifiedFile() (File, error) {
	var header gitHeader
	isGit := strings.HasPrefix(p.peek(0), gitDiff)
	if isGit {
		if err := p.gitHeader(&header); err != nil {
			return File{}, err
		}
	}
	file := header.File
	if p.atFileNames() {
		before, after := fileName(p.peek(0)), fileName(p.peek(1))
		p.next += 2
		if file.Old == "" || file.New == "" {
			file.Old, file.New = stripPrefixes(before, after)
		}
		header.added = header.added || before == ""
		header.deleted = header.deleted || after == ""
	}
	if header.added {
		file.Old = ""
	}
	if header.deleted {
		file.New = ""
	}
	if file.Old == "" && file.New == "" {
		return file, p.errorf("the header before it names no file")
	}
	for p.skipBlankLines(); strings.HasPrefix(p.peek(0), "@@"); {
		h, err := p.hunk(isGit)
		if err != nil {
			return file, err
		}
		if file.Old == "" {
			h.addBlankLines()
		}
		file.Hunks = append(file.Hunks, h)
	}
	if file.Old == file.New && file.Executable == nil && len(file.Hunks) == 0 {
		return file, p.errorf(`a hunk that starts with "@@" is missing for %q`, file.Old)
	}
	return file, nil
}

// gitHeader is what the lines from "diff --git" up to "---" say.
type gitHeader struct {
	File
	added, deleted bool
}

func (p *parser) gitHeader(h *gitHeader) error {
	h.Old = unmovedName(strings.TrimPrefix(p.peek(0), gitDiff))
	h.New = h.Old
	for p.next++; ; p.next++ {
		line := p.peek(0)
		trimmed := trimSpace(line)
		lastWord := trimmed[strings.LastIndexByte(trimmed, ' ')+1:]
		switch {
		case hasAnyPrefix(line, "rename from ", "copy from "):
			_, name, _ := strings.Cut(line, " from ")
			h.Old, h.Copy = unquote(name), strings.HasPrefix(line, "copy")
		case hasAnyPrefix(line, "rename to ", "copy to "):
			_, name, _ := strings.Cut(line, " to ")
			h.New = unquote(name)
		case strings.HasPrefix(line, "deleted file mode "):
			h.deleted = true
		case hasAnyPrefix(line, "new file mode ", "new mode ", "index ") && (lastWord == "120000" || lastWord == "160000"):
			return p.errorf("a patch cannot make or change a symbolic link or a submodule; use a command")
		case hasAnyPrefix(line, "new file mode ", "new mode "):
			mode, err := strconv.ParseUint(lastWord, 8, 32)
			if err != nil {
				return p.errorf("the mode is neither 100644 nor 100755")
			}
			h.Executable = new(mode&0o100 != 0)
			h.added = strings.HasPrefix(line, "new file")
		case hasAnyPrefix(line, "Binary files ", "GIT binary patch"):
			if !h.deleted {
				return p.errorf("a binary change cannot be applied; use a command")
			}
		case !hasAnyPrefix(line, "old mode ", "index ", "similarity index ", "dissimilarity index "):
			return nil
		}
	}
}

// unmovedName returns the file that the two names after "diff --git" stand for, or
// "" if they differ. Names may hold spaces, so the line is split in the middle.
func unmovedName(names string) string {
	middle := len(names) / 2
	if names == "" || names[middle] != ' ' {
		return ""
	}
	before, after := stripPrefixes(unquote(names[:middle]), unquote(names[middle+1:]))
	if before != after {
		return ""
	}
	return before
}

// fileName returns the name in a "---" or "+++" line, or "" for no file.
func fileName(line string) string {
	name, date, _ := strings.Cut(line[len("--- "):], "\t")
	name = unquote(strings.TrimSpace(name))
	if name == devNull || isEpoch(date) {
		return ""
	}
	return name
}

// isEpoch knows the date that diff -N gives a missing file, in any time zone.
func isEpoch(date string) bool {
	parsed, err := time.Parse("2006-01-02 15:04:05 -0700", date)
	return err == nil && parsed.UnixNano() == 0
}

// stripPrefixes removes what only tells the old name from the new, such as a/ and b/.
func stripPrefixes(before, after string) (string, string) {
	oldTop, oldRest, _ := strings.Cut(before, "/")
	newTop, newRest, _ := strings.Cut(after, "/")
	switch {
	case before == after:
		return before, after
	case (oldTop == "a" || before == "") && (newTop == "b" || after == "") && (oldRest != "" || newRest != ""):
		return oldRest, newRest
	case oldRest == newRest && oldRest != "" && oldTop != "" && newTop != "":
		return oldRest, newRest
	case after != "" && (before == after+".orig" || before == after+".bak" || before == after+".old"):
		return after, after
	case before != "" && after == before+".new":
		return before, before
	}
	return before, after
}

// unquote reads a name that git has quoted in the manner of C.
func unquote(name string) string {
	unquoted, err := strconv.Unquote(name)
	if err != nil || name[0] != '"' {
		return name
	}
	return unquoted
}
