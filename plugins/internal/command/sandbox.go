package command

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// pathsInResult is small because a model reads every result, and presets add dozens of caches.
const pathsInResult = 3

// DescribeSandbox says what is enforced on a job, or returns "" if the sandbox is off.
func DescribeSandbox(call *sdk.Call, job *executor.Job) string {
	switch {
	case job.Sandbox != nil:
		return executor.Describe(call.Execution.Sandbox, job.Sandbox, pathsInResult)
	case call.Execution.Sandbox != nil:
		return "none; the command was approved to run unsandboxed"
	}
	return ""
}

// unwritableIn returns the planner's test of whether a sandbox stops every write
// at and below a path, or nil if there is no sandbox.
func unwritableIn(box *sdk.Sandbox, workspace string) func(string) bool {
	if box == nil {
		return nil
	}
	return func(path string) bool {
		written, err := fspath.Resolve(path, false)
		if err != nil || written.Opaque {
			return false
		}
		for _, name := range append([]string{workspace, box.TempDir, "/dev"}, box.Writable...) {
			root, err := fspath.Resolve(name, false)
			if err != nil || fspath.Within(written.Target, root.Target) || fspath.Within(root.Target, written.Target) {
				return false
			}
			// The command could remove such a link, or point it elsewhere.
			if slices.ContainsFunc(written.Hops, func(hop fspath.Hop) bool { return fspath.Within(hop.Link, root.Target) }) {
				return false
			}
		}
		return true
	}
}

// planConnections adds the hosts that the caller names to a plan's effects. It
// takes out those of the command's own URLs that the sandbox keeps on this side,
// since nobody should be asked about a connection that cannot leave.
func planConnections(effects []sdk.Effect, hosts []string, box *sdk.Sandbox) ([]sdk.Effect, error) {
	if box != nil && !box.Network {
		if !box.Connect && len(hosts) > 0 {
			return nil, sdk.Errorf(sdk.CodeDenied, "the sandbox has no network, so connect cannot open a host; "+
				"the operator can set `network = \"policy\"` in the sandbox block")
		}
		effects = slices.DeleteFunc(effects, func(e sdk.Effect) bool {
			return e.Kind == sdk.KindConnect && (!box.Connect || isLoopback(e.Host))
		})
	} else {
		// The whole network is open, so an allow rule for a URL's host would bind nothing.
		for i := range effects {
			if effects[i].Kind == sdk.KindConnect {
				effects[i].Possible = true
			}
		}
	}
	for _, host := range hosts {
		effects = append(effects, sdk.Connect(host))
	}
	return effects, nil
}

func isLoopback(endpoint string) bool {
	host, _, err := net.SplitHostPort(endpoint)
	if err != nil {
		host = strings.Trim(endpoint, "[]")
	}
	addr, _ := netip.ParseAddr(host) // a name gives the zero Addr, which is neither
	return strings.EqualFold(host, "localhost") || addr.IsLoopback() || addr.IsUnspecified()
}

// These are messages, in lower case, that programs print when the sandbox stops
// them. A regular expression of them all would take 30 ms for 64 KiB of output.
var (
	// Source code holds the texts of errno too, but seldom after a colon or the like.
	errnoTexts = []string{"permission denied", "operation not permitted", "read-only file system", "device or resource busy"}
	fileSigns  = []string{
		"permissionerror", "eacces:", "eacces,", "eperm:", "eperm,", "erofs:", "erofs,", "ebusy:", "ebusy,",
		"bad system call", "could not write config file",
	}
	// Resolvers do not say why they could not ask.
	networkSigns = []string{
		"could not resolve", "failure in name resolution", "eai_again", "network is unreachable", "enetunreach",
		"unknownhostexception", ":53: ", "couldn't connect", "could not connect",
	}
	agentSigns = []string{"connecting to agent", "your authentication agent", "connect to the agent", "permission denied (publickey"}
)

func containsAny(output string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
}

func hasFileError(output string) bool {
	for _, text := range errnoTexts {
		pieces := strings.Split(output, text)
		for _, before := range pieces[:len(pieces)-1] {
			before = strings.TrimSuffix(before, " ")
			if strings.TrimRight(before, ":](-") != before {
				return true
			}
		}
	}
	return containsAny(output, fileSigns)
}

// Explain returns a note for output that holds an error which the sandbox may
// have caused, and otherwise "". It goes by the text alone, because a pipe hides
// the exit code and `2>&1` the stream.
func Explain(box *sdk.Sandbox, output string) string {
	const intro = "The sandbox may have caused this: "
	if output == "" {
		return ""
	}
	output = strings.ToLower(output)
	fileError := hasFileError(output)
	switch {
	case containsAny(output, agentSigns):
		return intro + "it keeps commands from the SSH and GPG agents, and from hidden keys."
	case fileError && box.Namespaces:
		return cmp.Or(explainGit(output), intro+"it allows writes only in the workspace, $TMPDIR and the writable paths, "+
			"keeps git's hooks and configuration read-only, and blocks what the policy denies.")
	case fileError:
		return intro + "it blocks writes outside the workspace and $TMPDIR, reads of hidden paths and listings of the folders " +
			"above them, and the network unless that is allowed."
	case box.Network || !containsAny(output, networkSigns):
		return ""
	case box.Connect:
		return intro + `other machines are reached only through $HTTPS_PROXY, and this machine's services only with connect: ["localhost:PORT"].`
	}
	return intro + "it has no network."
}

// hasReadOnlyError reports whether a line has one of the signs, and an error that a read-only mount gives.
func hasReadOnlyError(output string, signs ...string) bool {
	for line := range strings.Lines(output) {
		if containsAny(line, []string{"read-only file system", "device or resource busy"}) && containsAny(line, signs) {
			return true
		}
	}
	return false
}

// explainGit says how to finish what git has left half done, or returns "".
// Git goes on after these errors, and often reports success.
func explainGit(output string) string {
	var notes []string
	if hasReadOnlyError(output, ": unable to unlink ", ": unable to create file ", ": unable to create symlink ", ": cannot create directory at ") {
		notes = append(notes, "Git could not update the files that its errors name, because the sandbox keeps them read-only. "+
			"The working tree is only partly updated, whatever the exit code, so check `git status` before you commit. "+
			"If git switched branches, finish outside the sandbox: `git restore` those files, or remove those that the branch lacks. "+
			"If git stopped, put back what it changed, and repeat the command outside the sandbox.")
	}
	if hasReadOnlyError(output, ": could not write config file ") && strings.Contains(output, ".git/") {
		notes = append(notes, "Git saved no setting, because the sandbox keeps git's hooks and configuration read-only. "+
			"If the command created, renamed or deleted a branch, that took effect, but no upstream was recorded, whatever git printed. "+
			"Name the remote and the branch when you pull or push. `git branch -u`, `git config` and `git remote` can save settings only outside the sandbox.")
	}
	return strings.Join(notes, " ")
}
