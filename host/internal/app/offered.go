package app

import "context"

// offer is the names of the tools that one session is offered.
type offer struct {
	config *sessionConfig
	names  []string
}

// offeredTools names the tools on offer. Every plan carries the list, so the
// catalog keeps the last one.
func (c *sessionConfig) offeredTools(ctx context.Context) []string {
	catalog := c.version.catalog(ctx, 0)
	last := catalog.lastOffer.Load()
	if last != nil && last.config == c {
		return last.names
	}
	var names []string
	for _, t := range catalog.tools {
		_, inConflict := catalog.conflicts[t.GetName()]
		if !inConflict && c.checkOffered(t) == nil {
			names = append(names, t.GetName())
		}
	}
	catalog.lastOffer.Store(&offer{config: c, names: names})
	return names
}
