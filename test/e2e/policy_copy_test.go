//go:build unix

package e2e

import (
	"fmt"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestPolicySeesAllThatALargeCopyBrings(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `
		allow "edit" {
			write = ["**"]
			run   = ["{cp,mv,mkdir,ls} *"]
		}
		deny "keys" { write = ["live/**/*.pem"] }`})
	for i := range 4500 {
		s.Put(fmt.Sprintf("big/%d/%d.txt", i%100, i), "")
	}
	s.Put("big/a/b/c/key.pem", "")
	s.Put("small/a.txt", "")
	for command, want := range map[string]string{
		"cp -r big copy":                     "allow",
		"mv big moved && ls moved/*":         "allow",
		"mkdir out && cp -r big out":         "allow",
		"mv small other && mv big moved":     "allow",
		"cp -r big live":                     "deny",
		"mv big live":                        "deny",
		"cp -r big a; cp -r big b; mv big c": "ask",
	} {
		if got := policyDecision(s, command); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
