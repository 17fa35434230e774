package app

import "context"

// offer is the names of the tools that one session is offered from one catalog.
type offer struct {
	catalog *catalog
	names   []string
}

// offeredTools names the tools on offer. Every plan carries the list, so it is
// kept until the catalog changes.
func (c *sessionConfig) offeredTools(ctx context.Context) []string {
	catalog := c.version.catalog(ctx, 0)
	last := c.offer.Load()
	if last != nil && last.catalog == catalog {
		return last.names
	}
	var names []string
	for _, t := range catalog.tools {
		_, inConflict := catalog.conflicts[t.GetName()]
		if !inConflict && c.checkOffered(t) == nil {
			names = append(names, t.GetName())
		}
	}
	c.offer.Store(&offer{catalog: catalog, names: names})
	return names
}
