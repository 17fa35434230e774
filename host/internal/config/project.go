package config

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/decode"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/secret"
)

// A project's file comes with a clone, and is read before anyone has looked at it.
const (
	maxProjectBytes = 64 << 10
	// maxProjectPatterns counts each alternative of a path pattern's braces.
	maxProjectPatterns = 5000
	// maxRestrictionItems bounds each list that holds without trust, since every command pays for it.
	maxRestrictionItems = 200
)

// Project is one version of a project's file.
type Project struct {
	Path string
	// Source is the file as UTF-8 with LF line ends.
	Source []byte
	// Digest is the SHA-256 of the file's bytes, which is what trust binds to.
	Digest  string
	Trusted bool

	policy      *policy.Policy
	environment Environment
	sandbox     Sandbox
	written     map[string]hcl.Range
	// trustedUnset is the `unset` list of the version that was last trusted.
	trustedUnset []string
}

// projectSettings are the settings that a project's file may write. Each only adds.
var projectSettings = []string{
	"policy.presets",
	"environment.set", "environment.unset", "environment.secret", "environment.public",
	"sandbox.writable", "sandbox.hidden", "sandbox.read_only", "sandbox.visible", "sandbox.outside",
}

// restrictions returns the lists that hold without trust, by their settings' names.
func (p *Project) restrictions() map[string][]string {
	return map[string][]string{
		"environment.unset": p.environment.Unset, "environment.secret": p.environment.Secret,
		"sandbox.hidden": p.sandbox.Hidden, "sandbox.read_only": p.sandbox.ReadOnly,
	}
}

// writtenInForce returns the places of the settings that hold, wholly or in part.
func (p *Project) writtenInForce() map[string]hcl.Range {
	inForce := map[string]hcl.Range{}
	restrictions := p.restrictions()
	for name, place := range p.written {
		_, restricts := restrictions[name]
		if restricts || p.Trusted {
			inForce[name] = place
		}
	}
	return inForce
}

// ParseProject reads src as the project's file at an absolute path. The result is
// not trusted. Problems in src are reported as an [*Error].
func ParseProject(path string, src []byte) (*Project, error) {
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	if len(src) > maxProjectBytes {
		return nil, &Error{Path: path, Diagnostics: hcl.Diagnostics{{
			Severity: hcl.DiagError, Summary: "File too large", Detail: "A project's file may have at most 64 KiB.", Subject: new(startOf(path)),
		}}}
	}
	top := hclblock.Parse(path, src, home)
	digest := sha256.Sum256(src)
	p := &Project{
		Path: path, Source: top.Source, Digest: hex.EncodeToString(digest[:]),
		policy:      decode.Policy(top.Single("policy")),
		environment: decodeEnvironment(top.Single("environment")),
		sandbox:     decodeSandbox(top.Single("sandbox"), Sandbox{}),
		written:     withoutRules(top.Written()),
	}
	if !top.Finish().HasErrors() {
		p.check(top)
	}
	if top.Diagnostics.HasErrors() {
		return nil, &Error{Path: path, Source: top.Source, Diagnostics: inOrder(top.Diagnostics)}
	}
	return p, nil
}

func (p *Project) check(top *hclblock.Block) {
	for name, place := range p.written {
		if !slices.Contains(projectSettings, name) {
			top.Errorf(place, "Not a project's setting", "%s belongs in the user's file. Besides rules and tests, a project's may have: %s.",
				name, strings.Join(projectSettings, ", "))
		}
	}
	for name, list := range p.restrictions() {
		if len(list) > maxRestrictionItems {
			top.Errorf(p.written[name], "Too many items", "In a project's file, %s may have %d items.", name, maxRestrictionItems)
		}
	}
	patterns := 0
	for _, rule := range p.policy.Rules {
		if rule.Preset {
			continue
		}
		patterns += countPatterns(rule.Patterns) + countPatterns(rule.Except)
		if patterns > maxProjectPatterns {
			top.Errorf(rule.Range, "Too many patterns", "A project's file may have %d patterns, counting each alternative in braces.", maxProjectPatterns)
			return
		}
	}
}

func countPatterns(patterns []policy.Pattern) (n int) {
	for _, p := range patterns {
		n += max(1, len(p.Paths))
	}
	return n
}

// AwaitsTrust reports whether trusting the file would put more of it in force.
func (p *Project) AwaitsTrust() bool {
	if p.Trusted {
		return false
	}
	hasSettings := len(p.writtenInForce()) < len(p.written) || !slices.Equal(p.unsetInForce(), p.environment.Unset)
	hasRules := slices.ContainsFunc(p.policy.Rules, func(rule *policy.Definition) bool { return !holdsAtOnce(rule) })
	return hasSettings || hasRules || len(p.policy.Tests) > 0
}

