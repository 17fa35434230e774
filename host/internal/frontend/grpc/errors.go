package grpc

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// text makes s fit a protobuf string: one invalid byte fails a whole message.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func errorProto(err *sdk.Error) *errandv1.Error {
	if err == nil {
		return nil
	}
	return &errandv1.Error{Code: string(err.Code), Message: text(err.Message), RequestId: text(err.RequestID)}
}

// statusOf turns an error into a gRPC status that has it as a detail.
func statusOf(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return status.FromContextError(err).Err()
	}
	cause := sdk.AsError(err)
	detailed, _ := status.New(codeOf(cause.Code), text(cause.Message)).WithDetails(errorProto(cause)) // its text is valid
	return detailed.Err()
}

func codeOf(code sdk.Code) codes.Code {
	switch code {
	case sdk.CodeInvalidArgument, sdk.CodeTooLarge:
		return codes.InvalidArgument
	case sdk.CodeNotFound:
		return codes.NotFound
	case sdk.CodeDenied, sdk.CodeNotGranted:
		return codes.PermissionDenied
	case sdk.CodeConflict, sdk.CodeDisabled:
		return codes.FailedPrecondition
	case sdk.CodeUnavailable:
		return codes.Unavailable
	}
	return codes.Internal
}
