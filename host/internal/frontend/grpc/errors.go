package grpc

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func errorProto(err *sdk.Error) *errandv1.Error {
	if err == nil {
		return nil
	}
	return &errandv1.Error{Code: string(err.Code), Message: wire.Text(err.Message), RequestId: wire.Text(err.RequestID)}
}

// statusOf turns an error into a gRPC status that has it as a detail.
func statusOf(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return status.FromContextError(err).Err()
	}
	cause := sdk.AsError(err)
	detailed, _ := status.New(codeOf(cause.Code), wire.Text(cause.Message)).WithDetails(errorProto(cause)) // its text is valid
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