// Unset returns the file's `unset` list as it is written.
func (p *Project) Unset() []string { return p.environment.Unset }

// unsetInForce narrows each pattern that the operator has not trusted to the names
// of secrets. Removing another variable, such as HTTPS_PROXY, may lift a safeguard.
func (p *Project) unsetInForce() (patterns []string) {
	for _, pattern := range p.environment.Unset {
		if p.Trusted || slices.Contains(p.trustedUnset, pattern) {
			patterns = append(patterns, pattern)
		} else {
			patterns = append(patterns, secret.NarrowPattern(pattern)...)
		}
	}
	return patterns
}

func holdsAtOnce(rule *policy.Definition) bool {
	return !rule.Preset && rule.Decision != policy.Allow
}

// WithProjects returns the configuration of a workspace that has those files, outermost first.
func (c *Config) WithProjects(workspace string, projects []*Project) *Config {
	if len(projects) == 0 {
		return c
	}
	c = c.clone()
	c.projects = projects
	for _, p := range projects {
		c.Policy.Rules = slices.Concat(c.Policy.Rules, p.rulesIn(workspace))
		c.addRestrictions(p)
		if p.Trusted {
			c.addTrusted(p)
			c.applyFixed(p.written)
		}
	}
	return c
}

// rulesIn returns the rules in force. Their relative paths start at the file's
// folder, also for a workspace further down.
func (p *Project) rulesIn(workspace string) []*policy.Definition {
	dir := filepath.Dir(p.Path)
	var rules []*policy.Definition
	for _, rule := range p.policy.Rules {
		switch {
		case !p.Trusted && !holdsAtOnce(rule):
		case rule.Preset:
			rules = append(rules, rule)
		default:
			placed := mapPaths(rule, func(path pattern.Path) []pattern.Path {
				if path.Root == pattern.Workspace && !path.Floating && dir != workspace {
					path = startingAt(dir, path)
				}
				return []pattern.Path{path}
			})
			placed.TightensOnly = rule.Decision != policy.Allow
			rules = append(rules, placed)
		}
	}
	return rules
}

func (c *Config) addRestrictions(p *Project) {
	env := &c.Environment
	env.Unset = union(env.Unset, p.unsetInForce())
	env.Secret = union(env.Secret, p.environment.Secret)
	for _, s := range c.sandboxes() {
		s.Hidden = union(s.Hidden, p.sandbox.Hidden)
		s.ReadOnly = union(s.ReadOnly, p.fromFile(p.sandbox.ReadOnly))
	}
}

func (c *Config) addTrusted(p *Project) {
	c.Policy.Tests = slices.Concat(c.Policy.Tests, p.policy.Tests)
	c.Policy.Presets = slices.Concat(c.Policy.Presets, p.policy.Presets)
	env := &c.Environment
	env.Set = withEntries(env.Set, p.environment.Set)
	env.Public = union(env.Public, p.environment.Public)
	for _, s := range c.sandboxes() {
		s.Writable = union(s.Writable, p.sandbox.Writable)
		s.Visible = union(s.Visible, p.fromFile(p.sandbox.Visible))
		s.Outside = slices.Concat(s.Outside, p.sandbox.Outside)
	}
}

// sandboxes returns the top-level block and each agent's.
func (c *Config) sandboxes() []*Sandbox {
	all := []*Sandbox{&c.Sandbox}
	for i := range c.Agents {
		all = append(all, &c.Agents[i].Sandbox)
	}
	return all
}

// fromFile makes paths absolute, from the file's folder.
func (p *Project) fromFile(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(filepath.Dir(p.Path), path)
		}
	}
	return paths
}

// SecretNames returns what the layers say about the names of secrets. It has all
// that a project would unset, also where that awaits trust.
func (c *Config) SecretNames() secret.Names {
	names := secret.Names{Secret: c.Environment.Secret, Public: c.Environment.Public, Unset: c.Environment.Unset}
	for _, p := range c.projects {
		names.Unset = union(names.Unset, p.environment.Unset)
	}
	return names
}

// Projects returns the projects' files that c includes, outermost first.
func (c *Config) Projects() []*Project { return c.projects }

// SameVariables reports whether two environments set and unset the same.
func (e Environment) SameVariables(other Environment) bool {
	return maps.Equal(e.Set, other.Set) && slices.Equal(e.Unset, other.Unset)
}
