package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/decode"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
)

// machine is the machine's file, decoded.
type machine struct {
	// config has the file's values, and the defaults where it has none.
	config *Config
	// fixed has the place of each setting that the file fixes. One that is only
	// implied has the place of what implies it.
	fixed map[string]hcl.Range
}

// loadMachine returns nil if the machine has no file.
func loadMachine(path string) (*machine, error) {
	src, err := ReadFile(path)
	return parseMachine(path, src, err)
}

// parseMachine takes the outcome of reading the machine's file.
func parseMachine(path string, src []byte, readErr error) (*machine, error) {
	if errors.Is(readErr, fs.ErrNotExist) && brokenLink(path) == "" {
		return nil, nil
	}
	if readErr != nil {
		// The cause is not wrapped, since callers take a missing file for the user's.
		return nil, fmt.Errorf("%v; the machine's administrator must make %s a file that every user can read", readErr, path) //nolint:errorlint // see above
	}
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	top := hclblock.Parse(path, src, home)
	c := &Config{Path: path, Exists: true, Source: top.Source, Version: Version(src), Home: home}
	if RefuseEmpty(path, src) != nil {
		top.Errorf(startOf(path), "The file is empty", "Its rules may have been lost. Restore it, remove it, or put a comment in it.")
	}
	c.Execution = decodeExecution(top.Single("execution"))
	c.Environment = decodeEnvironment(top.Single("environment"))
	c.Record = decodeRecord(top.Single("record"))
	c.History = decodeHistory(top.Single("history"), StandardPlugins())
	c.Sandbox = decodeSandbox(top.Single("sandbox"), Sandbox{})
	c.Approvals = decodeApprovals(top.Single("approvals"), StandardPlugins())
	policyBlock := top.Single("policy")
	c.Policy = decode.Policy(policyBlock)
	c.Policy.Rules = machineRules(policyBlock, c.Policy.Rules)
	c.written = withoutRules(top.Written())

	m := &machine{config: c, fixed: maps.Clone(c.written)}
	delete(m.fixed, "policy.presets")
	if err := c.Refuse(top.Finish()); err != nil {
		return nil, err
	}
	for name, place := range m.fixed {
		if fixers[name] == nil && sandboxFixers[name] == nil {
			top.Errorf(place, "Setting cannot be fixed", "%s is for each user to set. Remove it from the machine's file.", name)
		}
	}
	if err := c.Refuse(top.Diagnostics); err != nil {
		return nil, err
	}
	m.fixImplied()
	if account, err := user.Current(); err == nil && filepath.IsAbs(account.HomeDir) && account.HomeDir != home {
		m.addHome(account.HomeDir)
	}
	return m, nil
}

func startOf(path string) hcl.Range {
	return hcl.Range{Filename: path, Start: hcl.InitialPos, End: hcl.InitialPos}
}

// machineRules returns the deny and ask rules, those of presets as the file's own, so that none yields.
func machineRules(b *hclblock.Block, rules []*policy.Definition) []*policy.Definition {
	var kept []*policy.Definition
	for _, rule := range rules {
		switch {
		case rule.Decision == policy.Allow && rule.Preset:
			continue
		case rule.Decision == policy.Allow:
			b.Errorf(rule.Range, "The machine's file cannot allow",
				"It holds deny and ask rules. To make room in one, give it an except list; allow rules belong in the user's file.")
		case rule.Agents != nil:
			b.Errorf(rule.Range, "The machine's rules bind every agent", "Remove the agents list, which a user could escape by renaming an agent.")
		}
		own := *rule
		own.TightensOnly = true
		if rule.Preset {
			own.Preset = false
			own.File = b.Path
			own.Line = b.RangeOf("presets").Start.Line
		}
		kept = append(kept, &own)
	}
	return kept
}

// fixImplied also fixes the settings by which a later layer could undo what the file says.
func (m *machine) fixImplied() {
	imply := func(cause, setting string) bool {
		place, hasCause := m.fixed[cause]
		_, already := m.fixed[setting]
		if hasCause && !already {
			m.fixed[setting] = place
		}
		return hasCause && !already
	}
	p := m.config.Policy
	if p.Default == policy.Deny {
		imply("policy.default", "policy.outside_workspace")
		imply("policy.default", "policy.unanalyzed")
	}
	// `sandboxed` takes the place of `default` and `unanalyzed` in the sandbox.
	if _, written := m.fixed["policy.sandboxed"]; !written {
		if imply("policy.default", "policy.sandboxed") {
			p.Sandboxed = p.Default
		}
		if _, fixed := m.fixed["policy.unanalyzed"]; fixed {
			imply("policy.unanalyzed", "policy.sandboxed")
			p.Sandboxed = stricter(p.Unanalyzed, p.Sandboxed)
		}
	}
	imply("environment.secret", "environment.public")
	if m.config.Sandbox.Enabled {
		imply("sandbox.enabled", "sandbox.outside")
	}
	for _, rule := range p.Rules {
		deniesReading := rule.Decision == policy.Deny && slices.ContainsFunc(rule.Patterns, func(p policy.Pattern) bool { return p.Kind == policy.KindRead })
		if _, fixed := m.fixed["sandbox.visible"]; deniesReading && !fixed {
			line := hcl.Pos{Line: rule.Line, Column: 1}
			m.fixed["sandbox.visible"] = hcl.Range{Filename: rule.File, Start: line, End: line}
		}
	}
}

