package app

import (
	"context"
	"sync"

	"github.com/errand/errand/host/internal/plugin/launcher"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// Health is how a plugin is doing.
type Health string

// The states of a plugin.
const (
	Healthy  Health = "ok"
	Disabled Health = "disabled"
	Failing  Health = "failing"
)

// PluginStatus is what an operator wants to know of a plugin.
type PluginStatus struct {
	Name     string `json:"name"`
	Version  string `json:"version,omitempty"`
	Standard bool   `json:"standard"`
	Enabled  bool   `json:"enabled"`
	Pinned   bool   `json:"pinned"`
	Approver bool   `json:"approver"`
	// Binary and BinDir are each empty if the plugin has none.
	Binary string   `json:"binary,omitempty"`
	BinDir string   `json:"bin_dir,omitempty"`
	Tools  []string `json:"tools"`
	Health Health   `json:"health"`
	// Problem is why it is Failing.
	Problem string `json:"problem,omitempty"`
}

// Plugins starts every enabled plugin, and reports on all.
func (h *Host) Plugins(ctx context.Context) []PluginStatus {
	c := h.current().catalog(ctx, fullWait)
	statuses := make([]PluginStatus, len(c.plugins))
	var checked sync.WaitGroup
	for i, p := range c.plugins {
		checked.Go(func() { statuses[i] = c.status(ctx, p) })
	}
	checked.Wait()
	return statuses
}

func (c *catalog) status(ctx context.Context, p launcher.Described) PluginStatus {
	status := PluginStatus{
		Name: p.Name, Version: p.Description.GetVersion(), Standard: p.Standard, Enabled: p.Enabled, Pinned: p.SHA256 != "",
		Approver: p.Description.GetApprover(), Binary: p.Binary, BinDir: p.BinDir, Tools: []string{}, Health: Healthy,
	}
	err := p.Err
	for _, t := range p.Description.GetTools() {
		status.Tools = append(status.Tools, t.GetName())
		if conflict, ok := c.conflicts[t.GetName()]; ok {
			err = conflict
		}
	}
	if p.Enabled && err == nil && p.Description != nil {
		err = ping(ctx, p.Plugin)
	}
	if !p.Enabled {
		status.Health = Disabled
	} else if err != nil {
		status.Health, status.Problem = Failing, err.Error()
	}
	return status
}

func ping(ctx context.Context, p *launcher.Plugin) error {
	conn, release, err := p.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := conn.Ping(ctx); err != nil {
		return p.Unavailable(err)
	}
	return nil
}

// Diagnose asks a plugin about what it depends on, as this session would meet it.
func (s *Session) Diagnose(ctx context.Context, plugin string) ([]sdk.Finding, error) {
	c, err := s.currentConfig()
	if err != nil {
		return nil, err
	}
	if _, err := c.version.config.Plugin(plugin); err != nil {
		return nil, err
	}
	p := c.version.plugins.Plugin(plugin)
	conn, release, err := p.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	found, err := conn.Diagnose(ctx, &pluginv1.DiagnoseRequest{Session: c.sessionProto, Execution: c.execution()})
	if err != nil {
		return nil, p.Unavailable(err)
	}
	findings := make([]sdk.Finding, len(found))
	for i, f := range found {
		findings[i] = sdk.Finding{Subject: f.GetSubject(), Detail: f.GetDetail(), Fix: f.GetFix(), Note: f.GetNote()}
	}
	return findings, nil
}
