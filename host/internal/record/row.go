package record

import (
	"encoding/json"
	"slices"
	"time"
)

// State is how far a call got.
type State string

// The states of a row.
const (
	// Refused calls did not run.
	Refused State = "refused"
	// Interrupted calls were running when their host died.
	Interrupted State = "interrupted"
	// Finished calls have a result, which may be an error.
	Finished State = "finished"
	// Running calls have no result yet.
	Running State = "running"
)

// States lists every state. The database stores a state as its place here.
var States = []State{Refused, Interrupted, Finished, Running}

func (s State) code() int { return slices.Index(States, s) }

// Row is one call. Its text comes from agents and commands: pass it through
// package plaintext on the way to a terminal.
type Row struct {
	// CallID comes from [NewCallID]. If it is empty, the store makes one for Time.
	CallID string `json:"call_id"`
	// Time is when the call arrived. It is part of CallID, which overrides it.
	Time      time.Time `json:"time"`
	Session   string    `json:"session"`
	Agent     string    `json:"agent"`
	Workspace string    `json:"workspace"`
	Tool      string    `json:"tool"`
	// Client is what the call came through, such as an MCP client's own name.
	Client string `json:"client"`
	// Input that was not JSON, or nests more than 100 deep, is read back as a
	// JSON string of its text.
	Input json.RawMessage `json:"input"`
	// Decision is the policy's: allow, ask or deny. It is empty for a call that
	// was refused before it was judged.
	Decision string          `json:"decision"`
	Rule     *Rule           `json:"rule"`
	Effects  []Judgment      `json:"effects"`
	Approver string          `json:"approver"`
	Result   json.RawMessage `json:"result"`

	// The store fills in the rest.

	State State `json:"state"`
	// Summary is Input in one short line, with control characters escaped. A caller
	// whose input would say little to a person may give it.
	Summary string `json:"summary"`
	// Outcome is Result in a word: "ok", "exit N", a command's other status,
	// or an error's code. It is empty while there is no result.
	Outcome string `json:"outcome"`
	// Duration is how long the call ran; DurationMS is the same for JSON.
	Duration   time.Duration `json:"-"`
	DurationMS int64         `json:"duration_ms"`
	// StdoutBytes and StderrBytes count all that a finished call printed.
	StdoutBytes int64 `json:"stdout_bytes"`
	StderrBytes int64 `json:"stderr_bytes"`
	// Omitted names those of "input", "effects" and "result" that
	// [Store.List] left out for their size, or that pruning has dropped.
	Omitted []string `json:"omitted,omitempty"`

	key int64
}

// Denied reports whether the call was refused by the policy, by an approver, or
// because nobody answered in time.
func (r Row) Denied() bool {
	return r.State == Refused && (r.Outcome == "denied" || r.Decision == "deny")
}

// Failed reports whether the call ran and did not end well.
func (r Row) Failed() bool {
	return r.State == Interrupted || r.State == Finished && !r.Succeeded()
}

// Succeeded reports whether the call ran and ended well.
func (r Row) Succeeded() bool {
	return r.State == Finished && (r.Outcome == "ok" || r.Outcome == "exit 0" || r.Outcome == OutcomeDelegated)
}
