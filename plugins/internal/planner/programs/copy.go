package programs

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// transfers calls each with every source of a cp, mv or ln, and each path that
// it may be copied to.
func (c *call) transfers(each func(source Arg, dest string)) {
	sources, destination, into := c.operands, Known("."), true
	if targets := c.values(target); targets != nil {
		destination = targets[len(targets)-1]
	} else if last := len(sources) - 1; last > 0 {
		sources, destination = sources[:last], sources[last]
		if destination.Globbed && (sources[last-1].Globbed || destination.Listed) {
			c.unanalyzed("which match of a glob is the destination depends on the locale")
		}
		into = !c.has(noTarget) && (last > 1 || c.isDir(destination))
	}
	folder, known := c.path(destination)
	for _, source := range sources {
		if !known {
			c.apply(roleRead, source)
			continue
		}
		if source.Unknown {
			c.apply(roleRead, source)
			c.Add(sdk.Write(folder))
			continue
		}
		inside := disk.Join(folder, c.destinationName(source.Text))
		switch {
		case !into:
			// An earlier command may make the destination a folder.
			if !c.has(noTarget) && (strings.HasSuffix(folder, "/") || c.Disk().Created(folder)) {
				each(source, inside)
			}
			each(source, folder)
		case len(sources) == 1 && (c.has(query) && c.Disk().IsLink(folder) || c.Disk().Created(folder)):
			// An earlier command may have removed the folder, and `ln -n` replaces a link to one.
			each(source, inside)
			each(source, folder)
		default:
			each(source, inside)
		}
	}
}

func (c *call) destinationName(source string) string {
	switch name := path.Base(source); {
	case c.has(parents):
		return strings.TrimLeft(source, "/")
	case name == ".." || name == "/":
		return "."
	default:
		return name
	}
}

// planCp allows for BSD's cp, whose -r follows links, and which copies what is
// in a folder, not the folder, if its name ends in a slash.
func planCp(c *call) {
	if !c.BSD() || !c.has(tree) {
		planCopy(c)
		return
	}
	if slices.ContainsFunc(c.settings, func(s setting) bool { return s.name == "-r" }) {
		c.on |= follow
	}
	planCopy(c)
	for i := range len(c.operands) - 1 {
		if source := &c.operands[i]; !source.Unknown && strings.HasSuffix(source.Text, "/") {
			source.Text += "."
		}
	}
	planCopy(c)
}

// planCopy plans cp and mv. In mode inPlace the source changes as well.
func planCopy(c *call) {
	if c.has(symbolic) {
		planLink(c)
		return
	}
	c.transfers(c.copyTo)
}

func (c *call) copyTo(source Arg, dest string) {
	from := disk.Join(c.dir, source.Text)
	info := c.Disk().Stat(from)
	file := info != nil && !info.IsDir() || c.has(noFollow) && c.Disk().IsLink(from)
	read, write := c.effect(sdk.KindRead), c.effect(sdk.KindWrite)
	read.Tree, write.Tree = read.Tree && !file, write.Tree && !file
	c.access(source, read)
	if c.has(inPlace) {
		c.access(source, write)
	}
	write.Path = dest
	c.Add(write)
	if write.Tree {
		c.addCopiedEntries(from, dest)
	}
	if c.has(tree|query) && !c.has(follow) {
		c.Disk().Place(disk.Copied, dest, from)
	}
}

// addCopiedEntries adds a write for the entries of a copied folder: a rule can protect
// a path that does not exist yet, where a walk of the destination finds nothing.
func (c *call) addCopiedEntries(from, dest string) {
	room := true
	walked := c.Disk().Walk(from, func(rel string, entry fs.DirEntry) bool {
		if c.has(follow) && entry.Type() == fs.ModeSymlink && c.Disk().IsDir(disk.Join(from, rel)) {
			c.unanalyzed("it copies the folder behind the link %s", rel)
		}
		room = room && c.AddCopied(sdk.Effect{Kind: sdk.KindWrite, Path: disk.Join(dest, rel), NoFollow: c.has(noFollow)})
		return room
	})
	if !walked || !room {
		c.unanalyzed("%s has too many files to follow", from)
	}
}

func planLink(c *call) {
	c.transfers(func(source Arg, dest string) {
		c.Add(sdk.Effect{Kind: sdk.KindWrite, Path: dest, NoFollow: true})
		from := disk.Join(c.dir, source.Text)
		if !c.has(symbolic) {
			// A hard link is a name for the file that no rule can trace back.
			c.Add(sdk.Read(from))
			c.Add(sdk.Write(from))
			c.Disk().Place(disk.Copied, dest, from)
			return
		}
		if !c.has(relative) {
			folder, _ := filepath.Split(strings.TrimRight(dest, "/"))
			from = disk.Join(folder, source.Text)
		}
		c.Add(sdk.Effect{Kind: sdk.KindRead, Path: from, Tree: c.Disk().IsDir(from)})
		c.Disk().Place(disk.Linked, dest, from)
	})
}

func planInstall(c *call) {
	if c.has(create) {
		c.apply(roleWrite, c.operands...)
		return
	}
	planCopy(c)
}

// planRsync plans rsync and scp, whose operands may be on other machines.
func planRsync(c *call) {
	if len(c.operands) < 2 {
		c.apply(roleMaybe, c.operands...)
		return
	}
	last := len(c.operands) - 1
	destination := c.operands[last]
	var local []Arg
	for _, source := range c.operands[:last] {
		switch {
		case !remote(source):
			if c.name == "rsync" && !source.Unknown && strings.HasSuffix(source.Text, "/") {
				source.Text += "."
			}
			local = append(local, source)
		case !remote(destination):
			c.unpack(destination)
		}
	}
	if remote(destination) {
		c.apply(roleRead, local...)
	} else if len(local) > 0 {
		c.operands = append(local, destination)
		planCopy(c)
	}
}

func remote(arg Arg) bool {
	host, _, ok := strings.Cut(arg.Start(), ":")
	return ok && !strings.Contains(host, "/") && filepath.VolumeName(arg.Start()) == ""
}

func planDd(c *call) {
	for _, operand := range c.operands {
		key, _, ok := strings.Cut(operand.Start(), "=")
		switch {
		case operand.Unknown && !ok:
			c.unanalyzed("%s could name a file", operand.Text)
		case ok && key == "if":
			c.access(operand.From(len("if=")), sdk.Effect{Kind: sdk.KindRead})
		case ok && key == "of":
			c.apply(roleWrite, operand.From(len("of=")))
		}
	}
}
