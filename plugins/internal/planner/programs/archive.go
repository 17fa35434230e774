package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// unpack adds the write of a folder that is filled with files of any names.
func (c *call) unpack(folder Arg) {
	if path, ok := c.path(folder); ok {
		c.Add(sdk.Effect{Kind: sdk.KindWrite, Path: path, Tree: true})
		c.Disk().Place(disk.Unpacked, path, "")
	}
}

func planTar(c *call) {
	args := c.tarOptions(c.operands)
	c.operands = nil
	c.parse(args)
	c.applySettings()
	archives := c.values(script)
	for _, archive := range archives {
		switch {
		case archive.Is("-"):
		case remote(archive):
			c.unanalyzed("%s is reached through a remote shell", archive.Text)
		case c.has(create):
			c.access(archive, sdk.Effect{Kind: sdk.KindWrite})
		default:
			c.access(archive, sdk.Effect{Kind: sdk.KindRead})
		}
	}
	// Each -C applies to the operands after it. Taking every operand in every
	// folder is simpler and leaves nothing out.
	folders := c.values(target)
	if len(folders) == 0 || len(c.operands) > 0 && c.precedesFolder(args) {
		folders = slices.Insert(folders, 0, Known("."))
	}
	c.on |= tree
	for _, folder := range folders[:min(len(folders), 8)] {
		c.apply(roleDir, folder)
		if c.has(create | query) {
			c.apply(roleRead, c.operands...)
		} else if c.has(extract) && !c.has(namesOnly) {
			c.unpack(Known("."))
		}
	}
	if len(folders) > 8 || c.has(namesOnly) && c.has(create) {
		c.unanalyzed("its options cannot be followed")
	}
}

// precedesFolder reports whether the first operand comes before every -C.
func (c *call) precedesFolder(args []Arg) bool {
	folder := slices.IndexFunc(args, func(arg Arg) bool {
		return strings.HasPrefix(arg.Text, "-C") || strings.HasPrefix(arg.Text, "--dir")
	})
	return folder < 0 || slices.Contains(args[:folder], c.operands[0])
}

// tarOptions rewrites the old form, `tar czf FILE`, with dashes.
func (c *call) tarOptions(args []Arg) []Arg {
	if len(args) == 0 || args[0].Unknown || strings.HasPrefix(args[0].Text, "-") {
		return args
	}
	var out []Arg
	rest := args[1:]
	for _, letter := range args[0].Text {
		name := "-" + string(letter)
		out = append(out, Known(name))
		if c.option[name].role != roleNone && len(rest) > 0 {
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return append(out, rest...)
}

func planZip(c *call) {
	if len(c.operands) == 0 {
		return
	}
	if archive := c.operands[0]; !archive.Is("-") {
		if path.Ext(archive.Text) == "" && !archive.Unknown {
			archive.Text += ".zip"
		}
		c.access(archive, sdk.Effect{Kind: sdk.KindWrite})
	}
	files := c.operands[1:]
	// What follows -x is patterns to leave out.
	if at := slices.IndexFunc(c.args, func(arg Arg) bool { return arg.Is("-x") }); at > 0 {
		patterns := c.args[at+1:]
		if len(patterns) < len(files) && slices.Equal(patterns, files[len(files)-len(patterns):]) {
			files = files[:len(files)-len(patterns)]
		}
	}
	c.apply(roleRead, files...)
}

func planUnzip(c *call) {
	if len(c.operands) == 0 {
		return
	}
	c.apply(roleRead, c.operands[0])
	folders := c.values(target)
	if !c.has(query) {
		c.unpack(append(folders, Known("."))[0])
	}
}

// planCompress plans gzip and its kin, which replace each file by another.
func planCompress(c *call) {
	if c.has(query) {
		c.apply(roleRead, c.operands...)
		return
	}
	suffix := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}[c.name]
	for _, file := range c.operands {
		if file.Is("-") {
			continue
		}
		c.apply(roleEdit, file)
		if file.Unknown || c.isDir(file) {
			continue
		}
		result := file.Text + suffix
		if c.has(extract) {
			ext := path.Ext(file.Text)
			result = strings.TrimSuffix(file.Text, ext)
			if strings.HasPrefix(ext, ".t") {
				result += ".tar"
			}
		}
		c.apply(roleWrite, Known(result))
	}
}
