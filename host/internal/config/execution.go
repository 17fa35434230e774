package config

import (
	"time"

	"github.com/errand/errand/host/internal/config/hclblock"
)

// maxOutputBytes keeps a result, which is held in memory and escaped as JSON, within one message.
const maxOutputBytes = 16 << 20

// Execution is the `execution` block.
type Execution struct {
	Enabled bool
	// Timeout is zero for no limit.
	Timeout       time.Duration
	OutputBytes   int
	MaxConcurrent int
}

func decodeExecution(b *hclblock.Block) Execution {
	return Execution{
		Enabled:       b.Bool("enabled", false),
		Timeout:       seconds(b.Limit("timeout_seconds", 300, maxSeconds)),
		OutputBytes:   int(b.Count("output_bytes", 64<<10, maxOutputBytes)),
		MaxConcurrent: int(b.Count("max_concurrent_calls", 64, 10_000)),
	}
}

func (e Execution) json() object {
	return object{
		"enabled":              e.Enabled,
		"timeout_seconds":      orNull(e.Timeout / time.Second),
		"output_bytes":         e.OutputBytes,
		"max_concurrent_calls": e.MaxConcurrent,
	}
}
