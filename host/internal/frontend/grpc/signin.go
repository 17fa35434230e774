package grpc

import (
	"context"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func (s *server) SignIn(context.Context, *errandv1.SignInRequest) (*errandv1.SignInResponse, error) {
	if s.SignInURL == nil {
		return nil, statusOf(sdk.Errorf(sdk.CodeDisabled, "the web console is off; restart `errand serve` without `--console off`"))
	}
	return &errandv1.SignInResponse{Url: s.SignInURL()}, nil
}
