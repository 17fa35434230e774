package e2e

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// wantFailure requires an error with the code, whose message has all the phrases.
func wantFailure(t *testing.T, result testkit.Result, code string, phrases ...string) {
	t.Helper()
	if result.Code() != code {
		t.Errorf("got %v, want the code %s", result.Fields, code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(result.Message(), phrase) || !strings.Contains(result.Text(), phrase) {
			t.Errorf("%q does not say %q", result.Message(), phrase)
		}
	}
}
