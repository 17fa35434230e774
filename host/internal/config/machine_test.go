package config

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// layerFiles writes a machine's file and a user's, and returns their paths.
func layerFiles(t *testing.T, machine, user string) (machinePath, userPath string) {
	t.Helper()
	dir := t.TempDir()
	machinePath, userPath = filepath.Join(dir, "machine.hcl"), filepath.Join(dir, "user.hcl")
	writeLayer(t, machinePath, machine)
	writeLayer(t, userPath, user)
	return machinePath, userPath
}

func writeLayer(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func loadLayers(t *testing.T, machine, user string) *Config {
	t.Helper()
	c, err := loadUnder(layerFiles(t, machine, user))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func decide(t *testing.T, c *Config, effect sdk.Effect) policy.Decision {
	caller := policy.Caller{Agent: DefaultAgent, Workspace: t.TempDir(), Home: c.Home}
	return c.Policy.For(caller).Judge(t.Context(), "tool", sdk.Effects(effect)).Decision
}

func TestNoLaterLayerLoosensAFixedSetting(t *testing.T) {
	c := loadLayers(t, `
execution { timeout_seconds = 60 }
environment {
  unset  = ["AWS_*"]
  secret = ["PIN"]
}
policy { default = "deny" }
sandbox {
  enabled  = true
  network  = "policy"
  hidden   = ["/secret"]
  writable = ["/cache"]
}`, `
execution { timeout_seconds = null }
environment {
  set    = { AWS_PROFILE = "admin", KEPT = "1" }
  public = ["*"]
}
policy {
  presets    = ["github", "go"]
  default    = "allow"
  unanalyzed = "allow"
  sandboxed  = "allow"
}
agent "default" {
  sandbox {
    enabled  = false
    network  = true
    hidden   = ["/mine"]
    writable = ["/"]
    outside  = ["*"]
  }
}`)
	project, err := ParseProject("/work/.errand.hcl", []byte("sandbox { writable = [\"/\"] }\nenvironment { set = { AWS_REGION = \"x\" } }\npolicy { presets = [\"git\"] }"))
	if err != nil {
		t.Fatal(err)
	}
	project.Trusted = true
	c = c.WithProjects("/work", []*Project{project})

	box, p := c.Agents[0].Sandbox, c.Policy
	equal(t, "timeout", c.Execution.Timeout, time.Minute)
	equal(t, "set", c.Environment.Set, map[string]string{"KEPT": "1"})
	equal(t, "public", len(c.Environment.Public), 0)
	equal(t, "decisions", []policy.Decision{p.Default, p.OutsideWorkspace, p.Unanalyzed, p.Sandboxed}, []policy.Decision{"deny", "deny", "deny", "deny"})
	equal(t, "enabled", box.Enabled, true)
	equal(t, "network", box.Network, NetworkPolicy)
	equal(t, "hidden", box.Hidden, []string{"/secret", "/mine"})
	equal(t, "writable", box.Writable, []string{"/cache"})
	equal(t, "outside", len(box.Outside), 0)
	for _, preset := range p.Presets {
		equal(t, "what the preset "+preset.Name+" grants", len(preset.Writable)+len(preset.Outside), 0)
	}
	origins := c.Origins()["policy.default"]
	if len(origins) != 1 || origins[0].Kind != MachineLayer || origins[0].Line != 7 {
		t.Errorf("policy.default comes from %+v", origins)
	}
	if warnings := c.Render(c.Warnings); !strings.Contains(warnings, "machine.hcl:9 fixes sandbox.enabled") {
		t.Errorf("the warnings are:\n%s", warnings)
	}
}

func TestAUserMayBeStricterThanTheMachine(t *testing.T) {
	c := loadLayers(t,
		"execution {\nenabled = true\ntimeout_seconds = 600\noutput_bytes = 1000000\n}\npolicy { unanalyzed = \"ask\" }",
		"execution {\nenabled = false\ntimeout_seconds = 5\n}\npolicy { default = \"deny\" }")
	equal(t, "execution", c.Execution, Execution{Timeout: 5 * time.Second, OutputBytes: 1000000, MaxConcurrent: 64})
	equal(t, "unanalyzed", c.Policy.Unanalyzed, policy.Deny)
	equal(t, "sandboxed", c.Policy.Sandboxed, "")
	equal(t, "warnings", len(c.Warnings), 0)
}

func TestTheMachinesRulesYieldToNothing(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", t.TempDir())
	c := loadLayers(t, `
policy {
  presets = ["credentials"]
  deny "keys" { read = ["~/keys/**"] }
  ask "clusters" { run = ["{kubectl,helm} *"] }
}`, `
policy {
  default = "deny"
  allow "mine" {
    run  = ["kubectl get pods"]
    read = ["/**", ".env"]
  }
}`)
	equal(t, "allowed by the user", decide(t, c, sdk.Run("kubectl", "get", "pods")), policy.Ask)
	equal(t, "denied by the user's default", decide(t, c, sdk.Run("helm", "list")), policy.Deny)
	equal(t, "a preset's rule", decide(t, c, sdk.Read("/work/.env")), policy.Deny)
	equal(t, "with HOME elsewhere", decide(t, c, sdk.Read(filepath.Join(account.HomeDir, "keys", "a"))), policy.Deny)
}

func TestWhatTheMachinesFileCannotHold(t *testing.T) {
	for text, want := range map[string]string{
		"policy {\nallow \"a\" { run = [\"ls\"] }\n}":                    "machine.hcl:2:1: error: The machine's file cannot allow",
		"policy {\ndeny \"a\" {\nrun = [\"ls\"]\nagents = [\"a\"]\n}\n}": "bind every agent",
		"approvals { plugin = \"shell\" }":                               "Setting cannot be fixed",
		"agent \"a\" {}":                                                 "Unknown block",
		"\n":                                                             "The file is empty",
	} {
		if _, err := loadUnder(layerFiles(t, text, "#")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestTheMachinesFileIsFollowedWhileTheUsersIsBroken(t *testing.T) {
	machinePath, userPath := layerFiles(t, "#", "execution { enabled = true }")
	f, err := followUnder(machinePath, userPath, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	writeLayer(t, userPath, "execution {")
	writeLayer(t, machinePath, "execution { enabled = false }")
	equal(t, "after a change", f.Current().Execution.Enabled, false)
	writeLayer(t, machinePath, "execution {")
	equal(t, "while it is broken", f.Current().Execution.Enabled, false)
	if err := os.Remove(machinePath); err != nil {
		t.Fatal(err)
	}
	equal(t, "once it is gone", f.Current().Execution.Enabled, true)
}
