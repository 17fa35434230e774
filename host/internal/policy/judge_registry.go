package policy

import (
	"net/netip"
	"slices"
)

// Registries tells which hosts the user's own tools fetch packages from. Each
// query is a script of a preset's `registries`, and variables are those of
// [sdk.Plan]. The first answer may take a second.
type Registries interface {
	// IsRegistry reports whether one of the queries names a port of a host.
	IsRegistry(queries, variables []string, host string, port int) bool
	// IsRegistryAddress reports whether a host that IsRegistry has accepted leads to an address.
	IsRegistryAddress(addr netip.Addr, port int) bool
}

// registryRule returns the rule that allows a host as a registry, or nil. It may
// run the user's tools, so it is called only where no pattern decides.
func (j *Judge) registryRule(host string, port int, variables []string) *rule {
	tools := j.roots.caller.Registries
	if tools == nil || len(j.registries) == 0 {
		return nil
	}
	// Asked together, the tools run side by side.
	var queries []string
	for _, r := range j.registries {
		queries = append(queries, r.registries...)
	}
	if !tools.IsRegistry(queries, variables, host, port) {
		return nil
	}
	at := slices.IndexFunc(j.registries, func(r *rule) bool { return tools.IsRegistry(r.registries, variables, host, port) })
	return j.registries[at]
}

func (j *Judge) isRegistryAddress(addr netip.Addr, port int) bool {
	tools := j.roots.caller.Registries
	return tools != nil && len(j.registries) > 0 && !addr.IsLinkLocalUnicast() && tools.IsRegistryAddress(addr, port)
}
