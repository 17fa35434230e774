package mcp

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// formTokens are the tokens that go out with a form and must come back with its
// answer. Each is good once, for the very call that was asked about, until its
// request expires. An answer without one is ignored.
type formTokens struct {
	mu      sync.Mutex
	byToken map[string]issuedForm
}

type issuedForm struct {
	requestID string
	call      [sha256.Size]byte
	expires   time.Time
}

func (t *formTokens) issue(request sdk.ApprovalRequest, call gate.Request) string {
	token, digest := rand.Text(), digestCall(call)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byToken == nil {
		t.byToken = map[string]issuedForm{}
	}
	maps.DeleteFunc(t.byToken, func(_ string, old issuedForm) bool { return time.Now().After(old.expires) })
	t.byToken[token] = issuedForm{requestID: request.ID, call: digest, expires: request.Expires}
	return token
}

func (t *formTokens) redeem(token string, call gate.Request) (requestID string, ok bool) {
	t.mu.Lock()
	found, ok := t.byToken[token]
	delete(t.byToken, token)
	t.mu.Unlock()
	return found.requestID, ok && found.call == digestCall(call) && time.Now().Before(found.expires)
}

// digestCall ignores spacing and the order of fields, which a client may change
// when it sends the call again.
func digestCall(call gate.Request) [sha256.Size]byte {
	var input any
	decoder := json.NewDecoder(bytes.NewReader(call.Input))
	decoder.UseNumber()
	_ = decoder.Decode(&input)                            // it was part of a valid message, or is absent
	canonical, _ := json.Marshal([]any{call.Tool, input}) // what was decoded encodes
	return sha256.Sum256(canonical)
}
