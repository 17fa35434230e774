// Package planner tells what a shell command would do, without running it.
package planner

import (
	"context"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/sdk"
)

// Options describe where and how a command would run.
type Options struct {
	// Dir is the absolute working directory, and Home the user's home folder.
	Dir, Home string
	// Shell is the shell's path. Its base name tells whether the syntax is known.
	Shell string
	// Env is the command's environment, as NAME=value.
	Env      []string
	Settings Settings
}

// Plan returns the effects of a command, the read of its working directory
// included. It never fails: what it cannot tell is an unanalyzed effect.
func Plan(_ context.Context, command string, opts Options) []sdk.Effect {
	effects := []sdk.Effect{sdk.Read(opts.Dir)}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return append(effects, sdk.Unanalyzed("the command does not parse: "+err.Error()))
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			run := sdk.Effect{Kind: sdk.KindRun}
			for _, arg := range call.Args {
				run.Words = append(run.Words, sdk.Word{Text: command[arg.Pos().Offset():arg.End().Offset()], Unknown: arg.Lit() == ""})
			}
			effects = append(effects, run)
		}
		return true
	})
	return append(effects, sdk.Unanalyzed("the files that the command touches"))
}
