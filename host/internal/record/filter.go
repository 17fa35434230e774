package record

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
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
	// Denied picks the rows of [Row.Denied], and Failed those of [Row.Failed].
	Denied, Failed bool
	// Calls, unless it is nil, picks the calls with these IDs.
	Calls []string
	// Path is looked for in the paths that a call was to read or write, whatever
	// its case. They count from the workspace unless Path is absolute. The calls in
	// PathAlsoIn are known to have touched such a path, and match too.
	Path       string
	PathAlsoIn []string
	// Before is the call ID that the previous page ended with. Only older rows
	// are picked, whether or not that one still exists.
	Before string
	// Limit is the most rows to return.
	Limit int
	// OldestFirst turns the order round.
	OldestFirst bool

	within *keyRange // set by [Store.Narrow]
}

// keyRange is half-open.
type keyRange struct{ low, high int64 }

// keys returns the half-open range of keys that the filter leaves.
func (f Filter) keys() (low, high int64) {
	low, high = keyAt(f.Since), math.MaxInt64
	if !f.Until.IsZero() {
		high = keyAt(f.Until)
	}
	if f.within != nil {
		low, high = max(low, f.within.low), min(high, f.within.high)
	}
	return low, high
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
	hosts := jsonList(dead)
	if f.Denied && f.State == "" {
		f.State = Refused // so that the index skips the calls that ran
	}
	switch f.State {
	case "":
		c.add(stateIn(States...))
	case Refused, Finished:
		c.add(stateIn(f.State))
	case Running:
		c.add(stateIn(Running)+" AND NOT "+orphaned, hosts)
	case Interrupted:
		c.add(stateIn(Interrupted, Running)+" AND (+"+stateIn(Interrupted)+" OR "+orphaned+")", hosts)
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
	if f.Denied {
		c.add(deniedSQL)
	}
	if f.Failed {
		c.add(failedSQL, hosts)
	}
	if f.Calls != nil {
		c.add(amongCalls, jsonList(f.Calls))
	}
	if f.Path != "" {
		const thenSeparator = " || '" + string(filepath.Separator) + "'"
		prefix := "workspace" + thenSeparator
		if filepath.IsAbs(f.Path) {
			prefix = "''"
		}
		planned := `EXISTS (SELECT 1 FROM json_each(CAST(effects AS TEXT)) WHERE value ->> '$.effect.kind' IN ('read', 'write')
			AND replace(coalesce(value ->> 'resolved', value ->> '$.effect.path')` + thenSeparator + `, ` + prefix + `, '') GLOB ?)`
		c.add("("+amongCalls+" OR "+planned+")", jsonList(f.PathAlsoIn), containsPattern(filepath.FromSlash(f.Path)))
	}
	return &c, nil
}

// Each of these conditions takes a [jsonList]: of hosts that have died, or of call IDs.
const (
	orphaned   = "host IN (SELECT value FROM json_each(?))"
	amongCalls = "call_id IN (SELECT value FROM json_each(?))"
	// failedSQL is [Row.Failed].
	failedSQL = "(state = 1 OR state = 2 AND outcome NOT IN ('ok', 'exit 0', '" + OutcomeDelegated + "') OR state = 3 AND " + orphaned + ")"
)

// deniedSQL is [Row.Denied].
const deniedSQL = "state = 0 AND (outcome = 'denied' OR kind IN (SELECT id FROM kinds WHERE decision = 'deny'))"

func jsonList(values []string) string {
	list, _ := json.Marshal(append([]string{}, values...)) // strings always encode
	return string(list)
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
