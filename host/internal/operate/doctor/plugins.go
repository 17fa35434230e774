package doctor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

func (e *examination) plugins(cfg *config.Config, plugins []app.PluginStatus) {
	for _, p := range plugins {
		subject := "plugin " + p.Name
		block, _ := cfg.Plugin(p.Name) // the statuses are of this configuration
		switch {
		case p.Health != app.Disabled && block.Attach != "":
			status := Note
			if p.Health == app.Failing {
				status = Problem
			}
			e.add(status, subject, cmp.Or(p.Problem, "attached for debugging; "+describePlugin(p)),
				fmt.Sprintf("When you are done debugging, run `errand config unset plugin.%s.attach`.", p.Name))
		case p.Health == app.Healthy:
			e.add(OK, subject, describePlugin(p), "")
		case p.Health == app.Disabled:
			e.add(Note, subject, "switched off", fmt.Sprintf("`errand config set plugin.%s.enabled true` switches it on.", p.Name))
		default:
			e.add(Problem, subject, p.Problem, remedy(p))
		}
	}
}

func describePlugin(p app.PluginStatus) string {
	var parts []string
	add := func(present bool, part string) {
		if present {
			parts = append(parts, part)
		}
	}
	add(p.Version != "", "version "+p.Version)
	add(len(p.Tools) > 0, "tools "+strings.Join(p.Tools, ", "))
	add(p.Approver, "an approver")
	add(p.BinDir != "", "programs in "+p.BinDir)
	add(p.Pinned, "pinned")
	add(len(parts) == 0, "it offers nothing")
	return strings.Join(parts, "; ")
}

func remedy(p app.PluginStatus) string {
	off := fmt.Sprintf("switch it off with `errand config set plugin.%s.enabled false`.", p.Name)
	switch {
	case len(p.Tools) > 0 || p.Approver: // it has run, so the cause is in the configuration or the machine
		return "Mend that, or " + off
	case p.Standard:
		return fmt.Sprintf("Install errand again, with all of its binaries in %s, or %s", filepath.Dir(p.Binary), off)
	case p.Binary != "" && !p.Pinned:
		return fmt.Sprintf("See what `errand plugin verify %q` says, or %s", p.Binary, off)
	}
	return "Install it again with `errand plugin install DIR`, or " + off
}

// diagnose has each plugin report on what it depends on. Agents differ only in
// their sandboxes, so for each agent after the first only that finding is kept.
func (e *examination) diagnose(ctx context.Context, plugins []app.PluginStatus, sessions []*app.Session) {
	const sandbox = "sandbox"
	for _, p := range plugins {
		onlyPrograms := p.Binary == "" && len(p.Tools) == 0 && !p.Approver
		if p.Health != app.Healthy || onlyPrograms {
			continue
		}
		for n, session := range sessions {
			findings, err := session.Diagnose(ctx, p.Name)
			if err != nil {
				e.add(Problem, "plugin "+p.Name, err.Error(), remedy(p))
			}
			for _, f := range findings {
				if f.Subject == sandbox && len(sessions) > 1 {
					f.Subject += " of " + session.Info().Agent
				} else if n > 0 {
					continue
				}
				e.addReported(p, f)
			}
			if !slices.ContainsFunc(findings, func(f sdk.Finding) bool { return f.Subject == sandbox }) {
				break
			}
		}
	}
}

func (e *examination) addReported(p app.PluginStatus, f sdk.Finding) {
	status := OK
	if f.Note {
		status = Note
	} else if f.Fix != "" {
		status = Problem
	}
	if !p.Standard { // a third party's finding must not look like errand's own
		f.Subject = p.Name + ": " + f.Subject
	}
	e.add(status, plaintext.Fit(f.Subject, 80), f.Detail, f.Fix)
}

// sandboxLevel says once what agents with the same findings have in common.
func (e *examination) sandboxLevel(sessions []*app.Session) {
	var seen []sdk.Finding
	for _, session := range sessions {
		for _, f := range session.DiagnoseSandbox() {
			if !slices.Contains(seen, f) {
				seen = append(seen, f)
				e.addReported(app.PluginStatus{Standard: true}, f)
			}
		}
	}
}
