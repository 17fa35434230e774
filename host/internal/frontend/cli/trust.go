package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/statedir"
)

func (a *program) trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Put all of the workspace's .errand.hcl in force",
		Long: `Show the .errand.hcl of the workspace and of its repository, and trust it. Its
restrictions hold anyway: deny and ask rules, secret, hidden, read_only, and unset
for the names of secrets. The rest holds only while it is trusted. Trust is for
this path and this content, so any change to the file ends it.

On a terminal you are asked first. An agent's command is refused.`,
		Example: `  cd ~/src/app && errand trust
  errand trust --revoke`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			stateDir, err := statedir.Path()
			if err != nil {
				return err
			}
			workspace, err := a.sessionOptions().WorkspaceIn(c)
			if err != nil {
				return err
			}
			if revoke {
				return a.revokeTrust(stateDir, workspace)
			}
			c, err = operate.InWorkspace(c, stateDir, a.sessionOptions())
			if err != nil {
				return a.explainRefusal(err, "nothing was trusted, because the project's file is not valid")
			}
			if len(c.Projects()) == 0 {
				return fmt.Errorf("there is no %s in %s or at the top of its repository; choose another folder with --workspace", policy.ProjectFile, workspace)
			}
			return a.trust(cmd, stateDir, workspace, c.Projects())
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "end the trust, so that only the file's restrictions hold")
	return cmd
}

type trustedFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Source string `json:"source"`
}

func (a *program) trust(cmd *cobra.Command, stateDir, workspace string, projects []*config.Project) error {
	var trusted []trustedFile
	for _, p := range projects {
		path := plaintext.Line(p.Path)
		if !a.json {
			fmt.Printf("%s:\n\n%s\n", path, numbered(p.Source))
		}
		if !p.Trusted && !a.json && !confirmOnTerminal(cmd, "Trust this file? [y/N] ") {
			return errors.New(path + " was not trusted")
		}
		if err := operate.Trust(stateDir, workspace, p.Path, p.Digest); err != nil {
			return err
		}
		if !a.json {
			fmt.Printf("Trusted %s, until it changes. `errand trust --revoke` ends that.\n", path)
		}
		trusted = append(trusted, trustedFile{Path: p.Path, SHA256: p.Digest, Source: string(p.Source)})
	}
	if a.json {
		return printJSON(map[string][]trustedFile{"trusted": trusted})
	}
	return nil
}

// numbered shows a file so that nothing in it can act on the terminal, or pass for errand's own words.
func numbered(source []byte) string {
	var out strings.Builder
	number := 0
	for line := range strings.Lines(string(source)) {
		number++
		fmt.Fprintf(&out, "%4d | %s\n", number, plaintext.Text(strings.TrimSuffix(line, "\n")))
	}
	return out.String()
}

// confirmOnTerminal asks a question if a person is there, and otherwise takes the command itself for a yes.
func confirmOnTerminal(cmd *cobra.Command, question string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return true
	}
	fmt.Fprint(os.Stderr, question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		return false
	}
}

func (a *program) revokeTrust(stateDir, workspace string) error {
	revoked, err := operate.RevokeTrust(stateDir, workspace)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(map[string][]string{"revoked": revoked})
	}
	if len(revoked) == 0 {
		fmt.Printf("No %s of %s was trusted.\n", policy.ProjectFile, plaintext.Line(workspace))
	}
	for _, path := range revoked {
		fmt.Printf("%s is no longer trusted. Its restrictions still hold.\n", plaintext.Line(path))
	}
	return nil
}

// inWorkspace adds the project files of the workspace that the flags choose.
func (a *program) inWorkspace(c *config.Config) (*config.Config, error) {
	stateDir, err := statedir.Path()
	if err != nil {
		return nil, err
	}
	return operate.InWorkspace(c, stateDir, a.sessionOptions())
}
