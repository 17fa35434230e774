// Package sandbox confines a command and all that it starts, on Linux.
//
// Landlock confines files, signals and Unix sockets. A seccomp filter refuses
// network sockets and the ways around both, and hands the calls that change a
// file's mode, owner or times, which Landlock does not see, to a broker that
// makes them only in writable folders.
//
// The plugin turns a [Spec] into [Rules], or refuses. The command's supervisor
// then applies them with a [Launcher], to one short-lived thread that starts the
// command. Supervisors import this package, so it must stay quick to initialize.
package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// Spec is the boundary that an operator asks for. Its paths are absolute.
type Spec struct {
	// Workspace and Writable may be written.
	Workspace string
	Writable  []string
	// Hidden may not be read, and Protected may not be written.
	Hidden, Protected []string
	// TempBase is the folder in which private temporary folders are made.
	TempBase string
	// Network allows IP sockets.
	Network bool
}

// Rules are a boundary that this machine can enforce. Their paths hold no
// symbolic links.
type Rules struct {
	Writable, Hidden []string
	TempBase         string
	Network          bool
	// ABI is the version of Landlock to use.
	ABI int
}

// abiScopes is the version of Landlock from which it confines signals.
const abiScopes = 6

// NeedSession reports whether the command must have a session of its own. Before
// Landlock confined signals, it could else join its supervisor's process group
// and signal that.
func (r *Rules) NeedSession() bool { return r.ABI < abiScopes }

// Prepare returns the rules that enforce spec, or an error that says why none
// can and what would help. It changes nothing.
func Prepare(spec *Spec) (*Rules, error) {
	abi, err := landlockVersion()
	if err != nil {
		return nil, err
	}
	rules, err := layOut(spec)
	if err != nil {
		return nil, err
	}
	rules.ABI = abi
	return rules, nil
}

// Level says what this machine would enforce a sandbox with, or why it cannot.
func Level() (string, error) {
	abi, err := landlockVersion()
	return level(abi), err
}

func level(abi int) string { return fmt.Sprintf("Landlock ABI %d and seccomp", abi) }

// String says in one line what the rules enforce.
func (r *Rules) String() string {
	network := "no network"
	if r.Network {
		network = "network allowed"
	}
	return fmt.Sprintf("%s; %s; writable: %s, $TMPDIR; hidden: %s",
		level(r.ABI), network, strings.Join(r.Writable, ", "), strings.Join(r.Hidden, ", "))
}

// Explains reports whether output holds an error that the rules may have caused.
func (r *Rules) Explains(output string) bool {
	signs := []string{"permission denied", "operation not permitted", "permissionerror", "eacces", "eperm:", "bad system call"}
	if !r.Network {
		// Resolvers do not say why they could not ask.
		signs = append(signs, "could not resolve", "failure in name resolution", "eai_again", "couldn't connect", "could not connect")
	}
	output = strings.ToLower(output)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
}

// Refusal is why a boundary cannot be enforced.
type Refusal struct {
	// Reason is the obstacle, and Fix what the operator can do about it.
	Reason, Fix string
}

// Error returns the reason and the fix.
func (r *Refusal) Error() string { return r.Reason + "; the operator can " + r.Fix }
