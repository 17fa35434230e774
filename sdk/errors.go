package sdk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// Code classifies why a call could not be carried out.
type Code string

// The codes that a plugin may give.
const (
	// CodeInvalidArgument means that the input is wrong.
	CodeInvalidArgument Code = "invalid_argument"
	// CodeNotFound means that something which the input names does not exist.
	CodeNotFound Code = "not_found"
	// CodeConflict means that things are not as the caller expected.
	CodeConflict Code = "conflict"
	// CodeTooLarge means that a stated limit is exceeded.
	CodeTooLarge Code = "too_large"
	// CodeDenied means that the policy, an approver or the system refused.
	CodeDenied Code = "denied"
	// CodeUnavailable means that something which the call needs is missing or down.
	CodeUnavailable Code = "unavailable"
	// CodeInternal means a fault that the caller cannot mend.
	CodeInternal Code = "internal"
)

// The codes that only the host gives.
const (
	// CodeDisabled means that the operator has switched the tool off.
	CodeDisabled Code = "disabled"
	// CodeNotGranted means that the agent lacks the tool's capability.
	CodeNotGranted Code = "not_granted"
	// CodeApprovalRequired means that the call waits in the approval queue.
	CodeApprovalRequired Code = "approval_required"
)

// Error is a call that could not be carried out. A model reads its message, so
// it should name the cause and what to do next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// RequestID names the approval request of a [CodeApprovalRequired].
	RequestID string `json:"request_id,omitempty"`
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error] with a formatted message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError returns err as a caller will see it, or nil for nil. An error that
// wraps no [*Error] is not_found if it wraps [fs.ErrNotExist], denied if it
// wraps [fs.ErrPermission], unavailable if it wraps [context.Canceled], and
// internal otherwise.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	out := &Error{Code: CodeInternal, Message: err.Error()}
	known, ok := errors.AsType[*Error](err)
	switch {
	case ok:
		out.Code, out.RequestID = known.Code, known.RequestID
	case errors.Is(err, fs.ErrNotExist):
		out.Code = CodeNotFound
	case errors.Is(err, fs.ErrPermission):
		out.Code = CodeDenied
	case errors.Is(err, context.Canceled):
		out.Code, out.Message = CodeUnavailable, "The call was canceled before it had finished."
	}
	return out
}

func errorProto(err error) *pluginv1.Error {
	if err == nil {
		return nil
	}
	e := AsError(err)
	return &pluginv1.Error{Code: wire.Text(string(e.Code)), Message: wire.Text(e.Message)}
}
