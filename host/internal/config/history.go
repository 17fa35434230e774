package config

import (
	"math"
	"slices"

	"github.com/errand/errand/host/internal/config/hclblock"
)

// History is the `history` block.
type History struct {
	Enabled bool
	// MaxFileBytes is the size of the largest file that is kept.
	MaxFileBytes int64
	// MaxBytes is the room for everything that is kept.
	MaxBytes int64
	// Plugin names the plugin that has the history role.
	Plugin string
}

func decodeHistory(b *hclblock.Block, plugins []string) History {
	history := History{
		Enabled:      b.Bool("enabled", true),
		MaxFileBytes: b.Count("max_file_bytes", 64<<20, math.MaxInt64),
		MaxBytes:     b.Count("max_bytes", 2<<30, math.MaxInt64),
		Plugin:       "history",
	}
	if name, ok := b.Text("plugin"); ok {
		history.Plugin = name.Value
		if !slices.Contains(plugins, name.Value) {
			b.Errorf(name.Range, "Unknown plugin", "There is no plugin block named %q to take the history role.%s",
				name.Value, DidYouMean(name.Value, plugins))
		}
	}
	return history
}

// KeepsHistory reports whether history is switched on, and its plugin too.
func (c *Config) KeepsHistory() bool {
	plugin, err := c.Plugin(c.History.Plugin)
	return c.History.Enabled && err == nil && plugin.Enabled
}

func (h History) json() object {
	return object{
		"enabled":        h.Enabled,
		"max_file_bytes": h.MaxFileBytes,
		"max_bytes":      h.MaxBytes,
		"plugin":         h.Plugin,
	}
}
