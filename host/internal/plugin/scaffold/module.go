package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/buildinfo"
)

const (
	errandModule = "github.com/errand/errand"
	// goVersion is a floor, which `go mod tidy` raises to errand's own.
	goVersion = "1.26"
)

// findCheckout returns the checkout that was asked for, or else the one that
// this errand came from, whose SDK may be published nowhere, or else "".
func findCheckout(asked string) (string, error) {
	if asked != "" {
		dir, err := config.Abs(asked)
		if err == nil && !isCheckout(dir) {
			err = fmt.Errorf("%s is not a checkout of errand; --sdk names the folder that holds errand's go.mod and sdk", dir)
		}
		return dir, err
	}
	executable, _ := os.Executable()
	_, source, _, _ := runtime.Caller(0)
	for _, path := range []string{executable, filepath.FromSlash(source)} {
		for dir := filepath.Dir(path); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if inModuleCache := strings.Contains(filepath.Base(dir), "@v"); !inModuleCache && isCheckout(dir) {
				return dir, nil
			}
		}
	}
	return "", nil
}

func isCheckout(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return modfile.ModulePath(text) == errandModule
}

// moduleFiles returns go.mod and, with a checkout, go.sum.
func moduleFiles(name, checkout string) (map[string][]byte, error) {
	if checkout == "" {
		return map[string][]byte{"go.mod": publishedModule(name, buildinfo.Version())}, nil
	}
	path := filepath.Join(checkout, "go.mod")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	errand, err := modfile.ParseLax(path, text, nil)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err != nil {
		return nil, err
	}
	version := goVersion
	if errand.Go != nil {
		version = errand.Go.Version
	}
	// With errand's own versions and sums, a machine that has built errand needs
	// no network. `go mod tidy` drops those that the plugin does not use.
	mod := fmt.Appendf(nil, "module %s\n\ngo %s\n\nrequire %s v0.0.0\n\nreplace %[3]s => %s\n\nrequire (\n",
		name, version, errandModule, modfile.AutoQuote(checkout))
	for _, required := range errand.Require {
		mod = fmt.Appendf(mod, "\t%s %s // indirect\n", required.Mod.Path, required.Mod.Version)
	}
	return map[string][]byte{"go.mod": append(mod, ")\n"...), "go.sum": sums}, nil
}

// publishedModule requires the running release. For any other build it leaves
// the choice to `go mod tidy`, which the Makefile runs while there is no go.sum.
func publishedModule(name, version string) []byte {
	mod := fmt.Appendf(nil, "module %s\n\ngo %s\n", name, goVersion)
	if semver.Canonical(version) == version && semver.Prerelease(version) == "" {
		mod = fmt.Appendf(mod, "\nrequire %s %s\n", errandModule, version)
	}
	return mod
}
