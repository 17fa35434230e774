package launcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/pin"
)

// BinaryName is the file name of a plugin's binary.
func BinaryName(plugin string) string {
	if runtime.GOOS == "windows" {
		return "errand-plugin-" + plugin + ".exe"
	}
	return "errand-plugin-" + plugin
}

// executable is errand's own binary. Links are followed, since package managers
// link it into PATH and leave its plugins where they are.
var executable = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
})

// locate finds the files of a plugin.
func locate(block config.Plugin) *Plugin {
	p := &Plugin{Plugin: block}
	switch {
	case block.Standard:
		p.problem = p.locateStandard()
	case block.Directory != "":
		p.problem = p.locateInDirectory()
	}
	if p.problem == nil && p.Enabled && p.SHA256 != "" && p.Directory != "" {
		p.stamp = pin.Stamp(p.Directory, BinaryName(p.Name))
		p.problem = pin.Check(p.Directory, BinaryName(p.Name), p.SHA256)
	}
	return p
}

func (p *Plugin) locateStandard() error {
	self, err := executable()
	if err != nil {
		return fmt.Errorf("errand cannot tell where it is installed: %w", err)
	}
	p.Binary = filepath.Join(filepath.Dir(self), BinaryName(p.Name))
	return nil
}

func (p *Plugin) locateInDirectory() error {
	if _, err := os.Stat(p.Directory); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("its directory %s does not exist", p.Directory)
	} else if err != nil {
		return err
	}
	if binary := filepath.Join(p.Directory, BinaryName(p.Name)); exists(binary) {
		p.Binary = binary
	}
	if bin := filepath.Join(p.Directory, "bin"); exists(bin + string(filepath.Separator)) {
		p.BinDir = bin
	}
	switch {
	case p.Binary == "" && p.BinDir == "" && p.Attach == "":
		return fmt.Errorf("its directory %s holds neither %s nor a bin folder", p.Directory, BinaryName(p.Name))
	case strings.ContainsRune(p.BinDir, filepath.ListSeparator):
		return fmt.Errorf("%s cannot be put on PATH, because its name holds %q; move the plugin", p.BinDir, filepath.ListSeparator)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
