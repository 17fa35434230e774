package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// helpers are programs that the tests run in the sandbox. Each is this binary under another name.
var helpers = map[string]func(argument string) error{
	// fetch prints a page, by way of the proxy that the environment names.
	"fetch": func(url string) error {
		response, err := http.Get(url)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.Copy(os.Stdout, response.Body)
		return err
	},
	// serve answers on a free port of loopback with the given text.
	"serve": func(text string) error {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		fmt.Printf("ready at http://%s/\n", listener.Addr())
		return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }))
	},
}

// binDir holds errand, its plugins and the helpers, where any user can run them.
var binDir string

func TestMain(m *testing.M) {
	if helper := helpers[filepath.Base(os.Args[0])]; helper != nil {
		if err := helper(os.Args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	dir, err := os.MkdirTemp("", "errand-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binDir = dir
	m.Run()
}

func fillBinDir(t testing.TB) error {
	self, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	if err := os.CopyFS(binDir, os.DirFS(testkit.BinDir(t))); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(binDir, "helper"), self, 0o755); err != nil {
		return err
	}
	for name := range helpers {
		if err := os.Symlink("helper", filepath.Join(binDir, name)); err != nil {
			return err
		}
	}
	return os.Chmod(binDir, 0o755)
}
