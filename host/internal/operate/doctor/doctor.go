// Package doctor examines an installation, and gives a fix for each problem.
// It goes on past whatever is broken, and changes no configuration or record.
package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/internal/buildinfo"
)

// Status is how much a finding matters.
type Status string

// The kinds of finding.
const (
	OK Status = "ok"
	// Note is what may well be meant, such as commands being off.
	Note    Status = "note"
	Problem Status = "problem"
)

// Finding is one thing that was examined. Its text may come from a plugin.
type Finding struct {
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
	// Fix is set for every problem and most notes.
	Fix string `json:"fix,omitempty"`
}

// Report is all that was found.
type Report struct {
	// Healthy is set if no finding is a problem.
	Healthy  bool      `json:"healthy"`
	Findings []Finding `json:"findings"`
}

// Options say what to examine.
type Options struct {
	Host app.Options
	// Explicit tells that the operator named the file, so that a missing one is a mistake.
	Explicit bool
	// Session picks one agent and its workspace. By default all agents are examined.
	Session app.SessionOptions
}

type examination struct {
	Options
	findings []Finding
}

func (e *examination) add(status Status, subject, detail, fix string) {
	e.findings = append(e.findings, Finding{Status: status, Subject: subject, Detail: detail, Fix: fix})
}

// Examine makes the report. It fails only if ctx ends.
func Examine(ctx context.Context, opts Options) (Report, error) {
	e := &examination{Options: opts}
	self, _ := os.Executable()
	e.add(OK, "errand", fmt.Sprintf("%s for %s/%s, at %s", buildinfo.Version(), runtime.GOOS, runtime.GOARCH, self), "")
	e.examine(ctx)
	healthy := !slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Status == Problem })
	return Report{Healthy: healthy, Findings: e.findings}, ctx.Err()
}

func (e *examination) examine(ctx context.Context) {
	cfg, loaded := e.loadConfig()
	if cfg == nil {
		return
	}
	stateUsable := e.stateFolder()
	if !stateUsable {
		// The plugins can still be examined, on a folder that stands in.
		scratch, err := os.MkdirTemp("", "errand-doctor-")
		if err != nil {
			e.add(Problem, "temporary folder", err.Error(), "Set TMPDIR to a folder that you can write.")
			return
		}
		defer os.RemoveAll(scratch)
		e.Host.StateDir = scratch
	}
	host := e.openHost(cfg)
	if host == nil {
		return
	}
	defer host.Close()
	if stateUsable {
		e.record(ctx, host)
	}
	if loaded {
		e.validate(ctx, host)
	}
	plugins := host.Plugins(ctx)
	sessions := e.agents(ctx, host, loaded)
	e.plugins(cfg, plugins)
	e.diagnose(ctx, plugins, sessions)
	if stateUsable {
		e.clients()
	}
	e.sandboxLevel(sessions)
}
