package config

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/preset"
)

var update = flag.Bool("update", false, "rewrite the repository's config.hcl from the starter")

func repository(t *testing.T) string {
	root, err := filepath.Abs(filepath.Join("..", "..", ".."))
	must(t, err)
	return root
}

func TestStarterNeedsOneSwitch(t *testing.T) {
	_, path := scratch(t)
	c := mustParse(t, path, string(Starter(false)))
	agent, err := c.Agent("")
	must(t, err)
	if c.Execution.Enabled || !agent.Has(LocalExecution) {
		t.Errorf("commands are enabled: %v; the agent holds %v", c.Execution.Enabled, agent.Capabilities)
	}
	if len(c.Warnings) > 0 {
		t.Error(c.Render(c.Warnings))
	}
}

func TestRepositoryConfigIsTheStarter(t *testing.T) {
	root := repository(t)
	path := filepath.Join(root, "config.hcl")
	want := bytes.Replace(Starter(false), []byte("enabled         = false"), []byte("enabled         = true"), 1)
	if *update {
		must(t, os.WriteFile(path, want, 0o644))
	}
	c, err := Load(path)
	must(t, err)
	if !bytes.Equal(c.Source, want) || !c.Execution.Enabled {
		t.Error("config.hcl is not the starter with commands on: run `go test ./host/internal/config -run Repository -update`")
	}
}

func TestHCLInTheDocsLoads(t *testing.T) {
	root := repository(t)
	pages, err := filepath.Glob(filepath.Join(root, "*.md"))
	must(t, err)
	must(t, filepath.WalkDir(filepath.Join(root, "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))

	fenced, found := regexp.MustCompile("(?ms)^[ \t]*```hcl[ \t\r]*\n(.*?)^[ \t]*```"), 0
	for _, page := range pages {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, match := range fenced.FindAllSubmatchIndex(text, -1) {
			found++
			// Blank lines in front make a problem's line the page's own.
			padding := strings.Repeat("\n", bytes.Count(text[:match[2]], []byte("\n")))
			if _, err := Parse(page, append([]byte(padding), text[match[2]:match[3]]...)); err != nil {
				t.Error(err)
			}
		}
	}
	if found == 0 {
		t.Error("found no HCL in the docs")
	}
}

func TestStarterNamesEveryPreset(t *testing.T) {
	_, path := scratch(t)
	for _, sandbox := range []bool{false, true} {
		c := mustParse(t, path, string(Starter(sandbox)))
		var names []string
		for _, named := range c.Policy.Presets {
			names = append(names, named.Name)
		}
		slices.Sort(names)
		if !slices.Equal(names, preset.Names()) || c.Sandbox.Enabled != sandbox {
			t.Errorf("with sandbox %v, it names %v and has the sandbox %v", sandbox, names, c.Sandbox.Enabled)
		}
	}
}

// BenchmarkStarter measures what the presets add to the start of every errand process.
func BenchmarkStarter(b *testing.B) {
	for name, source := range map[string][]byte{"defaults": []byte(Defaults), "starter": Starter(false)} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			for b.Loop() {
				c, err := Parse("config.hcl", source)
				if err != nil {
					b.Fatal(err)
				}
				c.Policy.For(policy.Caller{Workspace: dir, Home: c.Home})
			}
		})
	}
}
