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
)

// A project's file comes with a clone, and is read before anyone has looked at it.
const (
	maxProjectBytes = 64 << 10
	// maxProjectPatterns counts each alternative of a path pattern's braces.
	maxProjectPatterns = 5000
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
}

// projectSettings are the settings that a project's file may write. Each only adds.
var projectSettings = []string{
	"policy.presets",
	"environment.set", "environment.unset", "environment.secret", "environment.public",
	"sandbox.writable", "sandbox.hidden", "sandbox.read_only", "sandbox.visible", "sandbox.outside",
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
	needsTrust := len(p.written) > 0 || len(p.policy.Tests) > 0 ||
		slices.ContainsFunc(p.policy.Rules, func(rule *policy.Definition) bool { return !holdsAtOnce(rule) })
	return needsTrust && !p.Trusted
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

func (c *Config) addTrusted(p *Project) {
	c.Policy.Tests = slices.Concat(c.Policy.Tests, p.policy.Tests)
	c.Policy.Presets = slices.Concat(c.Policy.Presets, p.policy.Presets)
	env := &c.Environment
	env.Set = withEntries(env.Set, p.environment.Set)
	env.Unset = union(env.Unset, p.environment.Unset)
	env.Secret = union(env.Secret, p.environment.Secret)
	env.Public = union(env.Public, p.environment.Public)

	p.addToSandbox(&c.Sandbox)
	for i := range c.Agents {
		p.addToSandbox(&c.Agents[i].Sandbox)
	}
}

func (p *Project) addToSandbox(s *Sandbox) {
	fromFile := func(paths []string) []string {
		paths = slices.Clone(paths)
		for i, path := range paths {
			if !filepath.IsAbs(path) {
				paths[i] = filepath.Join(filepath.Dir(p.Path), path)
			}
		}
		return paths
	}
	s.Writable = union(s.Writable, p.sandbox.Writable)
	s.Hidden = union(s.Hidden, p.sandbox.Hidden)
	s.ReadOnly = union(s.ReadOnly, fromFile(p.sandbox.ReadOnly))
	s.Visible = union(s.Visible, fromFile(p.sandbox.Visible))
	s.Outside = slices.Concat(s.Outside, p.sandbox.Outside)
}

// Projects returns the projects' files that c includes, outermost first.
func (c *Config) Projects() []*Project { return c.projects }

// SameVariables reports whether two environments set and unset the same.
func (e Environment) SameVariables(other Environment) bool {
	return maps.Equal(e.Set, other.Set) && slices.Equal(e.Unset, other.Unset)
}
