package planner

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/listing"
	"github.com/errand/errand/sdk"
)

// UseIgnoreRules implements [programs.Planner].
func (p *planner) UseIgnoreRules(folder string) {
	if !p.speculative {
		p.unignoredReads = append(p.unignoredReads, folder)
	}
}

// noteIgnoreChange notes a write that may make git or rg list a file that they now leave out.
func (p *planner) noteIgnoreChange(effect sdk.Effect) {
	if effect.Kind == sdk.KindWrite && listing.Affects(effect.Path) && !p.onlyIgnoresMore(effect.Path) {
		p.hazards.ignoresChanged = true
	}
}

// onlyIgnoresMore reports whether the write being planned adds lines to a .gitignore
// and takes no rule back, as `echo dist >> .gitignore` does.
func (p *planner) onlyIgnoresMore(path string) bool {
	if p.appending == nil || filepath.Base(path) != ".gitignore" || !p.printsNoNegation(p.appending) {
		return false
	}
	if p.disk.Lstat(path) == nil {
		return true
	}
	// Without a final newline, the new text would become part of the last rule.
	rules, ok := p.disk.ReadFile(path)
	return ok && (rules == "" || strings.HasSuffix(rules, "\n"))
}

// printsNoNegation reports whether a command is an echo or a printf that cannot print a "!".
func (p *planner) printsNoNegation(cmd syntax.Command) bool {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	if name := call.Args[0].Lit(); name != "echo" && name != "printf" {
		return false
	}
	for _, word := range call.Args[1:] {
		// An escape other than \n can spell any character.
		if strings.ContainsAny(strings.ReplaceAll(p.text(word), `\n`, ""), "!\\$`") {
			return false
		}
		for _, part := range word.Parts {
			if bare, ok := part.(*syntax.Lit); ok && strings.ContainsAny(bare.Value, "*?[{~") {
				return false
			}
		}
	}
	return true
}

// dropOutdatedListings widens each listed read to its whole tree if the command
// changes what is listed, as by writing a .gitignore.
func (p *planner) dropOutdatedListings() {
	if !p.hazards.ignoresChanged && !p.disk.NestsRepository() {
		return
	}
	for i := range p.effects.list {
		p.effects.list[i].Listed, p.effects.list[i].Files = false, nil
	}
	for _, folder := range p.unignoredReads {
		p.access(sdk.Effect{Kind: sdk.KindRead, Path: folder, Tree: true})
	}
}
