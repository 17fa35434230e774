package config

import (
	"math"

	"github.com/errand/errand/host/internal/config/hclblock"
)

// Record is the `record` block. Zero means no limit.
type Record struct {
	RetainDays int
	MaxBytes   int64
}

func decodeRecord(b *hclblock.Block) Record {
	return Record{
		RetainDays: int(b.Limit("retain_days", 30, 36_500)),
		MaxBytes:   b.Limit("max_bytes", 1<<30, math.MaxInt64),
	}
}

func (r Record) json() object {
	return object{
		"retain_days": orNull(r.RetainDays),
		"max_bytes":   orNull(r.MaxBytes),
	}
}
