// Package verify checks a plugin, in any language, against the protocol.
//
// It never runs a tool: `run` is sent only to a process that has planned
// nothing. The plugin's home, state folder and workspace are scratch folders.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/errand/errand/host/internal/plugin/folder"
)

// Options are all optional.
type Options struct {
	// Settings are the plugin's, as a JSON object. By default, those that it
	// requires are made up from its schema.
	Settings []byte
	// Timeout is how long the plugin has for each check. The default is the host's.
	Timeout time.Duration
}

// Status is how a check went.
type Status string

// The outcomes of a check. Only Failed keeps a plugin from passing.
const (
	Passed  Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Check is the outcome of one check.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Detail is what was seen, and Fix what the protocol asks for instead.
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is the checks of one plugin.
type Report struct {
	Plugin string  `json:"plugin"`
	Path   string  `json:"path"`
	Passed bool    `json:"passed"`
	Checks []Check `json:"checks"`
}

// Folder checks each plugin in a folder, or the one whose binary is at path.
func Folder(ctx context.Context, path string, opts Options) ([]Report, error) {
	source, err := folder.Read(path)
	if err != nil {
		return nil, err
	}
	var reports []Report
	if len(source.Names) == 0 {
		reports = append(reports, Report{Plugin: source.BaseName(), Path: source.Dir})
	}
	for _, name := range source.Names {
		report := Report{Plugin: name, Path: source.Binary(name)}
		report.Checks, err = checkBinary(ctx, name, report.Path, opts)
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	for i := range reports {
		r := &reports[i]
		if source.BinDir != "" {
			r.Checks = append(r.Checks, binCheck.outcome(checkPrograms(source)))
		}
		r.Passed = !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Failed })
	}
	return reports, nil
}

// rule is a part of the protocol, and the way to try it.
type rule struct {
	name string
	try  func(*subject, context.Context) error
	// passed describes success, and fix the duty that a failure neglects.
	passed, fix string
	// vital rules are those that the later ones build on.
	vital bool
	// calls marks a rule that does not bind a plugin without tools.
	calls bool
}

// doubt is a finding that does not fail a check. It carries its own advice.
type doubt string

func (d doubt) Error() string { return string(d) }

func (r rule) outcome(err error) Check {
	if err == nil {
		return Check{Name: r.name, Status: Passed, Detail: r.passed}
	}
	if _, ok := errors.AsType[doubt](err); ok {
		return Check{Name: r.name, Status: Warning, Detail: err.Error()}
	}
	return Check{Name: r.name, Status: Failed, Detail: err.Error(), Fix: r.fix}
}

func checkBinary(ctx context.Context, name, binary string, opts Options) (checks []Check, err error) {
	s, err := newSubject(name, binary, opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var blocked string
	for _, r := range rules() {
		switch {
		case blocked != "":
			checks = append(checks, Check{Name: r.name, Status: Skipped, Detail: fmt.Sprintf("it needs the check %q to pass", blocked)})
		case r.calls && len(s.description.GetTools()) == 0:
			checks = append(checks, Check{Name: r.name, Status: Skipped, Detail: "it has no tools"})
		default:
			check := r.outcome(s.try(ctx, r))
			if check.Status == Failed && r.vital {
				blocked = r.name
			}
			checks = append(checks, check)
		}
	}
	return checks, ctx.Err()
}
