package pluginconn

import (
	"context"

	"github.com/errand/errand/internal/wire"
)

type tokenKey struct{}

// WithToken makes the requests under ctx carry another token than the host's,
// or none if it is empty. It is for checking that a plugin refuses them.
func WithToken(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, tokenKey{}, token)
}

type tokenCredentials string

func (t tokenCredentials) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	token, replaced := ctx.Value(tokenKey{}).(string)
	if !replaced {
		token = string(t)
	} else if token == "" {
		return nil, nil
	}
	return map[string]string{wire.TokenHeader: token}, nil
}

func (tokenCredentials) RequireTransportSecurity() bool { return false }
