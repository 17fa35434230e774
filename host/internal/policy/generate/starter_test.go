package generate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
	"github.com/errand/errand/host/internal/policy/lint"
	"github.com/errand/errand/sdk"
)

func starterFor(t *testing.T, markers ...string) (c *config.Config, workspace string) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	workspace = t.TempDir()
	for _, marker := range markers {
		if err := os.WriteFile(filepath.Join(workspace, marker), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Parse("config.hcl", []byte(generate.Starter(workspace)))
	if err != nil {
		t.Fatal(err)
	}
	return c, workspace
}

func TestStarterDecides(t *testing.T) {
	c, workspace := starterFor(t, "go.mod", "package.json")
	judge := c.Policy.For(policy.Caller{Workspace: workspace, Home: c.Home})
	run := func(command string) sdk.Effect {
		effect := sdk.Effect{Kind: sdk.KindRun}
		for word := range strings.FieldsSeq(command) {
			effect.Words = append(effect.Words, sdk.Word{Text: word})
		}
		return effect
	}
	read := func(dir, name string) sdk.Effect {
		return sdk.Effect{Kind: sdk.KindRead, Path: filepath.Join(dir, name)}
	}
	write := func(dir, name string) sdk.Effect {
		return sdk.Effect{Kind: sdk.KindWrite, Path: filepath.Join(dir, name)}
	}
	for want, effects := range map[policy.Decision][]sdk.Effect{
		policy.Allow: {
			run("go test ./..."), run("npm test"), run("git status"),
			write(workspace, "a/b.go"), write(workspace, ".gitignore"), read(workspace, ".env.example"),
		},
		policy.Ask: {
			run("cargo test"), run("npm publish"), write(workspace, ".git/hooks/pre-commit"),
			write(workspace, ".git/config"), write(workspace, ".mcp.json"), write(workspace, "../elsewhere"),
		},
		policy.Deny: {
			read(workspace, ".env.local"), read(c.Home, ".ssh/id_rsa"), read(c.Home, ".aws/credentials"), write(c.Home, ".ssh/authorized_keys"),
		},
	} {
		for _, effect := range effects {
			if got := judge.Judge(t.Context(), policy.CommandTool, sdk.Effects(effect)).Decision; got != want {
				t.Errorf("%s: got %s, want %s", effect, got, want)
			}
		}
	}
}

func TestStarterDrawsNoWarning(t *testing.T) {
	every := []string{"go.mod", "package.json", "pyproject.toml", "Cargo.toml", "pom.xml", "build.gradle", "Gemfile", "CMakeLists.txt", "Makefile"}
	for _, markers := range [][]string{nil, every} {
		c, _ := starterFor(t, markers...)
		if warnings := lint.Policy(c); len(warnings) > 0 {
			t.Error(c.Render(warnings))
		}
	}
}
