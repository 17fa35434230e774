// Package sandbox confines one command and all that it starts.
//
// A plugin turns a [Spec] into [Rules], or refuses. The command's supervisor then
// applies them with a [Launcher]. What the commands of a session share, its
// mounts and its network, is the work of package namespace.
//
// Only Linux has a Launcher. There, Landlock confines files, signals and Unix
// sockets. A seccomp filter refuses other sockets and the ways around both, and
// hands the system calls that Landlock cannot judge to a broker in the supervisor.
//
// Supervisors import this package, so it must stay quick to initialize.
package sandbox

// Spec is the boundary that an operator asks for. Its paths are absolute.
type Spec struct {
	// Workspace, Writable and TempDir may be written. TempDir may be empty.
	Workspace string
	Writable  []string
	TempDir   string
	// Hidden may not be read, and Protected may not be written.
	Hidden, Protected []string
	// Reserved may not be created, though they lie in a writable folder.
	Reserved []string
	// Network allows the machine's network.
	Network bool
	// Namespaces says that the command runs in its session's namespaces. Their
	// mounts then guard Hidden and Protected, and without Network the command
	// still has the session's own loopback.
	Namespaces bool
}

// Rules are a boundary that this machine can enforce. Their paths hold no
// symbolic links.
type Rules struct {
	Writable, Hidden, Reserved []string
	TempDir                    string
	// IPSockets allows sockets of IPv4 and IPv6.
	IPSockets bool
	// OwnNetwork says that the command is in its session's network namespace.
	OwnNetwork bool
	// Namespaces is as in [Spec].
	Namespaces bool
	// Version is that of the system's mechanism, as [Mechanism] names it.
	Version int
}

// Prepare returns the rules that enforce spec, or a [*Refusal] that says why
// none can and what would help. It changes nothing.
func Prepare(spec *Spec) (*Rules, error) {
	version, err := systemVersion()
	if err != nil {
		return nil, err
	}
	rules, err := layOut(spec)
	if err != nil {
		return nil, err
	}
	rules.Version = version
	return rules, nil
}

// Mechanism names what this machine would confine a command with, or returns a
// [*Refusal] that says why it cannot.
func Mechanism() (string, error) {
	version, err := systemVersion()
	return mechanismName(version), err
}

// Mechanism names what enforces the rules.
func (r *Rules) Mechanism() string {
	if r.Namespaces {
		return "namespaces, " + mechanismName(r.Version)
	}
	return mechanismName(r.Version)
}

// Refusal is why a boundary cannot be enforced.
type Refusal struct {
	// Reason is the obstacle, and Fix what the operator can do about it.
	Reason, Fix string
}

// Error returns the reason and the fix.
func (r *Refusal) Error() string { return r.Reason + "; the operator can " + r.Fix }