// addHome makes ~ stand for the account's home folder too, so that setting HOME escapes no rule.
func (m *machine) addHome(home string) {
	c := m.config
	for i, rule := range c.Policy.Rules {
		c.Policy.Rules[i] = mapPaths(rule, func(path pattern.Path) []pattern.Path {
			if path.Root != pattern.Home {
				return []pattern.Path{path}
			}
			return []pattern.Path{path, startingAt(home, path)}
		})
	}
	inBoth := func(paths []string) []string {
		all := slices.Clone(paths)
		for _, path := range paths {
			if rel, ok := fspath.Rel(path, c.Home); ok {
				all = append(all, filepath.Join(home, rel))
			}
		}
		return all
	}
	c.Sandbox.Hidden = inBoth(c.Sandbox.Hidden)
	c.Sandbox.ReadOnly = inBoth(c.Sandbox.ReadOnly)
}

// startingAt makes a path pattern absolute, with dir in the place of its root.
func startingAt(dir string, path pattern.Path) pattern.Path {
	path.Root = pattern.Absolute
	path.Prefix = filepath.ToSlash(filepath.Join(dir, path.Prefix))
	return path
}

// MachineSwitchesCommandsOff reports whether the machine's file does so, and where.
func (c *Config) MachineSwitchesCommandsOff() (hcl.Range, bool) {
	if c.machine == nil {
		return hcl.Range{}, false
	}
	place, fixed := c.machine.fixed["execution.enabled"]
	return place, fixed && !c.machine.config.Execution.Enabled
}

// under returns the user's configuration as the machine's file leaves it. m may be nil.
func (c *Config) under(m *machine) *Config {
	if m == nil {
		return c
	}
	c = c.clone()
	c.machine = m
	c.Policy.Rules = slices.Concat(m.config.Policy.Rules, c.Policy.Rules)
	c.Policy.Tests = slices.Concat(m.config.Policy.Tests, c.Policy.Tests)
	c.applyFixed(c.written)
	return c
}

// limitPresets keeps presets from adding to the lists that the machine fixes.
func (c *Config) limitPresets() {
	c.Policy.Presets = slices.Clone(c.Policy.Presets)
	for i := range c.Policy.Presets {
		preset := &c.Policy.Presets[i]
		if _, fixed := c.machine.fixed["sandbox.writable"]; fixed {
			preset.Writable = nil
		}
		if _, fixed := c.machine.fixed["sandbox.outside"]; fixed {
			preset.Outside = nil
		}
		if _, fixed := c.machine.fixed["sandbox.visible"]; fixed {
			preset.VisibleUnlessSecret = nil
		}
	}
}

// applyFixed gives the settings that the machine fixes their values, and warns
// at each of the given places whose value did not stand.
func (c *Config) applyFixed(places map[string]hcl.Range) {
	if c.machine == nil {
		return
	}
	c.limitPresets()
	c.overruled = maps.Clone(c.overruled)
	if c.overruled == nil {
		c.overruled = map[string]bool{}
	}
	for name, fixedAt := range c.machine.fixed {
		overrule := func(setting string) {
			place, written := places[setting]
			if !written {
				return
			}
			c.overruled[setting] = true
			c.Warnings = append(slices.Clip(c.Warnings), &hcl.Diagnostic{
				Severity: hcl.DiagWarning, Summary: "Fixed by the machine", Subject: &place,
				Detail: fmt.Sprintf("This does not take effect as written, because %s:%d fixes %s for every user. "+
					"Only the machine's administrator can loosen that.", fixedAt.Filename, fixedAt.Start.Line, name),
			})
		}
		_, written := c.written[name]
		if !strings.HasPrefix(name, "sandbox.") {
			if fixers[name](c, c.machine.config, written) {
				overrule(name)
			}
			continue
		}
		fix := sandboxFixers[name]
		if fix(&c.Sandbox, &c.machine.config.Sandbox, written) {
			overrule(name)
		}
		for i := range c.Agents {
			own := "agent." + c.Agents[i].Name + "." + name
			_, ownWritten := c.written[own]
			if fix(&c.Agents[i].Sandbox, &c.machine.config.Sandbox, written || ownWritten) {
				overrule(own)
			}
		}
	}
}
