package interpreter

import "strings"

// maxArgument is the longest argument that Linux passes to a program.
const maxArgument = 128<<10 - 1

// These scripts run a command that is not passed as an argument. They read it into
// the variable that -c would set and close the descriptor, so that the command
// sees what it would under -c.
const (
	loadFromDescriptor = `IFS= read -r -d '' BASH_EXECUTION_STRING <&3; exec 3<&-; eval -- "$BASH_EXECUTION_STRING"`
	loadFromStdin      = `IFS= read -r -d '' BASH_EXECUTION_STRING; exec </dev/null; eval -- "$BASH_EXECUTION_STRING"`
)

// IsBash reports whether the shell is Bash, going by its name.
func (s Shell) IsBash() bool {
	name := s.Path[strings.LastIndexAny(s.Path, `/\`)+1:]
	if s.windows {
		name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	}
	return name == "bash"
}

// Invocation returns the argv that has the shell run command, unchanged. Where
// an argument cannot carry it, it comes back as script, which the shell expects
// on descriptor 3, or on Windows on stdin.
func (s Shell) Invocation(command string) (args []string, script string) {
	args = append(make([]string, 0, 6), s.Path)
	if s.IsBash() {
		args = append(args, "--noprofile", "--norc")
	}
	long := len(command) > maxArgument
	switch {
	case s.windows && s.IsBash():
		// Bash splits a Windows command line by rules of its own, which eat
		// backslashes and expand globs.
		return append(args, "-c", loadFromStdin), command
	case long && s.IsBash():
		return append(args, "-c", loadFromDescriptor), command
	case long && !s.windows:
		return append(args, "/dev/fd/3"), command
	case strings.HasPrefix(command, "-") || strings.HasPrefix(command, "+"):
		return append(args, "-c", "--", command), ""
	}
	return append(args, "-c", command), ""
}
