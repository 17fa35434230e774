package policy

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/plaintext"
)

// DecodeOptions is what a policy needs to know of the rest of the configuration.
type DecodeOptions struct {
	// Home is the folder that `~` stands for.
	Home string
	// Agents are the names of the configured agents.
	Agents []string
	// Workspaces are the working directories of the agents that have one.
	Workspaces map[string]string
}

// The attributes of a rule that hold patterns.
const (
	kindRun   = "run"
	kindRead  = "read"
	kindWrite = "write"
	kindTool  = "tool"
)

// Decode reads a policy block, and reports every error in it. A nil block gives
// the defaults.
func Decode(block *hcl.Block, opts DecodeOptions) (*Policy, hcl.Diagnostics) {
	p := &Policy{Default: Ask, OutsideWorkspace: Ask, Unanalyzed: Ask, options: opts}
	if block == nil {
		return p, nil
	}
	d := decoder{home: opts.Home}
	content := d.content(block.Body, schema([]string{"default", "outside_workspace", "unanalyzed", "sandboxed", "presets"}, "allow", "ask", "deny", "test"))
	p.Default = d.decision(content.Attributes["default"], Ask)
	unset := Ask
	if p.Default == Deny {
		unset = Deny
	}
	p.OutsideWorkspace = d.decision(content.Attributes["outside_workspace"], unset)
	p.Unanalyzed = d.decision(content.Attributes["unanalyzed"], unset)
	p.Sandboxed = d.decision(content.Attributes["sandboxed"], "")
	for _, name := range d.list(content.Attributes["presets"]) {
		p.presets = append(p.presets, d.preset(name)...)
	}
	ruleSchema := schema([]string{kindRun, kindRead, kindWrite, kindTool, "except", "agents", "reason"})
	for _, inner := range content.Blocks {
		if inner.Type == "test" {
			p.Tests = append(p.Tests, d.test(inner))
		} else {
			p.rules = append(p.rules, d.rule(inner, ruleSchema))
		}
	}
	return p, d.diags
}

func schema(attributes []string, blocks ...string) *hcl.BodySchema {
	s := &hcl.BodySchema{}
	for _, name := range attributes {
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: name})
	}
	for _, name := range blocks {
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: name, LabelNames: []string{"name"}})
	}
	return s
}

func (d *decoder) rule(block *hcl.Block, schema *hcl.BodySchema) *rule {
	attributes := d.content(block.Body, schema).Attributes
	r := &rule{
		Rule:     Rule{Name: block.Labels[0], File: block.DefRange.Filename, Line: block.DefRange.Start.Line},
		decision: Decision(block.Type),
		agents:   d.list(attributes["agents"]),
		header:   block.DefRange,
	}
	r.reason, _ = d.text(attributes["reason"])
	r.why = "rule " + strconv.Quote(r.Name) + [...]string{" allows it", " asks about it", " denies it"}[r.decision.rank()]
	exceptions := d.list(attributes["except"])
	failures := make([]error, len(exceptions))
	fits := make([]bool, len(exceptions))
	for _, kind := range [...]string{kindRun, kindRead, kindWrite, kindTool} {
		if attributes[kind] == nil {
			continue
		}
		for _, item := range d.list(attributes[kind]) {
			r.sources = append(r.sources, source{item, kind})
			if err := r.add(kind, item.text, d.home); err != nil {
				d.badPattern(item, kind, err)
			}
		}
		// An exception is tried as every kind of pattern that its rule has.
		for i, item := range exceptions {
			failures[i] = r.except.add(kind, item.text, d.home)
			fits[i] = fits[i] || failures[i] == nil
		}
	}
	for i, item := range exceptions {
		if !fits[i] && failures[i] != nil {
			d.badPattern(item, "except", failures[i])
		}
	}
	return r
}

func (p *patterns) add(kind, text, home string) error {
	switch kind {
	case kindRun:
		run, err := pattern.ParseRun(text, home)
		if err == nil {
			p.run = append(p.run, run)
		}
		return err
	case kindTool:
		tool, err := pattern.ParseWord(text)
		if err == nil {
			p.tool = append(p.tool, tool)
		}
		return err
	}
	paths, err := pattern.ParsePath(text)
	if kind == kindRead {
		p.read = append(p.read, paths...)
	} else {
		p.write = append(p.write, paths...)
	}
	return err
}

func (d *decoder) badPattern(item located, kind string, err error) {
	d.fail(item.at, "Invalid "+kind+" pattern", fmt.Sprintf("%q is not a valid pattern: %v.", plaintext.Clip(item.text, 80), err))
}

func (d *decoder) test(block *hcl.Block) Test {
	s := schema([]string{"expect", "command", "tool", "input", "agent"})
	s.Attributes[0].Required = true
	attributes := d.content(block.Body, s).Attributes
	t := Test{Name: block.Labels[0], Expect: d.decision(attributes["expect"], ""), Range: block.DefRange}
	t.Agent, _ = d.text(attributes["agent"])
	reported := len(d.diags)
	t.Tool, _ = d.text(attributes["tool"])
	command, hasCommand := d.text(attributes["command"])
	input := attributes["input"]
	switch {
	case len(d.diags) > reported:
	case hasCommand == (t.Tool != "") || hasCommand && input != nil:
		d.fail(block.DefRange, "Invalid test", "A test has either a command, or a tool and its input.")
	case hasCommand:
		t.Tool, t.Input = CommandTool, CommandInput(command)
	case input == nil:
		t.Input = []byte("{}")
	default:
		value, ok := d.value(input.Expr)
		if !ok {
			break
		}
		var err error
		if t.Input, err = (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err != nil || !value.Type().IsObjectType() {
			d.fail(input.Expr.Range(), "Invalid input", `The input is an object, such as { file_path = ".env" }.`)
		}
	}
	if expect := attributes["expect"]; expect != nil && t.Expect == "" && !d.diags.HasErrors() {
		d.fail(expect.Expr.Range(), "Invalid decision", `A test expects "allow", "ask" or "deny".`)
	}
	return t
}
