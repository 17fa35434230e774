// Package scaffold writes a new Go plugin, in a module of its own.
package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/folder"
)

//go:embed template
var templates embed.FS

// Options say what to write, and where.
type Options struct {
	// Name is the plugin's, and its capability.
	Name string
	// Dir is the plugin's own folder, which must be new or empty. The default is ./NAME.
	Dir string
	// SDK is a checkout of errand to build against. The default is the checkout
	// that this errand was built in, and else the published module.
	SDK string
}

// Plugin is what was written.
type Plugin struct {
	Name string `json:"name"`
	// Dir is absolute, and Files are relative to it.
	Dir   string   `json:"directory"`
	Files []string `json:"files"`
	Tool  string   `json:"tool"`
	// SDK is the checkout that it builds against, if any.
	SDK string `json:"sdk,omitempty"`
}

// New writes a plugin. It overwrites nothing, and leaves nothing if it fails.
func New(opts Options) (*Plugin, error) {
	if err := checkName(opts.Name); err != nil {
		return nil, err
	}
	dir, err := config.Abs(cmp.Or(opts.Dir, opts.Name))
	if err != nil {
		return nil, err
	}
	p := &Plugin{Name: opts.Name, Dir: dir, Tool: fmt.Sprintf("%.58s_greet", strings.NewReplacer("-", "_", ".", "_").Replace(opts.Name))}
	p.SDK, err = findCheckout(opts.SDK)
	if err != nil {
		return nil, err
	}
	files, err := p.render()
	if err != nil {
		return nil, err
	}
	p.Files = slices.Sorted(maps.Keys(files))
	if err := p.requireRoom(); err != nil {
		return nil, err
	}
	if err := p.write(files); err != nil {
		return nil, fmt.Errorf("cannot write the plugin: %w", err)
	}
	return p, nil
}

func checkName(name string) error {
	if ext := filepath.Ext(name); slices.Contains(strings.Fields(".go .c .cc .cpp .cxx .m .f .s .syso"), strings.ToLower(ext)) {
		return fmt.Errorf("the go command would take errand-plugin-%s for source code; choose a name that does not end in %s", name, ext)
	}
	return folder.CheckName(name)
}

func (p *Plugin) render() (map[string][]byte, error) {
	files, err := moduleFiles("errand-plugin-"+strings.ReplaceAll(p.Name, ".", "-"), p.SDK)
	if err != nil {
		return nil, err
	}
	// text/template would cost every launch of errand its dead-code elimination.
	fill := strings.NewReplacer("@NAME@", p.Name, "@TOOL@", p.Tool)
	for template, name := range map[string]string{
		"main.go": "main.go", "main_test.go": "main_test.go", "Makefile": "Makefile", "README.md": "README.md",
		"gitignore": ".gitignore", "hello": "bin/" + p.Name + "-hello",
	} {
		text, err := templates.ReadFile("template/" + template + ".txt")
		if err != nil {
			return nil, err
		}
		files[name] = []byte(fill.Replace(string(text)))
	}
	return files, nil
}

// requireRoom accepts a folder that holds only hidden files, as after `git init`.
func (p *Plugin) requireRoom() error {
	entries, err := os.ReadDir(p.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; choose another folder with --dir", err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") || slices.Contains(p.Files, entry.Name()) {
			return fmt.Errorf("%s already holds %s, so nothing was written; --dir names the plugin's own folder, which must be new or empty", p.Dir, entry.Name())
		}
	}
	return nil
}

func (p *Plugin) write(files map[string][]byte) (err error) {
	var made []string
	defer func() {
		for _, path := range slices.Backward(made) {
			if err != nil {
				_ = os.Remove(path) // the first failure is the one to report
			}
		}
	}()
	for _, dir := range []string{p.Dir, filepath.Join(p.Dir, "bin")} {
		if _, missing := os.Stat(dir); missing != nil {
			made = append(made, dir)
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	for _, name := range p.Files {
		mode := fs.FileMode(0o666)
		if strings.HasPrefix(name, "bin/") {
			mode = 0o777
		}
		file, err := os.OpenFile(filepath.Join(p.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		made = append(made, file.Name())
		_, err = file.Write(files[name])
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
