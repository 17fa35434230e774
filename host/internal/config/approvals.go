package config

import (
	"slices"
	"time"

	"github.com/errand/errand/host/internal/config/hclblock"
)

// Approvals is the `approvals` block.
type Approvals struct {
	// Timeout is how long a request stays in the queue.
	Timeout time.Duration
	// Wait is how long a call over MCP waits for an answer. It is positive.
	Wait        time.Duration
	Elicitation bool
	// Plugin names the plugin that has the approvals role.
	Plugin string
}

func decodeApprovals(b *hclblock.Block, plugins []string) Approvals {
	approvals := Approvals{
		Timeout:     seconds(b.Count("timeout_seconds", 600, maxSeconds)),
		Wait:        seconds(b.Count("wait_seconds", 50, maxSeconds)),
		Elicitation: b.Bool("elicitation", true),
		Plugin:      "approvals",
	}
	if name, ok := b.Text("plugin"); ok {
		approvals.Plugin = name.Value
		if !slices.Contains(plugins, name.Value) {
			b.Errorf(name.Range, "Unknown plugin", "There is no plugin block named %q to take the approvals role.%s",
				name.Value, DidYouMean(name.Value, plugins))
		}
	}
	return approvals
}

func (a Approvals) json() object {
	return object{
		"timeout_seconds": a.Timeout / time.Second,
		"wait_seconds":    a.Wait / time.Second,
		"elicitation":     a.Elicitation,
		"plugin":          a.Plugin,
	}
}
