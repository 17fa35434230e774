package gate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk"
)

const token = "q7Zr41madeUp9xKd02Lm"

func newFakeWithSecret(t *testing.T, decision policy.Decision) *fake {
	f := newFake(t, decision)
	f.secrets = []secret.Secret{{Name: "API_TOKEN", Value: token}}
	return f
}

func TestASecretIsInNothingThatLeavesTheGate(t *testing.T) {
	for _, decision := range []policy.Decision{policy.Allow, policy.Ask, policy.Deny} {
		f := newFakeWithSecret(t, decision)
		f.plan = sdk.Effects(sdk.Run("curl", "-H", token), sdk.Read("/work/"+token))
		f.plan.Preview = sdk.Preview{Title: token, Body: token, Format: sdk.FormatCommand}
		f.run = func(opts RunOptions) (Reply, error) {
			opts.Output(record.Stdout, []byte("a "+token[:7]), 0)
			opts.Output(record.Stdout, []byte(token[7:]+" b "+token[:9]), 0)
			opts.Output(record.Stdout, []byte(token[12:]+" q7"), 3)
			return Reply{JSON: json.RawMessage(`{"out":"` + token + `"}`), Text: token}, nil
		}
		var live string
		result := f.call(t.Context(), Request{
			Tool: "tool", Input: json.RawMessage(`{"command":"` + token + `"}`),
			Output: func(_ string, data []byte) { live += string(data) },
		})

		stored, _ := json.Marshal([]any{f.rows, f.requests})
		everything := fmt.Sprintf("%s %s %v %s", result.JSON, result.Text, result.Err, stored)
		for _, request := range f.requests {
			if request.Exact != nil {
				everything += string(request.Exact.Data)
			}
		}
		if strings.Contains(everything, token) || !strings.Contains(string(result.JSON), "[secret API_TOKEN]") {
			t.Errorf("%s: %s", decision, everything)
		}
		const want = "a [secret API_TOKEN] b [secret API_TOKEN][secret API_TOKEN] q7"
		if result.Ran && (live != want || f.output != want) {
			t.Errorf("%s: the output was %q, and the record got %q", decision, live, f.output)
		}
	}
}

func TestASecretInMalformedInputIsNotRecorded(t *testing.T) {
	f := newFakeWithSecret(t, policy.Deny)
	f.call(t.Context(), Request{Tool: "tool", Input: json.RawMessage(`{"command":"curl -H "Key: ` + token + `" host"}`)})
	if got, want := string(f.rows[0].Input), `{"command":"curl -H "Key: [secret API_TOKEN]" host"}`; got != want {
		t.Errorf("the record got %s, want %s", got, want)
	}
}

func TestASecretThatAReasonCutsShortIsMasked(t *testing.T) {
	start := token[:12]
	for _, decision := range []policy.Decision{policy.Ask, policy.Deny} {
		f := newFakeWithSecret(t, decision)
		f.plan = sdk.Effects(sdk.Unanalyzed("eval " + start + "… runs code"))
		result := f.call(t.Context(), Request{Tool: "tool", Input: json.RawMessage(`{"command":"eval ` + token + `"}`)})

		stored, _ := json.Marshal([]any{f.rows, f.requests})
		everything := result.Text + string(stored)
		if strings.Contains(everything, start) || !strings.Contains(everything, "eval [secret API_TOKEN]… runs code") {
			t.Errorf("%s: %s", decision, everything)
		}
	}
}

func TestAMarkerIsRefusedOnlyWhereItsValueStands(t *testing.T) {
	for content, want := range map[string]sdk.Code{
		"token=" + token: sdk.CodeConflict,
		strings.Join(strings.Split(token, ""), "\x00"): sdk.CodeConflict, // as in UTF-16
		"a page about markers":                         "",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		f := newFakeWithSecret(t, policy.Allow)
		f.plan = sdk.Effects(sdk.Write(path))
		result := f.call(t.Context(), Request{Tool: "tool", Input: json.RawMessage(`{"content":"token=[secret API_TOKEN]"}`)})
		if codeOf(result) != want {
			t.Errorf("over %q: %s", content, result.JSON)
		}
	}
}

func TestARequestHoldsNoDiffOfAFileThatMayNotBeRead(t *testing.T) {
	f := newFake(t, policy.Ask)
	f.plan.Preview = sdk.Preview{Title: "write file", Body: "-COLOR=mauve\n", Format: sdk.FormatDiff}
	f.decide = func(effect sdk.Effect) policy.Decision {
		if effect.Kind == sdk.KindRead {
			return policy.Deny
		}
		return policy.Ask
	}
	f.call(t.Context(), Request{Tool: "tool"})
	if got := f.requests[0].Preview; got != (sdk.Preview{Title: "write file"}) {
		t.Errorf("got %+v", got)
	}
}
