package record

import "encoding/json"

// The values of [Ending.Status] for a command.
const (
	StatusExited   = "exited"
	StatusSignaled = "signaled"
	StatusTimedOut = "timed_out"
	StatusCanceled = "canceled"
)

// DelegatedResult is the result of a call that a client was left to carry out
// itself, and OutcomeDelegated is its [Row.Outcome].
const (
	OutcomeDelegated = "delegated"
	DelegatedResult  = `{"delegated_to_client":true}`
)

// Ending is what a call's result says of how the call ended.
type Ending struct {
	// Error is set if the call could not be carried out.
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`

	// The other fields are set for a command.
	Status string `json:"status"`
	// ExitCode is nil unless the command exited.
	ExitCode *int32 `json:"exit_code"`
	Signal   string `json:"signal"`
	// StoppedProcesses counts those that the command left running.
	StoppedProcesses int `json:"stopped_processes"`
}

// ParseEnding reads the result of any tool, live or recorded.
func ParseEnding(result []byte) Ending {
	var ending Ending
	// Another tool's result may use these names for other types, which leaves the field empty.
	_ = json.Unmarshal(result, &ending)
	return ending
}
