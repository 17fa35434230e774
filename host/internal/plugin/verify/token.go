package verify

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// token tries each method whose empty request does no harm if it is let in.
func (s *subject) token(ctx context.Context) error {
	for _, stranger := range []struct{ token, who string }{{"", "with no token"}, {"wrong", "with a wrong token"}} {
		ctx := pluginconn.WithToken(ctx, stranger.token)
		for _, method := range []string{
			pluginv1.Plugin_Describe_FullMethodName, pluginv1.Plugin_Call_FullMethodName, pluginv1.Plugin_Configure_FullMethodName,
			pluginv1.Plugin_EndSession_FullMethodName, pluginv1.Plugin_Diagnose_FullMethodName,
			pluginv1.Approver_List_FullMethodName, pluginv1.Approver_Answer_FullMethodName,
		} {
			switch err := s.knock(ctx, method); status.Code(err) {
			case codes.Unauthenticated, codes.PermissionDenied, codes.Unimplemented:
			case codes.OK:
				return fmt.Errorf("it answered %s %s", method[1:], stranger.who)
			default:
				return fmt.Errorf("given %s %s, %w", method[1:], stranger.who, s.explain(ctx, err))
			}
		}
	}
	return nil
}

func (s *subject) knock(ctx context.Context, method string) error {
	if method != pluginv1.Plugin_Call_FullMethodName {
		return s.conn.GRPC().Invoke(ctx, method, &emptypb.Empty{}, &emptypb.Empty{})
	}
	c := s.open(ctx)
	c.askForPlan(noSuchTool, nil)
	_, err := c.receive()
	return err
}
