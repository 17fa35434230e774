package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// scratch gives the test a home folder, and returns it with a path for a configuration.
func scratch(t testing.TB) (home, path string) {
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home, filepath.Join(t.TempDir(), "config.hcl")
}

func mustParse(t *testing.T, path, src string) *Config {
	t.Helper()
	c, err := Parse(path, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

const everything = `# café
execution {
  enabled              = true
  timeout_seconds      = 5 * 60
  output_bytes         = 1000
  max_concurrent_calls = 8
}
environment {
  login_shell = false
  set = {
    UMASK   = 022
    VERSION = 1.10
    "A.B"   = "$${HOME} $HOME é"
    TEXT    = <<-END
      one
      two
    END
  }
  unset = ["AWS_*"]
}
sandbox {
  enabled = true
  hidden  = ["~/.ssh"]
}
agent "builder" {
  working_directory = "~/src"
  capabilities      = ["local_execution", "tickets"]
  sandbox {
    network  = true
    writable = ["cache"]
  }
}
agent "outsider" {
  runtime = "external"
}
plugin "jira" {
  directory = "plugins/jira"
  settings = {
    site  = "example"
    retry = { times = 3, on = [true, null] }
  }
}
plugin "terminal" { enabled = false }
approvals {
  timeout_seconds = 60
  wait_seconds    = 5
  elicitation     = false
  plugin          = "jira"
}
record {
  retain_days = null
  max_bytes   = 1024 * 1024
}
`

func TestEverySetting(t *testing.T) {
	home, path := scratch(t)
	dir := filepath.Dir(path)
	c := mustParse(t, path, everything)

	equal(t, "execution", c.Execution, Execution{true, 5 * time.Minute, 1000, 8})
	equal(t, "environment", c.Environment, Environment{
		Set:   map[string]string{"UMASK": "022", "VERSION": "1.10", "A.B": "${HOME} $HOME é", "TEXT": "one\ntwo\n"},
		Unset: []string{"AWS_*"},
	})
	equal(t, "approvals", c.Approvals, Approvals{time.Minute, 5 * time.Second, false, "jira"})
	equal(t, "record", c.Record, Record{0, 1 << 20})

	builder, outsider := c.Agents[0], c.Agents[1]
	hidden := []string{filepath.Join(home, ".ssh")}
	equal(t, "working directory", builder.WorkingDirectory, filepath.Join(home, "src"))
	equal(t, "capabilities", builder.Capabilities, []string{LocalExecution, "tickets"})
	equal(t, "line of capabilities", builder.CapabilitiesRange.Start.Line, 27)
	equal(t, "own sandbox", builder.Sandbox, Sandbox{
		Enabled: true, Writable: []string{filepath.Join(dir, "cache")}, Hidden: hidden, Network: NetworkOpen, Range: builder.Sandbox.Range,
	})
	equal(t, "inherited sandbox", outsider.Sandbox, Sandbox{Enabled: true, Hidden: hidden, Range: outsider.Sandbox.Range})
	equal(t, "runtimes", []string{builder.Runtime, outsider.Runtime}, []string{RuntimeNative, RuntimeExternal})

	jira, terminal := c.Plugins[0], c.Plugins[1]
	equal(t, "plugins", c.pluginNames(), []string{"jira", "terminal", "shell", "fileio", "ripgrep", "approvals", "history", "lsp"})
	equal(t, "directory", jira.Directory, filepath.Join(dir, "plugins", "jira"))
	equal(t, "settings", string(jira.Settings), `{"retry":{"on":[true,null],"times":3},"site":"example"}`)
	equal(t, "line of a setting", jira.SettingRanges["retry"].Start.Line, 40)
	equal(t, "standard and enabled", []bool{jira.Standard, jira.Enabled, terminal.Standard, terminal.Enabled}, []bool{false, true, true, false})
}

func TestNoFileGivesTheDefaults(t *testing.T) {
	_, path := scratch(t)
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "exists", c.Exists, false)
	equal(t, "execution", c.Execution, Execution{false, 300 * time.Second, 65536, 64})
	equal(t, "environment", c.Environment, Environment{LoginShell: true})
	equal(t, "approvals", c.Approvals, Approvals{600 * time.Second, 50 * time.Second, true, "approvals"})
	equal(t, "record", c.Record, Record{30, 1 << 30})
	equal(t, "agents", c.Agents, []Agent{{Name: "default", Capabilities: []string{FileRead, Search}, Runtime: RuntimeNative, Implicit: true}})

	written := mustParse(t, path, Defaults)
	equal(t, "execution as written", written.Execution, c.Execution)
	equal(t, "capabilities as written", written.Agents[0].Capabilities, c.Agents[0].Capabilities)
	equal(t, "policy as written", written.Policy.Default, c.Policy.Default)
}

func TestNullIsNoLimit(t *testing.T) {
	_, path := scratch(t)
	equal(t, "timeout", mustParse(t, path, "execution { timeout_seconds = null }").Execution.Timeout, 0)
	equal(t, "the next file's timeout", mustParse(t, path, "execution {}").Execution.Timeout, 300*time.Second)
}

func TestPathKeepsItsDecomposedAccent(t *testing.T) {
	home, path := scratch(t)
	c := mustParse(t, path, "sandbox { hidden = [\"~/cafe\u0301\"] }")
	equal(t, "hidden", c.Sandbox.Hidden, []string{filepath.Join(home, "cafe\u0301")})
}

func TestEncodingsReadAlike(t *testing.T) {
	_, path := scratch(t)
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
		encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	crlf := strings.ReplaceAll(everything, "\n", "\r\n")
	want := mustParse(t, path, everything)
	for name, src := range map[string]string{
		"BOM":              "\ufeff" + everything,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(everything, "\n", "\r"),
		"no final newline": strings.TrimSuffix(everything, "\n"),
		"UTF-16LE":         utf16(unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16BE":         utf16(unicode.BigEndian, unicode.UseBOM, everything),
		"UTF-16LE, no BOM": utf16(unicode.LittleEndian, unicode.IgnoreBOM, everything),
		"UTF-16BE, no BOM": utf16(unicode.BigEndian, unicode.IgnoreBOM, everything),
	} {
		got := mustParse(t, path, src)
		got.Source, got.Version = want.Source, want.Version
		equal(t, name, got, want)
	}
	equal(t, "with a Latin-1 comment", mustParse(t, path, "# caf\xe9\nexecution { enabled = true }").Execution.Enabled, true)
}

func TestChoosingAnAgent(t *testing.T) {
	_, path := scratch(t)
	for _, tt := range []struct{ src, name, want string }{
		{"#", "", "default"},
		{`agent "a" {}`, "", "a"},
		{"agent \"a\" {}\nagent \"default\" {}", "", "default"},
		{"agent \"a\" {}\nagent \"b\" {}", "b", "b"},
		{"agent \"a\" {}\nagent \"b\" {}", "", "choose one with --agent"},
		{`agent "builder" {}`, "bulder", `Did you mean "builder"?`},
	} {
		agent, err := mustParse(t, path, tt.src).Agent(tt.name)
		if err == nil && agent.Name != tt.want || err != nil && (!strings.Contains(tt.want, " ") || !strings.Contains(err.Error(), tt.want)) {
			t.Errorf("Agent(%q) in %q = %+v, %v; want %s", tt.name, tt.src, agent, err, tt.want)
		}
	}
}

func TestLocate(t *testing.T) {
	home, path := scratch(t)
	xdg := t.TempDir()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("config.hcl", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	standard := filepath.Join(home, ".config", "errand", "config.hcl")
	for _, tt := range []struct {
		flag, env, xdg, want string
		explicit             bool
	}{
		{"", "", "", standard, false},
		{"", "", ".", standard, false},
		{"", "", xdg, filepath.Join(xdg, "errand", "config.hcl"), false},
		{"", path, xdg, path, true},
		{"~/mine.hcl", path, xdg, filepath.Join(home, "mine.hcl"), true},
	} {
		t.Setenv("ERRAND_CONFIG", tt.env)
		t.Setenv("XDG_CONFIG_HOME", tt.xdg)
		if got, explicit, err := Locate(tt.flag); got != tt.want || explicit != tt.explicit || err != nil {
			t.Errorf("%+v: Locate = %s, %v, %v", tt, got, explicit, err)
		}
	}
}

func TestAFolderIsNoConfiguration(t *testing.T) {
	home, _ := scratch(t)
	if _, err := Load(home); err == nil || errors.Is(err, os.ErrNotExist) {
		t.Errorf("Load of a folder: %v", err)
	}
}
