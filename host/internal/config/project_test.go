package config

import (
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

func TestAnUntrustedProjectLoosensNothing(t *testing.T) {
	user := loadLayers(t, "#", `
policy {
  presets = ["credentials"]
  default = "deny"
  deny "no curl" { run = ["curl *"] }
}`)
	project, err := ParseProject("/work/.errand.hcl", []byte(`
policy {
  presets = ["inspect"]
  allow "all" { run = ["*"] }
  ask "instead of denying" {
    run     = ["make *"]
    read    = ["/work/.env", "/etc/**"]
    connect = ["*"]
  }
  deny "no curl" {
    run    = ["curl *"]
    except = ["curl *"]
  }
  test "a" {
    command = "ls"
    expect  = "allow"
  }
}
environment { set = { A = "1" } }
sandbox { outside = ["*"] }`))
	if err != nil {
		t.Fatal(err)
	}
	c := user.WithProjects("/work", []*Project{project})
	for _, effect := range []sdk.Effect{
		sdk.Run("ls"), sdk.Run("make"), sdk.Run("curl", "-V"), sdk.Read("/work/.env"), sdk.Read("/etc/hosts"), sdk.Connect("example.com"),
	} {
		equal(t, effect.String(), decide(t, c, effect), policy.Deny)
	}
	equal(t, "environment", c.Environment, user.Environment)
	equal(t, "sandbox", c.Agents[0].Sandbox, user.Agents[0].Sandbox)
	equal(t, "tests", len(c.Policy.Tests), 0)
	equal(t, "presets", len(c.Policy.Presets), 1)
}

func TestWhatAProjectsFileCannotHold(t *testing.T) {
	braces := `"` + strings.Repeat("{a,b}", 6) + `",`
	for text, want := range map[string]string{
		"policy {\ndefault = \"allow\"\n}":                                         ".errand.hcl:2:1: error: Not a project's setting",
		"sandbox { enabled = false }":                                              "Not a project's setting",
		"plugin \"a\" { directory = \".\" }":                                       "Unknown block",
		"a = " + strings.Repeat("[", 60_000):                                       "Nested too deeply",
		"environment { unset = [" + strings.Repeat(`"A*",`, 201) + "] }":           "Too many items",
		"#" + strings.Repeat("a", 64<<10):                                          "File too large",
		"policy {\ndeny \"a\" { read = [" + strings.Repeat(braces, 100) + "] }\n}": "Too many patterns",
	} {
		if _, err := ParseProject("/work/.errand.hcl", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %.300v, want %q", text, err, want)
		}
	}
}
