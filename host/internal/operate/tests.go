package operate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
)

// TestResult is how a test block came out.
type TestResult struct {
	Name   string          `json:"name"`
	File   string          `json:"file"`
	Line   int             `json:"line"`
	Passed bool            `json:"passed"`
	Expect policy.Decision `json:"expect"`
	// Decision and Effects are empty if there is an Error.
	Decision policy.Decision   `json:"decision,omitempty"`
	Effects  []policy.Judgment `json:"effects,omitempty"`
	// Error says why the call could not be judged.
	Error string `json:"error,omitempty"`

	place hcl.Range
}

// RunTests runs the test blocks of every layer. A test that names no agent runs as
// that of opts, else as the default one, else as the first. The error says why a
// project's file cannot be used.
func RunTests(ctx context.Context, host *app.Host, opts app.SessionOptions) ([]TestResult, error) {
	cfg, err := InWorkspace(host.Config(), host.StateDir(), opts)
	if err != nil {
		return nil, err
	}
	if _, err := cfg.Agent(""); err != nil {
		opts.Agent = cmp.Or(opts.Agent, cfg.Agents[0].Name)
	}
	checker := newChecker(host)
	defer checker.close()
	results := make([]TestResult, len(cfg.Policy.Tests))
	for i, test := range cfg.Policy.Tests {
		workspace := opts.Workspace
		if slices.ContainsFunc(cfg.Projects(), func(p *config.Project) bool { return p.Path == test.Range.Filename }) {
			workspace = filepath.Dir(test.Range.Filename)
		}
		verdict, err := checker.check(ctx, cmp.Or(test.Agent, opts.Agent), workspace, test.Tool, test.Input)
		results[i] = TestResult{
			Name: test.Name, File: test.Range.Filename, Line: test.Range.Start.Line, Expect: test.Expect, place: test.Range,
			Passed: err == nil && verdict.Decision == test.Expect, Decision: verdict.Decision, Effects: verdict.Effects,
		}
		if err != nil {
			results[i].Error = err.Error()
		}
	}
	return results, nil
}

// String says how the test came out, and why if it failed. It is safe for a terminal.
func (r TestResult) String() string {
	if r.Passed {
		return "ok    " + plaintext.Line(r.Name) + "\n"
	}
	head := plaintext.Line(fmt.Sprintf("FAIL  %s (%s:%d): ", r.Name, r.File, r.Line))
	if r.Error != "" {
		return head + plaintext.Line(r.Error) + "\n"
	}
	return head + fmt.Sprintf("expected %s, got %s\n", r.Expect, r.Decision) + Explain(r.Effects, "      ")
}
