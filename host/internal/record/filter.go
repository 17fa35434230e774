package record

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Filter picks rows. A field that is zero picks all.
type Filter struct {
	Agent, Tool, Decision string
	State                 State
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	// These have no index: they read through the rows that the rest pick.
	// Contains is looked for in the summary, and in the whole of a command that
	// the summary clips, whatever its case.
	Session, Workspace, Contains string
	// Before is the call ID that the previous page ended with. Only older rows
	// are picked, whether or not that one still exists.
	Before string
	// Limit is the most rows to return.
	Limit int
	// OldestFirst turns the order round.
	OldestFirst bool
}

// keys returns the half-open range of keys that Since and Until leave.
func (f Filter) keys() (low, high int64) {
	high = math.MaxInt64
	if !f.Until.IsZero() {
		high = keyAt(f.Until)
	}
	return keyAt(f.Since), high
}

// condition is a conjunction in SQL, with its arguments.
type condition struct {
	terms []string
	args  []any
}

func (c *condition) add(term string, args ...any) {
	c.terms, c.args = append(c.terms, term), append(c.args, args...)
}

func (c *condition) addIfSet(term, value string) {
	if value != "" {
		c.add(term, value)
	}
}

func (c *condition) String() string {
	if len(c.terms) == 0 {
		return "1"
	}
	return strings.Join(c.terms, " AND ")
}

// onKinds is the filter's condition on the kinds table.
func (f Filter) onKinds() *condition {
	var c condition
	c.addIfSet("agent = ?", f.Agent)
	c.addIfSet("tool = ?", f.Tool)
	c.addIfSet("decision = ?", f.Decision)
	return &c
}

// onCalls is the filter's condition on the calls table, but for keys. It always
// names the states, since the index has them between the kind and the key.
func (f Filter) onCalls(dead []string) (*condition, error) {
	var c condition
	hosts, _ := json.Marshal(append([]string{}, dead...))
	const orphaned = "host IN (SELECT value FROM json_each(?))"
	switch f.State {
	case "":
		c.add(stateIn(States...))
	case Refused, Finished:
		c.add(stateIn(f.State))
	case Running:
		c.add(stateIn(Running)+" AND NOT "+orphaned, string(hosts))
	case Interrupted:
		c.add(stateIn(Interrupted, Running)+" AND (+"+stateIn(Interrupted)+" OR "+orphaned+")", string(hosts))
	default:
		return nil, fmt.Errorf("%q is not a state: use running, finished, refused or interrupted", f.State)
	}
	c.addIfSet("session = ?", f.Session)
	c.addIfSet("workspace = ?", f.Workspace)
	if f.Contains != "" {
		const command = "iif(json_valid(CAST(input AS TEXT)), CAST(input AS TEXT) ->> 'command', '')"
		pattern := containsPattern(f.Contains)
		c.add("(summary GLOB ? OR instr(summary, '…') AND "+command+" GLOB ?)", pattern, pattern)
	}
	return &c, nil
}

// containsPattern returns a GLOB pattern that finds text in any case. SQLite's
// LIKE and lower know the cases of ASCII letters only.
func containsPattern(text string) string {
	pattern := []rune{'*'}
	for _, r := range text {
		if unicode.SimpleFold(r) == r && !strings.ContainsRune("*?[", r) {
			pattern = append(pattern, r)
			continue
		}
		pattern = append(pattern, '[', r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			pattern = append(pattern, other)
		}
		pattern = append(pattern, ']')
	}
	return string(pattern) + "*"
}

func stateIn(states ...State) string {
	codes := make([]string, len(states))
	for i, state := range states {
		codes[i] = strconv.Itoa(state.code())
	}
	return "state IN (" + strings.Join(codes, ", ") + ")"
}
