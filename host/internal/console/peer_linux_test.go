package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAHostsCommandCannotSignIn(t *testing.T) {
	f := start(t, testkit.Setup{})
	link := f.link()
	result := f.MCP().Exec(fmt.Sprintf(
		`exec 3<>/dev/tcp/127.0.0.1/%d; printf 'GET %s HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n' >&3; cat <&3`, f.server.address.Port(), link))
	if out := result.Str("stdout"); !strings.Contains(out, "403 Forbidden") || !strings.Contains(out, "a command that errand is running") {
		t.Errorf("the command got:\n%s", out)
	}
	if r := f.send(http.MethodGet, link, "", nil); r.status != http.StatusSeeOther {
		t.Errorf("the operator then got %+v", r)
	}
}
