package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAPatchIsJudgedByEveryFileThatItTouches(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + `
deny "private" { read = ["**/private"] }
deny "fixed" { write = ["**/fixed"] }`})
	s.Put("private", "hidden\n")
	s.Put("fixed", "one\n")
	link := filepath.Join(s.Work, "link")
	if err := os.Symlink("fixed", link); err != nil {
		t.Fatal(err)
	}
	m := s.MCP()
	apply := func(body string) testkit.Result {
		return m.Call("apply_patch", testkit.Input{"patch": "*** Begin Patch\n*** Add File: new\n+x\n" + body + "*** End Patch\n"})
	}
	wantFailure(t, apply("*** Update File: private\n*** Move to: public\n"), "denied")
	wantFailure(t, apply("*** Delete File: fixed\n"), "denied")
	wantFailure(t, apply("*** Update File: link\n-one\n+two\n"), "denied")

	// Deleting a link leaves its target alone. Adding "new" works only if no refused patch did.
	if result := apply("*** Delete File: link\n"); result.IsError {
		t.Fatal(result.Message())
	}
	if _, err := os.Lstat(link); !os.IsNotExist(err) || s.Get("fixed") != "one\n" {
		t.Errorf("the link gives %v, and its target holds %q", err, s.Get("fixed"))
	}
}
