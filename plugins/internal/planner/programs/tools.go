package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

func planDiff(c *call) {
	files := append(c.values(target), c.operands...)
	if !slices.ContainsFunc(files, func(file Arg) bool { return !file.Pipe && (!c.exists(file) || c.isDir(file)) }) {
		c.on &^= tree
	}
	c.apply(roleRead, files...)
}

func planJq(c *call) {
	if c.has(script) {
		c.on |= given
	} else if len(c.operands) > 0 && (strings.Contains(c.operands[0].Text, "import ") || strings.Contains(c.operands[0].Text, "include ")) {
		c.unanalyzed("its filter may load files")
	}
	if c.has(query) {
		c.apply(roleMaybe, c.operands...)
		return
	}
	c.applyOperands()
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
	if c.apply(roleRead, c.operands...); c.has(query) {
		return
	}
	if len(c.operands) > 0 {
		c.apply(roleWrite, c.operands[0])
		return
	}
	c.unanalyzed("the patch names the files that it changes")
}

// planFormatter plans a program that has an option to rewrite its files.
func planFormatter(c *call) {
	for i, operand := range c.operands {
		isScript := i == 0 && c.has(ordered) && !c.has(given)
		switch {
		case !c.has(inPlace) || isScript:
			c.maybe(operand)
		case c.isDir(operand):
			// Only the files of its language change, so the folder is no tree.
			c.possible(operand)
			c.apply(roleMayWrite, operand)
		default:
			c.apply(roleEdit, operand)
		}
	}
}

func (c *call) writeOutputs() {
	for _, file := range c.values(target) {
		if !file.Is("-") {
			c.apply(roleWrite, file)
		}
	}
}

// download adds the write of the file that is named after a URL.
func (c *call) download(url Arg) {
	if url.Unknown {
		c.unanalyzed("%s names a file that is not known", url.Text)
	} else if address, _, _ := strings.Cut(url.Text, "?"); strings.Contains(address, "/") {
		c.Add(sdk.Write(disk.Join(c.dir, path.Base(address))))
	}
}

func planCurl(c *call) {
	c.writeOutputs()
	for _, url := range c.operands {
		if c.has(create) {
			c.download(url)
		}
		if strings.HasPrefix(strings.ToLower(url.Start()), "file:") {
			c.unanalyzed("%s names a file by URL", url.Text)
		}
		c.maybe(url)
	}
}

func planWget(c *call) {
	c.writeOutputs()
	if !c.has(target | query) {
		for _, url := range c.operands {
			c.download(url)
		}
	}
}
