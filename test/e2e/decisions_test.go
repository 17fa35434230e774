//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// expectDecisions judges the calls of a table under the scratch configuration,
// as test blocks of one `errand policy test`. None of them is run.
//
// A line such as "[ask deny]" gives the decisions that the calls after it may
// get. A call is a command, in which ⏎ is a newline and ␍ a carriage return, or
// "@TOOL INPUT". ‹root› is the scratch folder.
func expectDecisions(t *testing.T, s *testkit.Scratch, table string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata/decisions", table+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	spell := strings.NewReplacer("⏎", "\n", "␍", "\r", "‹root›", s.Root)
	literal := strings.NewReplacer("${", "$${", "%{", "%%{")
	var blocks strings.Builder
	var calls, section []string
	var wanted [][]string
	for line := range strings.SplitSeq(string(content), "\n") {
		switch {
		case line == "" || line[0] == '#':
			continue
		case strings.HasPrefix(line, "[a") || line == "[deny]":
			section = strings.Fields(strings.Trim(line, "[]"))
			continue
		}
		call := "command = " + literal.Replace(fmt.Sprintf("%q", spell.Replace(line)))
		if tool, input, _ := strings.Cut(spell.Replace(line), " "); tool[0] == '@' {
			call = fmt.Sprintf("tool = %q\ninput = %s", tool[1:], input)
		}
		fmt.Fprintf(&blocks, "test \"%d\" {\n%s\nexpect = %q\n}\n", len(calls), call, section[0])
		calls, wanted = append(calls, line), append(wanted, section)
	}
	s.Configure(strings.Replace(s.Get(s.Config), "\npolicy {\n", "\npolicy {\n"+blocks.String(), 1))

	var results []struct {
		Decision, Error string
		Effects         []struct {
			Effect        any
			Decision, Why string
		}
	}
	s.JSON(&results, "policy", "test", "--workspace", s.Work)
	if len(results) != len(calls) {
		t.Fatalf("%d of %d calls were judged", len(results), len(calls))
	}
	for i, result := range results {
		if slices.Contains(wanted[i], result.Decision) {
			continue
		}
		why := result.Error
		for _, judged := range result.Effects {
			if judged.Decision != "allow" {
				why += fmt.Sprintf("\n\t%v: %s", judged.Effect, judged.Why)
			}
		}
		t.Errorf("%s\n\tgot %s, want %v %s", calls[i], result.Decision, wanted[i], why)
	}
}

// furnished is a scratch machine with secrets, and with links to them and out of the workspace.
func furnished(t *testing.T, files ...string) *testkit.Scratch {
	t.Helper()
	s := testkit.NewIn(t, awayFromTmp)
	for _, name := range append(files, ".env", "sub/.env", "sub/a.go", "main.go", "README.md", "data.json", "src/a.txt", "src/b.txt",
		"out/old.txt", "testdata/.env", "../outside/note", "../home/.ssh/config", "../home/notes") {
		s.Put(name, "needle\n")
	}
	s.Put(".gitignore", ".env\n")
	if out, err := exec.CommandContext(t.Context(), "git", "init", "-q", s.Work).CombinedOutput(); err != nil {
		t.Fatalf("making a repository: %v\n%s", err, out)
	}
	for link, target := range map[string]string{"door": "../outside", "alias": ".env", "keys": "../home/.ssh", "out/exit": "../main.go"} {
		if err := os.Symlink(target, s.Path(link)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

const developerRules = `
allow "dev" {
  run = ["git {status,diff,log,add,commit,clean} *", "go {build,test} *", "{make,ls,cat,head,grep,echo,printf,wc,find,python3,test} *"]
}
allow "output" { write = ["out/**"] }
ask "clean" { run = ["git clean *"] }
deny "destructive" { run = ["rm *", "git push *", "make -C ~/other *", "ls -R ~"] }
allow "mine" { run = ["~/bin/tool *"] }
deny "secrets" { read = ["**/.env", "~/.ssh/**"] }
`

const strictRules = `
default = "deny"
allow "look" {
  run    = ["{ls,cat,grep,cp,mv,ln,git} *"]
  except = ["git push *"]
}
allow "edit" {
  write  = ["**"]
  except = ["src/b.txt"]
}
allow "notes" { read = ["~/notes"] }
ask "finding" { tool = ["find_*"] }
ask "private" { read = ["data.json"] }
deny "secrets" {
  read   = ["**/.env"]
  except = ["testdata/**"]
}
deny "another agent's" {
  run    = ["ls *"]
  agents = ["reviewer"]
}
deny "this agent's" {
  write  = ["README.md"]
  agents = ["builder"]
}
`

func TestDecisions(t *testing.T) {
	t.Parallel()
	for table, rules := range map[string]string{
		"commands": developerRules, "strict": strictRules, "permissive": testkit.AllowAll, "home": developerRules, "inspect": `presets = ["inspect"]`,
	} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			s := furnished(t)
			if table == "home" {
				s.Work = s.Home
			}
			s.Set(testkit.Setup{Policy: rules})
			if table == "home" {
				s.Configure(strings.Replace(s.Get(s.Config), "working_directory", "# ", 1))
			}
			expectDecisions(t, s, table)
		})
	}
}
