package config

import (
	"slices"
	"time"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy/decode"
)

// maxSeconds, ten years, keeps every deadline far from overflow.
const maxSeconds = 10 * 365 * 24 * 60 * 60

// decode fills in c from the top level of its file.
func (c *Config) decode(top *hclblock.Block) {
	c.Execution = decodeExecution(top.Single("execution"))
	c.Environment = decodeEnvironment(top.Single("environment"))
	c.Record = decodeRecord(top.Single("record"))
	sandbox := top.Single("sandbox")
	c.Sandbox = decodeSandbox(sandbox, Sandbox{})
	c.Plugins = decodePlugins(top.Unique("plugin"))
	c.Approvals = decodeApprovals(top.Single("approvals"), c.pluginNames())
	c.History = decodeHistory(top.Single("history"), c.pluginNames())
	c.Agents = c.decodeAgents(top.Unique("agent"))
	c.Policy = decode.Policy(top.Single("policy"))
	if !slices.ContainsFunc(c.Agents, func(a Agent) bool { return a.Sandbox.Enabled }) {
		warnOfUnusedSandbox(sandbox)
	}
}

func seconds(n int64) time.Duration {
	return time.Duration(n) * time.Second
}
