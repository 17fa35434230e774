// Runtime is a small agent runtime on sdk/client. A script stands in for the
// model: it finds a failing test, reads the code, edits it and runs the tests
// again. With `errand serve` running on this folder's config.hcl:
//
//	cp -r examples/runtime/testdata/project /tmp/project
//	go run ./examples/runtime /tmp/project
//
// With gopls installed, it can rename a function in all files instead:
//
//	go run ./examples/runtime -rename Sum=Total /tmp/project
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/errand/errand/sdk/client"
)

func main() {
	socket := flag.String("socket", "", "the server's socket (default the one in the state folder)")
	renaming := flag.String("rename", "", "rename a function, given as OLD=NEW")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: runtime [-socket PATH] [-rename OLD=NEW] WORKSPACE")
		os.Exit(2)
	}
	task := mend
	if *renaming != "" {
		oldName, newName, _ := strings.Cut(*renaming, "=")
		task = rename(oldName, newName)
	}
	if err := run(*socket, flag.Arg(0), task); err != nil {
		fmt.Fprintln(os.Stderr, "runtime:", err)
		os.Exit(1)
	}
}

// script stands in for a model.
type script = func(context.Context, *client.Session) error

func run(socket, workspace string, task script) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	errand, err := client.Dial(ctx, socket)
	if err != nil {
		return err
	}
	defer errand.Close() // which closes the session, and stops all that runs in it
	session, err := errand.Open(ctx, client.SessionOptions{Workspace: workspace})
	if err != nil {
		return err
	}
	return task(ctx, session)
}
