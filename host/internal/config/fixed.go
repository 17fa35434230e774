package config

import (
	"maps"
	"path"
	"slices"
	"time"

	"github.com/errand/errand/host/internal/policy"
)

// fixer gives one setting of a later layer the value that the machine's file
// leaves it. Written says that the later layer names the setting. The result
// says that its value did not stand.
type fixer[Block any] func(later, machine *Block, written bool) (overruled bool)

// fixers has the settings that the machine's file can fix, but for the sandbox's.
var fixers = map[string]fixer[Config]{
	"execution.enabled":              atMost(func(c *Config) *bool { return &c.Execution.Enabled }, both),
	"execution.timeout_seconds":      atMost(func(c *Config) *time.Duration { return &c.Execution.Timeout }, shorter),
	"execution.output_bytes":         atMost(func(c *Config) *int { return &c.Execution.OutputBytes }, smaller),
	"execution.max_concurrent_calls": atMost(func(c *Config) *int { return &c.Execution.MaxConcurrent }, smaller),

	"environment.login_shell": exactly(func(c *Config) *bool { return &c.Environment.LoginShell }),
	"environment.set":         fixSet,
	"environment.unset":       fixUnset,
	"environment.secret":      atLeast(func(c *Config) *[]string { return &c.Environment.Secret }),
	"environment.public":      only(func(c *Config) *[]string { return &c.Environment.Public }),

	"approvals.timeout_seconds": exactly(func(c *Config) *time.Duration { return &c.Approvals.Timeout }),
	"approvals.wait_seconds":    exactly(func(c *Config) *time.Duration { return &c.Approvals.Wait }),
	"approvals.elicitation":     atMost(func(c *Config) *bool { return &c.Approvals.Elicitation }, both),

	"record.retain_days": exactly(func(c *Config) *int { return &c.Record.RetainDays }),
	"record.max_bytes":   exactly(func(c *Config) *int64 { return &c.Record.MaxBytes }),

	"history.enabled":        exactly(func(c *Config) *bool { return &c.History.Enabled }),
	"history.max_file_bytes": exactly(func(c *Config) *int64 { return &c.History.MaxFileBytes }),
	"history.max_bytes":      exactly(func(c *Config) *int64 { return &c.History.MaxBytes }),

	"policy.default":           strictest(func(c *Config) *policy.Decision { return &c.Policy.Default }),
	"policy.outside_workspace": strictest(func(c *Config) *policy.Decision { return &c.Policy.OutsideWorkspace }),
	"policy.unanalyzed":        strictest(func(c *Config) *policy.Decision { return &c.Policy.Unanalyzed }),
	"policy.sandboxed":         fixSandboxed,
}

// sandboxFixers apply to the top-level block and to each agent's.
var sandboxFixers = map[string]fixer[Sandbox]{
	"sandbox.enabled":   atMost(func(s *Sandbox) *bool { return &s.Enabled }, either),
	"sandbox.network":   atMost(func(s *Sandbox) *Network { return &s.Network }, smaller),
	"sandbox.hidden":    atLeast(func(s *Sandbox) *[]string { return &s.Hidden }),
	"sandbox.read_only": atLeast(func(s *Sandbox) *[]string { return &s.ReadOnly }),
	"sandbox.writable":  only(func(s *Sandbox) *[]string { return &s.Writable }),
	"sandbox.visible":   only(func(s *Sandbox) *[]string { return &s.Visible }),
	"sandbox.outside":   fixOutside,
}

func both(a, b bool) bool      { return a && b }
func either(a, b bool) bool    { return a || b }
func smaller[T ~int](a, b T) T { return min(a, b) }

// shorter takes zero for no limit.
func shorter(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// stricter takes the empty decision for the mildest.
func stricter(a, b policy.Decision) policy.Decision {
	order := []policy.Decision{policy.Allow, policy.Ask, policy.Deny}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// exactly fixes a setting that has no stricter value.
func exactly[Block any, T comparable](field func(*Block) *T) fixer[Block] {
	return atMost(field, func(_, machine T) T { return machine })
}

// atMost gives the machine's value, unless the later layer writes a tighter one.
func atMost[Block any, T comparable](field func(*Block) *T, tighter func(later, machine T) T) fixer[Block] {
	return func(later, machine *Block, written bool) bool {
		before, value := *field(later), *field(machine)
		if written {
			value = tighter(before, value)
		}
		*field(later) = value
		return value != before
	}
}

// strictest is for a decision. One that is not written may follow from the
// user's `default`, so the machine's never loosens it.
func strictest(field func(*Config) *policy.Decision) fixer[Config] {
	return func(later, machine *Config, _ bool) bool {
		return atMost(field, stricter)(later, machine, true)
	}
}

func fixSandboxed(later, machine *Config, _ bool) bool {
	before := later.Policy.Sandboxed
	if before == "" {
		// Unset, it leaves the decision to these two.
		p := later.Policy
		limit := machine.Policy.Sandboxed
		if stricter(p.Default, limit) == p.Default && stricter(p.Unanalyzed, limit) == p.Unanalyzed {
			return false
		}
		p.Sandboxed = stricter(limit, stricter(p.Default, p.Unanalyzed))
		return false
	}
	later.Policy.Sandboxed = stricter(before, machine.Policy.Sandboxed)
	return later.Policy.Sandboxed != before
}

// atLeast is for a list that restricts. Later layers may add to it.
func atLeast[Block any](field func(*Block) *[]string) fixer[Block] {
	return func(later, machine *Block, _ bool) bool {
		*field(later) = union(*field(machine), *field(later))
		return false
	}
}

// only is for a list that grants. Later layers cannot add to it.
func only[Block any](field func(*Block) *[]string) fixer[Block] {
	return func(later, machine *Block, _ bool) bool {
		granted := *field(machine)
		overruled := len(union(granted, *field(later))) > len(granted)
		*field(later) = granted
		return overruled
	}
}

func fixOutside(later, machine *Sandbox, _ bool) bool {
	overruled := slices.ContainsFunc(later.Outside, func(wanted RunPattern) bool {
		return !slices.ContainsFunc(machine.Outside, func(granted RunPattern) bool { return granted.Text == wanted.Text })
	})
	later.Outside = machine.Outside
	return overruled
}

func fixSet(later, machine *Config, _ bool) bool {
	later.Environment.Set = withEntries(later.Environment.Set, machine.Environment.Set)
	return false
}

// fixUnset also keeps a later `set` from bringing a variable back.
func fixUnset(later, machine *Config, _ bool) bool {
	later.Environment.Unset = union(machine.Environment.Unset, later.Environment.Unset)
	later.Environment.Set = maps.Clone(later.Environment.Set)
	maps.DeleteFunc(later.Environment.Set, func(name, _ string) bool {
		_, fixed := machine.Environment.Set[name]
		return !fixed && matchesAny(machine.Environment.Unset, name)
	})
	return false
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a malformed pattern was refused
		return matched
	})
}

// withEntries returns a new map of the entries of both, those of added winning.
func withEntries(base, added map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, added)
	return all
}
