package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/host/internal/policy/lint"
)

// Summaries of [Host.Validate] that its callers tell from the rest.
const (
	PluginUnavailable = "Plugin unavailable"
	ToolClash         = "Two tools of one name"
)

// Validate finds the faults of the configuration that only its plugins'
// descriptions reveal.
func (h *Host) Validate(ctx context.Context) (diags hcl.Diagnostics) {
	version := h.current()
	c := version.catalog(ctx, fullWait)
	for _, p := range c.plugins {
		diags = append(diags, p.CheckSettings()...)
		switch {
		case p.Err != nil && p.Standard: // a fault of the installation, not of the file
			diags = append(diags, diagnostic(hcl.DiagWarning, p.Range, PluginUnavailable, p.Err))
		case p.Err != nil:
			diags = append(diags, diagnostic(hcl.DiagError, p.Range, PluginUnavailable, p.Err))
		case p.Enabled && p.Name == version.config.Approvals.Plugin && !p.Description.GetApprover():
			diags = append(diags, diagnostic(hcl.DiagError, p.Range, "Not an approver",
				fmt.Errorf("the approvals block gives the plugin %q a role that it does not offer", p.Name)))
		}
	}
	var names []string
	for _, t := range c.tools {
		names = append(names, t.GetName())
		conflict := c.conflicts[t.GetName()]
		if conflict.second == t {
			// A standard plugin may have no block to point at.
			if t.plugin == nil || t.plugin.Standard {
				t = conflict.first
			}
			diags = append(diags, diagnostic(hcl.DiagError, t.plugin.Range, ToolClash, conflict))
		}
	}
	return slices.Concat(diags, h.checkSandboxes(version), c.checkCapabilities(version.config.Agents), lint.Tools(version.config.Policy, names))
}

func (c *catalog) checkCapabilities(agents []config.Agent) (diags hcl.Diagnostics) {
	severity := hcl.DiagError
	if slices.ContainsFunc(c.plugins, func(p launcher.Described) bool {
		return !p.Standard && p.Description == nil && (p.Binary != "" || p.Err != nil)
	}) {
		severity = hcl.DiagWarning // the name may be that plugin's
	}
	known := c.capabilities()
	for _, agent := range agents {
		for _, name := range agent.Capabilities {
			if !slices.Contains(known, name) {
				diags = append(diags, &hcl.Diagnostic{
					Severity: severity, Summary: "Unknown capability", Subject: agent.CapabilitiesRange.Ptr(),
					Detail: fmt.Sprintf("No enabled plugin has the capability %q.%s The capabilities are: %s.",
						name, config.DidYouMean(name, known), strings.Join(known, ", ")),
				})
			}
		}
	}
	return diags
}

// Capabilities lists all that an agent can be granted: the standard ones first.
func (h *Host) Capabilities(ctx context.Context) []string {
	return h.current().catalog(ctx, listWait).capabilities()
}

func (c *catalog) capabilities() []string {
	names := config.StandardCapabilities()
	for _, t := range c.tools {
		if !slices.Contains(names, t.capability) {
			names = append(names, t.capability)
		}
	}
	return names
}

func diagnostic(severity hcl.DiagnosticSeverity, place hcl.Range, summary string, cause error) *hcl.Diagnostic {
	clause := cause.Error()
	d := &hcl.Diagnostic{Severity: severity, Summary: summary, Detail: strings.ToUpper(clause[:1]) + clause[1:] + "."}
	if place.Filename != "" {
		d.Subject = &place
	}
	return d
}
