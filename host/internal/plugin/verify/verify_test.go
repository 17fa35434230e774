//go:build unix

package verify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
)

func verifyFault(t *testing.T, fault string, opts Options) Report {
	t.Helper()
	dir := t.TempDir()
	self, _ := os.Executable()
	if err := os.Symlink(self, filepath.Join(dir, "errand-plugin-"+fault)); err != nil {
		t.Fatal(err)
	}
	reports, err := Folder(t.Context(), dir, opts)
	if err != nil || len(reports) != 1 {
		t.Fatalf("got %v, %v", reports, err)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("a tool was run")
	}
	return reports[0]
}

func find(r Report, name string) Check {
	return r.Checks[slices.IndexFunc(r.Checks, func(c Check) bool { return c.Name == name })]
}

func TestASoundPluginPassesEveryCheck(t *testing.T) {
	t.Parallel()
	for fault, settings := range map[string][]byte{"none": nil, "picky": []byte(`{"site": "real"}`)} {
		report := verifyFault(t, fault, Options{Settings: settings, Timeout: time.Minute})
		if !report.Passed || slices.ContainsFunc(report.Checks, func(c Check) bool { return c.Status != Passed }) {
			t.Errorf("got %+v", report)
		}
	}
	if report := verifyFault(t, "misnamed", Options{Timeout: time.Minute}); !report.Passed || find(report, "description").Status != Warning {
		t.Errorf("a doubt gave %+v", report)
	}
}

func TestEachFaultFailsItsCheck(t *testing.T) {
	testkit.SkipIfShort(t, "it verifies dozens of plugins, and waits out real time limits")
	t.Parallel()
	faults := map[string]struct{ check, detail string }{
		"chatty":          {"handshake", `printed "Starting up"`},
		"wrong-socket":    {"handshake", "connection"},
		"tool-name":       {"description", `"two words"`},
		"fickle":          {"description", "differently"},
		"schema-type":     {"schemas", `no type "int"`},
		"schema-ref":      {"schemas", `output schema of "touch"`},
		"reserved-field":  {"schemas", `field "error"`},
		"picky":           {"configure", "no such site"},
		"no-token":        {"token", "Describe with no token"},
		"any-token":       {"token", "with a wrong token"},
		"open-streams":    {"token", "Call with no token"},
		"runs-unplanned":  {"order", "had no plan"},
		"crashes":         {"bad input", "exit status 2"},
		"wrong-code":      {"bad input", `code "internal"`},
		"lax":             {"bad input", `without the required field "path", it planned`},
		"small-messages":  {"large input", "ResourceExhausted"},
		"relative":        {"plans", "not absolute"},
		"eager":           {"plans", "in the workspace"},
		"one-call":        {"stream reuse", "plan number 2"},
		"few-workers":     {"side by side", "other streams open"},
		"answers-cancel":  {"cancellation", "where a plan was due"},
		"dies-on-drop":    {"cancellation", "exit status 3"},
		"strict-sessions": {"sessions", "no such session"},
		"lingers":         {"exit", "still ran"},
	}
	untried := rules()
	for fault, want := range faults {
		untried = slices.DeleteFunc(untried, func(r rule) bool { return r.name == want.check })
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			opts := Options{Timeout: time.Minute}
			if fault == "lingers" {
				opts.Timeout = time.Second // other checks may then fail too, under load
			}
			report := verifyFault(t, fault, opts)
			if got := find(report, want.check); report.Passed || got.Status != Failed || !strings.Contains(got.Detail, want.detail) || got.Fix == "" {
				t.Errorf("got %+v, want a failure that says %q", got, want.detail)
			}
		})
	}
	for _, r := range untried {
		t.Errorf("no fault fails the check %q", r.name)
	}
}

func TestProgramsAreCheckedWithoutABinary(t *testing.T) {
	for want, file := range map[string]struct {
		text string
		mode os.FileMode
	}{
		"can be run":            {"#!/bin/sh\n", 0o755},
		"is not executable":     {"#!/bin/sh\n", 0o644},
		"CRLF":                  {"#!/bin/sh\r\n", 0o755},
		"BOM":                   {"\uFEFF#!/bin/sh\n", 0o755},
		"needs /no/such/shell":  {"#!/no/such/shell -e\n", 0o755},
		"no executable program": {"notes\n", 0o644},
	} {
		dir := t.TempDir()
		_ = os.Mkdir(filepath.Join(dir, "bin"), 0o755)
		_ = os.WriteFile(filepath.Join(dir, "bin", "tool"), []byte(file.text), file.mode)
		reports, err := Folder(t.Context(), dir, Options{})
		if err != nil || reports[0].Passed != (want == "can be run") || !strings.Contains(find(reports[0], "bin").Detail, want) {
			t.Errorf("got %+v, %v; want %q", reports, err, want)
		}
	}
}
