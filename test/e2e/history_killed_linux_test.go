package e2e

import (
	"database/sql"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/errand/errand/internal/testkit"
)

// pausedCommand has written the file "early", and writes "late" once it is resumed.
type pausedCommand struct {
	*testkit.Scratch
	t                    *testing.T
	mcp                  *testkit.MCP
	request, pid, plugin int
}

func startPausedCommand(t *testing.T) *pausedCommand {
	s := testkit.New(t)
	c := &pausedCommand{Scratch: s, t: t, mcp: s.MCP()}
	script := s.Put("../script.sh", "mkfifo ../go; echo 1 >early; echo $$ >../pid; read line <../go; echo 2 >late")
	c.request = c.mcp.Start("local_exec", testkit.Input{"command": "sh " + script})
	c.pid = s.PIDIn("../pid")
	c.plugin = testkit.PluginPID(c.mcp.Process.Pid, "history")
	if c.plugin <= 0 {
		t.Fatal("the history plugin is not running")
	}
	return c
}

func (c *pausedCommand) signalPlugin(signal syscall.Signal) {
	if err := syscall.Kill(c.plugin, signal); err != nil {
		c.t.Fatal(err)
	}
}

func (c *pausedCommand) resume() {
	c.Put("../go", "\n")
	testkit.AwaitEnd(c.t, c.pid)
}

func (c *pausedCommand) expectUndoable() {
	if result := c.mcp.Finish(c.request); !slices.Equal(changedFiles(result), []string{"early", "late"}) {
		c.t.Errorf("the result is %v", result.Fields)
	}
	c.OK("undo", "last")
	if c.Get("early")+c.Get("late") != "" {
		c.t.Error("the undo left a file")
	}
}

func TestACallThatLongOutlivesTheHistoryPluginCanBeUndone(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		c := startPausedCommand(t)
		c.signalPlugin(signal)
		testkit.AwaitEnd(t, c.plugin)
		c.OK("changes")

		// An hour goes by.
		db, err := sql.Open("sqlite", filepath.Join(c.State, "history", "history.db"))
		if err != nil {
			t.Fatal(err)
		}
		_, err = db.Exec(`UPDATE open_calls SET orphaned = orphaned - ?`, int64(time.Hour))
		db.Close()
		if err != nil {
			t.Fatal(err)
		}
		c.OK("changes")
		c.resume()
		c.expectUndoable()
	}
}

func TestACallCanBeUndoneIfTheHistoryPluginDiesAtItsEnd(t *testing.T) {
	t.Parallel()
	c := startPausedCommand(t)
	c.signalPlugin(syscall.SIGSTOP)
	c.resume()
	c.mcp.Exec("true") // by now the host has asked the stopped plugin to end the call
	c.signalPlugin(syscall.SIGKILL)
	c.expectUndoable()
}
