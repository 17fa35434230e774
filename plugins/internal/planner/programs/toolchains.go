package programs

import (
	"slices"
	"strings"
)

// planGoTest plans `go test`, which also takes its flags as -test.NAME, and
// passes what follows -args to the test.
func planGoTest(c *call) {
	args := slices.Clone(c.operands)
	for i, arg := range args {
		if arg.Is("-args") || arg.Is("--args") {
			c.apply(roleForward, args[i+1:]...)
			args = args[:i]
			break
		}
		if name, ok := strings.CutPrefix(arg.Text, "-test."); ok && !arg.Unknown {
			args[i].Text = "-" + name
		}
	}
	c.operands = nil
	c.parse(args)
	c.applySettings()
	planGoBuild(c)
}

func planGoBuild(c *call) {
	for _, flags := range c.values(script) {
		if !harmlessCompilerFlags(flags) {
			c.unanalyzed("the flags %s are not known to be harmless", flags.Text)
		}
	}
	c.applyOperands()
	// Without a format, it prints import paths.
	if c.name == "go list" && !slices.ContainsFunc(c.args, func(arg Arg) bool { return arg.Unknown || strings.HasPrefix(arg.Text, "-") }) {
		c.output.Inert = true
	}
}

// harmlessCompilerFlags reports whether the value of -ldflags or -gcflags only
// tunes the output. Other flags of those tools name programs and files.
func harmlessCompilerFlags(flags Arg) bool {
	if flags.Unknown && !flags.Inert && !flags.NumericSuffix {
		return false
	}
	// A placeholder may be empty, so it is no excuse for what follows it.
	text := strings.NewReplacer(Placeholder, "", `"`, "", "'", "").Replace(strings.TrimPrefix(flags.TextOrTemplate(), "all="))
	for word := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(word, "=")
		switch name {
		case "-s", "-w", "-X", "-buildid", "-linkmode", "-H", "-N", "-l", "-m", "-S", "-B", "-e", "-static":
		case "-extldflags":
			if value != "-static" && !strings.HasSuffix(text, "-extldflags -static") {
				return false
			}
		default:
			if strings.Contains(word, "=-") || word[0] == '-' || word[0] == '@' {
				return false
			}
		}
	}
	return true
}

// planLinter plans a tool whose first operand is a subcommand, of which the one that formats rewrites its files.
func planLinter(c *call) {
	if len(c.operands) > 0 {
		subcommand := c.operands[0]
		formats := subcommand.Is("fmt") || subcommand.Is("format") && c.name == "ruff"
		if formats && !c.has(query) {
			c.on |= inPlace
		}
		if subcommand.Unknown || !isPlainName(subcommand.Text) {
			c.on |= given // an older form, with files and no subcommand
		}
	}
	c.applyOperands()
}

// planFormatter plans a tool that rewrites its files, unless it is told only to check them.
func planFormatter(c *call) {
	if !c.has(query) {
		c.on |= inPlace
	}
	c.applyOperands()
}

// planPytest checks the settings given with -o, some of which hold options or name files.
func planPytest(c *call) {
	for _, override := range c.values(script) {
		name, value, _ := override.Assignment()
		if !override.Is("addopts=") && (override.Unknown || name == "addopts" || value != "" && !isPlainName(value)) {
			c.unanalyzed("the setting %s is not known to be harmless", override.Text)
		}
	}
	c.applyOperands()
}

// planPython plans `python -m TOOL` as that tool. What a script does is beyond analysis.
func planPython(c *call) {
	args := c.operands
	for len(args) > 0 && slices.ContainsFunc([]string{"-B", "-u", "-I", "-O", "-s", "-E"}, args[0].Is) {
		args = args[1:]
	}
	const modules = "pip pytest unittest py_compile compileall mypy pyright ruff black isort flake8 tox nox"
	if len(args) == 0 || !args[0].Is("-m") || !c.planTool(args[1:], modules) {
		c.apply(roleMaybe, args...)
	}
}

// planNode plans node's test runner and syntax check. What a script does is beyond analysis.
func planNode(c *call) {
	args := c.operands
	if len(args) == 0 || !slices.ContainsFunc([]string{"--test", "--check", "-c"}, args[0].Is) {
		c.apply(roleMaybe, args...)
		return
	}
	c.operands = nil
	c.parse(args)
	c.applySettings()
	c.applyOperands()
}

// planPerl plans perl and ruby, whose -i rewrites the files after the script.
func planPerl(c *call) {
	for i, operand := range c.operands {
		isScript := i == 0 && !c.has(given)
		if c.has(inPlace) && !isScript {
			c.apply(roleEdit, operand)
		} else {
			c.maybe(operand)
		}
	}
}

// planGhAPI adds the reads of fields of the form KEY=@FILE.
func planGhAPI(c *call) {
	for _, field := range c.values(script) {
		key, value, found := strings.Cut(field.Start(), "=")
		switch {
		case strings.HasPrefix(value, "@"):
			c.apply(roleRead, field.From(len(key+"=@")))
		case field.Unknown && (!found || value == "") && !field.NumericSuffix && !field.Inert:
			c.unanalyzed("%s could name a file; -f takes a value as it is", field.Text)
		}
	}
}

func planGhDownload(c *call) {
	folders := c.values(target)
	if len(folders) == 0 {
		folders = []Arg{Known(".")}
	}
	for _, folder := range folders {
		c.unpack(folder)
	}
}

// isPlainName reports whether text is a word that means nothing to a shell, and is neither an option nor a path.
func isPlainName(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return text != "" && strings.Contains(letters, text[:1]) && strings.Trim(text, letters+"-+.,:") == ""
}
