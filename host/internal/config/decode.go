package config

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/errand/errand/host/internal/config/internal/syntax"
	"github.com/errand/errand/host/internal/policy"
)

// maxOutputBytes keeps a result, which is held in memory and escaped as JSON, within one message.
const maxOutputBytes = 16 << 20

func (d *decoder) file(content *hclsyntax.Body) {
	c := d.config
	top := &body{decoder: d, content: content, where: "at the top level"}
	c.Execution = d.execution(top.single("execution"))
	c.Environment = d.environment(top.single("environment"))
	c.Record = d.record(top.single("record"))
	sandbox := top.single("sandbox")
	c.Sandbox = d.sandbox(sandbox, Sandbox{})
	// Approvals and agents refer to plugins, and the policy to agents.
	c.Plugins = d.plugins(top.named("plugin"))
	c.Approvals = d.approvals(top.single("approvals"))
	c.Agents = d.agents(top.named("agent"))
	c.Policy = d.policy(top.single("policy"))
	top.finish()
	if !slices.ContainsFunc(c.Agents, func(a Agent) bool { return a.Sandbox.Enabled }) {
		d.warnIfForgotten(sandbox)
	}
}

func (d *decoder) execution(block *hclsyntax.Block) Execution {
	b := d.body(block)
	defer b.finish()
	return Execution{
		Enabled:       b.boolean("enabled", false),
		Timeout:       seconds(b.limit("timeout_seconds", 300, maxSeconds)),
		OutputBytes:   int(b.count("output_bytes", 64<<10, maxOutputBytes)),
		MaxConcurrent: int(b.count("max_concurrent_calls", 64, 10_000)),
	}
}

func (d *decoder) environment(block *hclsyntax.Block) Environment {
	b := d.body(block)
	defer b.finish()
	env := Environment{LoginShell: b.boolean("login_shell", true)}
	if set, _ := b.object("set"); set != nil {
		env.Set = make(map[string]string, len(set.Items))
		for _, variable := range set.Items {
			name, _ := syntax.Key(variable)
			if name == "" || strings.ContainsAny(name, "=\x00") {
				d.errorf(variable.KeyExpr.Range(), "Invalid variable name", "A variable's name cannot be empty, or hold = or NUL.")
			}
			env.Set[name] = d.variableValue(name, variable.ValueExpr)
		}
	}
	patterns, _ := b.list("unset")
	for _, pattern := range patterns {
		if _, err := path.Match(pattern.text, ""); err != nil || pattern.text == "" || strings.Contains(pattern.text, "=") {
			d.errorf(pattern.at, "Invalid pattern", `Each item of unset is a variable's name or a glob of names, such as "AWS_*".`)
		}
		env.Unset = append(env.Unset, pattern.text)
	}
	return env
}

// variableValue takes a bare number or switch as it is written: 1.10 and 022 must not become 1.1 and 22.
func (d *decoder) variableValue(name string, expr hclsyntax.Expression) string {
	bare := expr
	if negative, ok := expr.(*hclsyntax.UnaryOpExpr); ok && negative.Op == hclsyntax.OpNegate {
		bare = negative.Val
	}
	if literal, ok := bare.(*hclsyntax.LiteralValueExpr); ok && (literal.Val.Type() == cty.Number || literal.Val.Type() == cty.Bool) {
		return d.source(expr)
	}
	value, _ := d.textOf(expr, "The value of "+name)
	return value.text
}

func (d *decoder) approvals(block *hclsyntax.Block) Approvals {
	b := d.body(block)
	defer b.finish()
	approvals := Approvals{
		Timeout:     seconds(b.count("timeout_seconds", 600, maxSeconds)),
		Wait:        seconds(b.count("wait_seconds", 50, maxSeconds)),
		Elicitation: b.boolean("elicitation", true),
		Plugin:      "approvals",
	}
	if name, ok := b.text("plugin"); ok {
		approvals.Plugin = name.text
		if _, err := d.config.Plugin(name.text); err != nil {
			d.errorf(name.at, "Unknown plugin", "There is no plugin block named %q to take the approvals role.%s",
				name.text, DidYouMean(name.text, d.config.pluginNames()))
		}
	}
	return approvals
}

func (d *decoder) record(block *hclsyntax.Block) Record {
	b := d.body(block)
	defer b.finish()
	return Record{
		RetainDays: int(b.limit("retain_days", 30, 36_500)),
		MaxBytes:   b.limit("max_bytes", 1<<30, math.MaxInt64),
	}
}

// sandbox starts from outer, so that an agent's block that only opens the
// network does not switch the sandbox off or uncover what is hidden.
func (d *decoder) sandbox(block *hclsyntax.Block, outer Sandbox) Sandbox {
	b := d.body(block)
	defer b.finish()
	return Sandbox{
		Enabled:  b.boolean("enabled", outer.Enabled),
		Writable: b.paths("writable", outer.Writable),
		Hidden:   b.paths("hidden", outer.Hidden),
		Network:  b.boolean("network", outer.Network),
	}
}

// warnIfForgotten is for a sandbox block that confines nobody, and does not say that it is off.
func (d *decoder) warnIfForgotten(sandbox *hclsyntax.Block) {
	if settings := sandbox.Body.Attributes; len(settings) > 0 && settings["enabled"] == nil {
		d.warn(sandbox.TypeRange, "Sandbox is off", "These settings have no effect without enabled = true.")
	}
}

func (d *decoder) policy(block *hclsyntax.Block) *policy.Policy {
	var written *hcl.Block
	if !block.TypeRange.Empty() {
		written = block.AsHCLBlock()
	}
	opts := policy.DecodeOptions{Home: d.config.Home, Agents: d.config.agentNames(), Workspaces: map[string]string{}}
	for _, agent := range d.config.Agents {
		opts.Workspaces[agent.Name] = agent.WorkingDirectory
	}
	decoded, diags := policy.Decode(written, opts)
	d.diags = append(d.diags, diags...)
	return decoded
}
