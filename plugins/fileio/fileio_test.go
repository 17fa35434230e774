package fileio

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m, Main) }

type input = map[string]any

// fixture is a running plugin and its workspace.
type fixture struct {
	*plugintest.Plugin
	t testing.TB
}

func start(t testing.TB) fixture {
	return fixture{plugintest.Start(t, plugintest.Options{}), t}
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) path(name string) string { return filepath.Join(f.Workspace, name) }

func (f fixture) put(name, content string) string {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.must(os.WriteFile(f.path(name), []byte(content), 0o644))
	return f.path(name)
}

// putSparse writes a file of the given size that starts with 16 KiB of text.
func (f fixture) putSparse(name string, size int64) {
	f.t.Helper()
	f.must(os.Truncate(f.put(name, strings.Repeat("one\n", 4096)), size))
}

func (f fixture) holds(name, want string) {
	f.t.Helper()
	got, err := os.ReadFile(f.path(name))
	f.must(err)
	if string(got) != want {
		f.t.Errorf("%s holds %.200q, want %.200q", name, got, want)
	}
}

// lists fails unless a folder holds just the given names.
func (f fixture) lists(dir string, want ...string) {
	f.t.Helper()
	entries, err := os.ReadDir(f.path(dir))
	f.must(err)
	var got []string
	for _, e := range entries {
		got = append(got, e.Name())
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func (f fixture) read(in input) (out readOutput) {
	f.t.Helper()
	f.Call("read_file", in).Decode(&out)
	return out
}

func (f fixture) write(in input) (out writeOutput) {
	f.t.Helper()
	f.Call("write_file", in).Decode(&out)
	return out
}

func (f fixture) edit(in input) (out editOutput) {
	f.t.Helper()
	f.Call("edit_file", in).Decode(&out)
	return out
}

// fails makes a call that must fail with the code and a message that has each part.
func (f fixture) fails(tool string, in input, code sdk.Code, parts ...string) string {
	f.t.Helper()
	result := f.Call(tool, in)
	if result.Code() != code {
		f.t.Fatalf("%s %.200v gave %q (%v), want %q", tool, in, result.Code(), result.Err, code)
	}
	contains(f.t, result.Err.Message, parts...)
	return result.Err.Message
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.600q lacks %q", text, part)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}
