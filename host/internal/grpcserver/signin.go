package grpcserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/hostsocket"
)

// signInPatience bounds the wait for a server that is frozen.
const signInPatience = 10 * time.Second

func (s *server) SignIn(context.Context, *errandv1.SignInRequest) (*errandv1.SignInResponse, error) {
	if s.SignInURL == nil {
		return nil, statusOf(sdk.Errorf(sdk.CodeDisabled, "its console is off; restart `errand serve` without `--console off`"))
	}
	return &errandv1.SignInResponse{Url: s.SignInURL()}, nil
}

// RequestSignIn gets a link to the console from the server on socket, or, when
// that is empty, from any on the state folder.
func RequestSignIn(ctx context.Context, stateDir, socket string) (string, error) {
	paths, where := []string{socket}, socket
	if socket == "" {
		paths, where = sockets(stateDir), "the state folder "+stateDir
	}
	var failures []error
	for _, path := range paths {
		conn, err := hostsocket.Dial(ctx, path)
		if err != nil {
			continue // a server that died leaves its sign
		}
		url, err := requestSignIn(ctx, conn)
		if err == nil {
			return url, nil
		}
		failures = append(failures, fmt.Errorf("the server on %s: %w", path, err))
	}
	if failures == nil {
		return "", fmt.Errorf("no server is running on %s; start one with `errand serve`", where)
	}
	return "", errors.Join(failures...)
}

func requestSignIn(ctx context.Context, conn net.Conn) (string, error) {
	defer conn.Close()
	// In a shared folder, anyone can take the place of a socket that is gone.
	if _, sameUser, err := peerOf(conn); err != nil {
		return "", err
	} else if !sameUser {
		return "", errors.New("it belongs to another user")
	}
	rpc, err := grpc.NewClient("passthrough:///errand", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return conn, nil }))
	if err != nil {
		return "", err
	}
	defer rpc.Close()
	ctx, cancel := context.WithTimeout(ctx, signInPatience)
	defer cancel()
	response, err := errandv1.NewHostClient(rpc).SignIn(ctx, &errandv1.SignInRequest{})
	if err != nil {
		return "", errors.New(status.Convert(err).Message())
	}
	return response.GetUrl(), nil
}
