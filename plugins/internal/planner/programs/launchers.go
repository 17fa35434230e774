package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
)

// launches are the modes of a program that starts a command in a project's environment.
const launches = open | wraps | ordered | exact | literal

func planLauncher(c *call) { c.launch(c.operands) }

// launch plans a launcher and its command as two runs, `uv run` and `pytest -q`.
// Each is also written as the whole, so one rule for `uv run pytest *` allows
// both, and so does a rule for `uv run` beside one for `pytest *`. A launcher
// that may download something keeps all its words, so the bare rule misses it.
func (c *call) launch(command []Arg) {
	if len(command) == 0 {
		c.addRun(false)
		return
	}
	whole := Run(c.words, false).Words
	c.Add(c.run(!c.has(fetches)))
	if !c.has(fetches) {
		launcher := Run(c.words[:len(strings.Fields(c.name))], false)
		launcher.Written = whole
		c.Add(launcher)
	}
	c.Launch(whole, command, c.dir)
}

// planNpx plans npx, which downloads a program that the project has not installed.
func planNpx(c *call) {
	if len(c.operands) > 0 && !c.installed(c.operands[0]) {
		c.on |= fetches
	}
	planLauncher(c)
}

// planNpmExec plans `npm exec`, which takes options after the program for its own, up to a --.
func planNpmExec(c *call) {
	if c.dashes < 0 && len(c.operands) > 1 {
		if c.operands[1].Is("--") {
			c.operands = slices.Concat(c.operands[:1], c.operands[2:])
		} else if slices.ContainsFunc(c.operands, func(arg Arg) bool { return arg.Unknown || strings.HasPrefix(arg.Text, "-") }) {
			c.unanalyzed("it takes the options of %s for its own; put -- before the program", c.operands[0].Text)
		}
	}
	planNpx(c)
}

// installed reports whether a node_modules folder at or above the working directory has the program.
func (c *call) installed(program Arg) bool {
	if program.Unknown || strings.ContainsAny(program.Text, "/@") {
		return false
	}
	for dir := filepath.Clean(c.dir); c.InWorkspace(dir, false); dir = filepath.Dir(dir) {
		if info := c.Disk().Stat(disk.Join(dir, "node_modules/.bin/"+program.Text)); info != nil {
			return !info.IsDir()
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return false
}

// planYarnExec plans `yarn exec`, whose first operand is a script for Yarn's own shell.
func planYarnExec(c *call) {
	if len(c.operands) > 0 && !isPlainName(strings.ReplaceAll(c.operands[0].Text, "/", "")) {
		c.unanalyzed("%s is given to a shell", c.operands[0].Text)
		c.apply(roleShell, c.operands[0])
	}
	planLauncher(c)
}

// planCorepack plans `corepack pnpm ...`. Its other subcommands start nothing.
func planCorepack(c *call) {
	if len(c.operands) == 0 || !slices.ContainsFunc([]string{"npm", "npx", "pnpm", "yarn"}, c.operands[0].Is) {
		c.addRun(false)
		return
	}
	planLauncher(c)
}

func planUvRun(c *call) {
	if c.has(script) {
		c.operands = append([]Arg{Known("python"), Known("-m")}, c.operands...)
	}
	planLauncher(c)
}

// planMiseExec plans `mise exec [TOOL@VERSION...] -- COMMAND`, which installs the tools that it names.
func planMiseExec(c *call) {
	if c.dashes == 0 {
		planLauncher(c)
		return
	}
	c.on |= fetches
	at := slices.IndexFunc(c.operands, func(arg Arg) bool { return arg.Unknown || strings.HasPrefix(arg.Text, "-") })
	if at < 0 || !c.operands[at].Is("--") {
		c.unanalyzed("its command is not known; put -- before it")
	}
	c.launch(c.operands[at+1:])
}

// planPackageScript plans `pnpm NAME ...`, where NAME is a script of the project or a tool that it installed.
func planPackageScript(c *call) {
	if !c.planTool(c.operands, "tsc vue-tsc jest vitest mocha playwright eslint prettier biome turbo nx") {
		c.maybe(c.operands[0])
		c.apply(roleForward, c.operands[1:]...)
	}
}

// planInstalledTool plans `go tool NAME ...`.
func planInstalledTool(c *call) {
	if !c.planTool(c.operands, "goimports gofumpt staticcheck govulncheck golangci-lint") {
		c.apply(roleForward, c.operands...)
	}
}

// planTool adds the effects of command, without a run of its own, if its
// program is one of names. It reports whether it was.
func (c *call) planTool(command []Arg, names string) bool {
	if len(command) == 0 || !slices.ContainsFunc(strings.Fields(names), command[0].Is) {
		return false
	}
	c.name = command[0].Text
	c.planAs(lookup(c.name), command[1:])
	return true
}
