//go:build linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// reader is someone at a terminal, whose folder and variables last from one step to the next.
type reader struct {
	t *testing.T
	*testkit.Scratch
	env []string
}

func newReader(t *testing.T) *reader {
	s := testkit.New(t)
	s.UseGo(testkit.BinDir(t))
	modules, err := exec.Command("go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	s.Put(s.Root+"/shell", "")
	return &reader{t: t, Scratch: s, env: append(s.Env,
		"SAVED="+s.Root+"/shell",
		"GOMODCACHE="+strings.TrimSpace(string(modules)), // what errand was built from is enough
	)}
}

func (r *reader) enter(commands, stdin string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), "bash", "-ec",
		`. "$SAVED"; trap '{ export -p; printf "cd %q\n" "$PWD"; } >"$SAVED"' EXIT`+"\n"+commands)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.SysProcAttr = r.Work, r.env, strings.NewReader(stdin), r.Command().SysProcAttr
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// The page's `sh` blocks are run, each line of a `text` block must be in the
// output of the block before it, and any other block is saved under the name
// that the line above it ends with.
func TestTheTutorialWorksStepByStep(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	page := r.Get(filepath.Join(testkit.Root(), "docs", "plugin-tutorial.md"))
	blocks := regexp.MustCompile("(?ms)(?:`([^`\n]+)`:\n\n)?^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(page, -1)
	if len(blocks) < 10 {
		t.Fatalf("found only %d blocks", len(blocks))
	}
	var output string
	for i, block := range blocks {
		var err error
		switch file, language, text := block[1], block[2], block[3]; language {
		case "sh":
			output, err = r.enter(text, "")
			if refusal := i+1 < len(blocks) && strings.Contains(blocks[i+1][3], `"code": "denied"`); refusal && err != nil {
				err = nil
			}
		case "text":
			for line := range strings.Lines(text) {
				if !strings.Contains(output, strings.TrimSpace(line)) {
					t.Errorf("the page shows %q, which is not in:\n%s", line, output)
				}
			}
		default:
			output, err = r.enter("cat >"+file, text)
		}
		if err != nil {
			t.Fatalf("%s\n%v:\n%s", block[0], err, output)
		}
	}

	r.Env = append(r.Env, "ERRAND_CONFIG="+r.Path("tutorial/config.hcl"))
	if got := r.MCP().OK("line_count_greet", testkit.Input{"name": "MCP"}).Str("message"); got != "Ahoy, MCP!" {
		t.Errorf("over MCP, got %q", got)
	}
}
