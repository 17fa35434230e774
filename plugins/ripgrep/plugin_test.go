package ripgrep

import (
	"fmt"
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

// scene is the plugin, with the real rg, in a workspace of given files.
type scene struct {
	*plugintest.Plugin
	t *testing.T
}

func newScene(t *testing.T, files map[string]string) scene {
	t.Helper()
	t.Parallel()
	s := scene{plugintest.Start(t, plugintest.Options{}), t}
	for name, content := range files {
		s.put(name, content)
	}
	return s
}

// needles returns files that each hold the line "needle".
func needles(names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		files[name] = "needle\n"
	}
	return files
}

func (s scene) put(name, content string) string {
	s.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.Workspace, name)
	}
	s.must(os.MkdirAll(filepath.Dir(name), 0o755))
	s.must(os.WriteFile(name, []byte(content), 0o644))
	return name
}

func (s scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s scene) search(in input) (out searchOutput) {
	s.t.Helper()
	s.Call("search", in).Decode(&out)
	return out
}

func (s scene) find(in input) (out findOutput) {
	s.t.Helper()
	s.Call("find_files", in).Decode(&out)
	return out
}

// wantLines expects a search to give exactly these, as path:line:text or path-line-text.
func (s scene) wantLines(in input, want ...string) searchOutput {
	s.t.Helper()
	out := s.search(in)
	var got []string
	for _, m := range out.Matches {
		format := "%s:%d:%s"
		if m.Context {
			format = "%s-%d-%s"
		}
		got = append(got, fmt.Sprintf(format, filepath.ToSlash(m.Path), m.Line, *m.Text))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("search %v\n got %q\nwant %q", in, got, want)
	}
	return out
}

// wantFiles expects find_files, and a search for "needle" in each mode, to name exactly these files.
func (s scene) wantFiles(glob string, options input, want ...string) {
	s.t.Helper()
	check := func(what string, got []string, truncated bool) {
		s.t.Helper()
		for i := range got {
			got[i] = filepath.ToSlash(got[i])
		}
		if !slices.Equal(got, want) || truncated {
			s.t.Errorf("%s, glob %q, %v\n got %q, truncated %v\nwant %q", what, glob, options, got, truncated, want)
		}
	}
	with := func(in input) input {
		for key, value := range options {
			in[key] = value
		}
		return in
	}
	found := s.find(with(input{"pattern": glob}))
	check("find_files", found.Files, found.Truncated)
	for _, mode := range []string{"content", "files", "count"} {
		out := s.search(with(input{"pattern": "needle", "glob": glob, "mode": mode}))
		var paths []string
		for _, m := range out.Matches {
			paths = append(paths, m.Path)
		}
		check("search for "+mode, paths, out.Truncated)
	}
}

func (s scene) wantError(tool string, in input, code sdk.Code, says string) {
	s.t.Helper()
	if result := s.Call(tool, in); result.Code() != code || !strings.Contains(result.Err.Message, says) {
		s.t.Errorf("%s %.200v\n got %s: %v %s\nwant %s, with %q", tool, in, result.Code(), result.Err, result.Output, code, says)
	}
}
