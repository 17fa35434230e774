package console

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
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

func TestASocketsOwnerIsFound(t *testing.T) {
	f := start(t, testkit.Setup{})
	conn, err := net.Dial("tcp", f.server.address.String())
	must(t, err)
	defer conn.Close()
	uid, inode, _ := findSocket(addrPort(conn.LocalAddr()), f.server.address)
	if found, _ := holders("socket:[" + inode + "]"); uid != strconv.Itoa(os.Geteuid()) || !slices.Contains(found, os.Getpid()) {
		t.Errorf("socket %s belongs to user %q and processes %v", inode, uid, found)
	}
}
