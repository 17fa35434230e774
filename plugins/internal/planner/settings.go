package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Settings are what an operator adds to the planner's knowledge.
type Settings struct {
	// Wrappers are programs that only start the command that follows them. Each
	// is given as the words before that command, with _ for any one word.
	Wrappers []string `json:"wrappers,omitempty" jsonschema:"Programs to look through, each as the words before the command it starts, with _ for any one word: poetry run, direnv exec _"`
	// HarmlessVariables may be set for a command without making it unanalyzed.
	// A final * stands for any ending.
	HarmlessVariables []string `json:"harmless_variables,omitempty" jsonschema:"Variables that a command may set and still match allow rules. A final * stands for any ending: APP_*"`
}

// anyWord stands for one argument in a wrapper's words.
const anyWord = "_"

// Validate reports every entry that cannot mean what it should.
func (s Settings) Validate() error {
	var problems []error
	for _, wrapper := range s.Wrappers {
		words := strings.Fields(wrapper)
		switch {
		case len(words) == 0 || words[0] == anyWord:
			problems = append(problems, fmt.Errorf("wrappers: %q names no program; write its name first, as in \"poetry run\"", wrapper))
		case strings.Contains(words[0], "/"):
			problems = append(problems, fmt.Errorf("wrappers: %q starts with a path; write the name that PATH finds", wrapper))
		case slices.Contains(words, "*"):
			problems = append(problems, fmt.Errorf("wrappers: %q holds a *; write only the words before the command, with _ for any one word", wrapper))
		}
	}
	for _, pattern := range s.HarmlessVariables {
		if !syntax.ValidName(strings.TrimSuffix(pattern, "*")) {
			problems = append(problems, fmt.Errorf("harmless_variables: %q is not a variable's name; write one such as APP_ENV, or APP_* for a family", pattern))
		}
	}
	return errors.Join(problems...)
}
