package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/plaintext"
)

// printJSON prints one document, with nothing in it that could act on a terminal.
func printJSON(value any) error {
	var doc bytes.Buffer
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := os.Stdout.Write(plaintext.JSON(doc.Bytes()))
	return err
}

// note tells a person of a consequence that the diff does not show.
func (a *program) note(format string, args ...any) {
	if !a.json {
		fmt.Println(plaintext.Line(fmt.Sprintf(format, args...)))
	}
}

// agentWord names the session's agent in a suggested command. c may be nil.
func (a *program) agentWord(c *config.Config) string {
	if c != nil {
		if agent, err := c.Agent(a.agent); err == nil {
			return plaintext.ShellWord(agent.Name)
		}
	}
	return "AGENT"
}

// checklist prints outcomes in columns, each with its fix below it.
type checklist struct{ table *tabwriter.Writer }

func newChecklist() checklist { return checklist{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)} }

func (c checklist) add(status string, loud bool, subject, detail, fix string) {
	if loud {
		status = strings.ToUpper(status)
	}
	subject = plaintext.Line(subject)
	for line := range strings.SplitSeq(strings.TrimSpace(detail), "\n") {
		fmt.Fprintf(c.table, "%s\t%s\t%s\n", status, subject, plaintext.Line(line))
		status, subject = "", ""
	}
	if fix != "" {
		fmt.Fprintf(c.table, "\t\tFix: %s\n", plaintext.Line(fix))
	}
}

func (c checklist) finish(verdict string) error {
	fmt.Fprintf(c.table, "\n%s\n", verdict)
	return c.table.Flush()
}
