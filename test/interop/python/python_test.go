//go:build interop && linux

// Package python builds, lints and runs the example plugin that is written in Python.
package python

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
}

// build makes a target of the example in a copy, and returns that folder.
func build(t *testing.T, target string) string {
	t.Helper()
	run(t, "./setup")
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "examples", "plugins", "checksum"))); err != nil {
		t.Fatal(err)
	}
	run(t, "make", "-C", dir, "PROTO="+filepath.Join(testkit.Root(), "proto"), target)
	return dir
}

func TestItIsTypedAndLinted(t *testing.T) { build(t, "lint") }

func TestItVerifiesInstallsAndAnswersUnderThePolicy(t *testing.T) {
	dir, s := build(t, "build"), testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"checksum"}, Policy: "deny \"secrets\" {\nread = [\"**/.env\"]\n}"})
	if report := s.OK("plugin", "verify", dir); strings.Contains(report, "warning") || strings.Contains(report, "skipped") {
		t.Error(report)
	}
	s.OK("plugin", "install", dir)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	s.Put("data", "abc")
	s.Put(".env", "KEY=1")

	m := s.MCP()
	digest := func() string { return m.OK("checksum", testkit.Input{"path": "data"}).Str("digest") }
	if got := digest(); got != fmt.Sprintf("%x", sha256.Sum256([]byte("abc"))) {
		t.Errorf("got %s", got)
	}
	for path, want := range map[any]string{".env": "denied", "missing": "not_found", 5: "invalid_argument"} {
		if result := m.Call("checksum", testkit.Input{"path": path}); result.Code() != want {
			t.Errorf("%v gave %v", path, result.Fields)
		}
	}
	s.OK("config", "set", "plugin.checksum.settings", `{ algorithm = "sha512" }`)
	if got := digest(); got != fmt.Sprintf("%x", sha512.Sum512([]byte("abc"))) {
		t.Errorf("with new settings, got %s", got)
	}

	below := testkit.Descendants(m.Process.Pid)
	_ = m.Process.Kill()
	testkit.AwaitEnd(t, below...)
}

func TestARunCanBeCanceled(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{Binary: filepath.Join(build(t, "build"), "errand-plugin-checksum")})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result := p.CallContext(ctx, "checksum", `{"path": "/dev/zero"}`); result.Code() != sdk.CodeUnavailable || result.Err.Message != "The call was canceled." {
		t.Errorf("an endless file gave %v", result.Err)
	}
}
