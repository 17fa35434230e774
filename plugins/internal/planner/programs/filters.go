package programs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/errand/errand/plugins/internal/planner/disk"
)

func planDiff(c *call) {
	files := append(c.values(target), c.operands...)
	if !slices.ContainsFunc(files, func(file Arg) bool { return !file.Pipe && (!c.exists(file) || c.isDir(file)) }) {
		c.on &^= tree
	}
	c.apply(roleRead, files...)
}

// planYq covers two programs of that name, whose operands differ.
func planYq(c *call) {
	for _, operand := range c.operands {
		if strings.Contains(operand.Text, "load") && strings.Contains(operand.Text, "(") {
			c.unanalyzed("its expression may load files")
		}
		if operand.Unknown || !operand.Is(".") && c.exists(operand) {
			c.apply(roleRead, operand)
		}
	}
}

// planTree allows for tree's habit of taking the value of every letter in a
// group from the words that follow, as in `tree -Lo 1 FILE`.
func planTree(c *call) {
	for _, arg := range c.args[1:] {
		if text := arg.Text; len(text) > 2 && text[0] == '-' && text[1] != '-' && strings.ContainsAny(text, "oR") {
			c.unanalyzed("%s may write a file", text)
		}
	}
	c.applyOperands()
}

func planSplit(c *call) {
	if len(c.operands) < 2 {
		c.apply(roleWrite, Known("xaa"))
	}
	c.applyOperands()
}

func planPatch(c *call) {
	c.apply(roleRead, c.operands...)
	if c.has(query) {
		return
	}
	if len(c.operands) > 0 {
		c.apply(roleWrite, c.operands[0])
		return
	}
	c.unanalyzed("the patch names the files that it changes")
}

// jqModules finds the directives and the builtin with which a filter reads other files.
var jqModules = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s;])(import|include)\s*["#]|modulemeta`) })

func planJq(c *call) {
	if c.has(script) {
		c.apply(roleRead, c.operands...)
		return
	}
	if len(c.operands) == 0 {
		return
	}
	filter := c.operands[0]
	// Directives come first, so a filter that starts with a path has none.
	if jqModules().MatchString(filter.TextOrTemplate()) || filter.Unknown && !filter.NumericSuffix && !strings.HasPrefix(filter.Prefix, ".") {
		c.unanalyzed("its filter may load files")
	}
	if c.has(query) {
		// The operands after --args are values, and those before it files.
		c.operands = append(c.operands[:1:1], slices.DeleteFunc(c.operands[1:], func(arg Arg) bool { return !arg.Unknown && !c.exists(arg) })...)
	}
	c.applyOperands()
}

// planZcat plans zcat and its kin, which add their suffix to a name that does not exist.
func planZcat(c *call) {
	c.applyOperands()
	for _, file := range c.operands {
		for _, suffix := range [...]string{".gz", ".Z", ".z"} {
			if compressed := Known(file.Text + suffix); !file.Unknown && c.exists(compressed) {
				c.apply(roleRead, compressed)
			}
		}
	}
}

// planParents plans mkdir and rmdir. With -p they also act on each folder on
// the way, which a later .. hides from the whole path.
func planParents(c *call) {
	c.applyOperands()
	for _, folder := range c.operands {
		if !c.has(parents) || folder.Unknown || len(folder.Text) > disk.MaxPath {
			continue
		}
		for i := range len(folder.Text) {
			way, rest := Known(folder.Text[:i]), folder.Text[i:]
			if (rest == "/.." || strings.HasPrefix(rest, "/../")) && !c.exists(way) {
				c.apply(roleWrite, way)
			}
		}
	}
}
