package ripgrep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/errand/errand/sdk"
)

const oldestVersion = 13

// locate finds rg. That takes a few stats, so nothing is cached, and an rg that
// is installed or moved meanwhile is found by the next call.
func locate(config *sdk.Config) (string, error) {
	if path := configuredPath(config); path != "" {
		if _, err := exec.LookPath(path); err != nil {
			return "", unavailable("the ripgrep plugin's setting path names %s, which is not a program", path)
		}
		return path, nil
	}
	name := "rg"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	for _, dir := range append(filepath.SplitList(hostVariable(config, "PATH")), installFolders(config)...) {
		// A relative entry would let the searched folder supply the program.
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", unavailable("ripgrep (rg) is not installed, or not on errand's PATH")
}

func configuredPath(config *sdk.Config) string {
	path := sdk.Settings[settings](config).Path
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(config.Home, rest)
	}
	return path
}

func hostVariable(config *sdk.Config, name string) (value string) {
	for _, entry := range config.Environment.Host {
		key, v, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			value = v
		}
	}
	return value
}

// installFolders are where package managers put rg that the PATH of a desktop
// app lacks.
func installFolders(config *sdk.Config) []string {
	home := func(dir string) string { return filepath.Join(config.Home, dir) }
	if runtime.GOOS == "windows" {
		return []string{
			filepath.Join(hostVariable(config, "LOCALAPPDATA"), `Microsoft\WinGet\Links`),
			filepath.Join(hostVariable(config, "ProgramData"), `chocolatey\bin`),
			home(`scoop\shims`), home(`.cargo\bin`),
		}
	}
	return []string{
		"/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin",
		"/run/current-system/sw/bin", "/snap/bin", home(".cargo/bin"), home(".local/bin"), home(".nix-profile/bin"),
	}
}

func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install ripgrep"
	case "windows":
		return "winget install BurntSushi.ripgrep.MSVC"
	}
	for _, manager := range []struct{ program, verb string }{
		{"/usr/bin/apt-get", "install"}, {"/usr/bin/dnf", "install"}, {"/usr/bin/zypper", "install"},
		{"/usr/bin/pacman", "-S"}, {"/sbin/apk", "add"}, {"/usr/sbin/pkg", "install"},
	} {
		if _, err := os.Stat(manager.program); err == nil {
			return "sudo " + filepath.Base(manager.program) + " " + manager.verb + " ripgrep"
		}
	}
	return "cargo install ripgrep"
}

// noRipgrep says why there is no rg to use.
type noRipgrep struct{ cause string }

func unavailable(format string, args ...any) error { return &noRipgrep{fmt.Sprintf(format, args...)} }

func (e *noRipgrep) Error() string {
	return e.cause + ". Ask the operator to " + remedy() + ", and then call again."
}

// Unwrap gives the error its code.
func (e *noRipgrep) Unwrap() error { return sdk.Errorf(sdk.CodeUnavailable, "%s", e.cause) }

func remedy() string {
	return fmt.Sprintf("install ripgrep %d or later with `%s`, or name it in the ripgrep plugin's setting path", oldestVersion, installCommand())
}

// version returns rg's version, or an error if it is not one that will do.
func version(ctx context.Context, config *sdk.Config, program string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	output, err := command(ctx, config, program, "--version").Output()
	if err != nil {
		return "", unavailable("`%s --version` failed: %v", program, err)
	}
	var major int
	var rest string
	if _, err := fmt.Sscanf(string(output), "ripgrep %d%s", &major, &rest); err != nil {
		return "", unavailable("%s is not ripgrep", program)
	}
	if major < oldestVersion {
		return "", unavailable("%s is ripgrep %d%s, which is too old", program, major, rest)
	}
	return fmt.Sprint(major) + rest, nil
}

func diagnose(ctx context.Context, call *sdk.Call) []sdk.Finding {
	program, err := locate(call.Config)
	var number string
	if err == nil {
		number, err = version(ctx, call.Config, program)
	}
	if missing, ok := errors.AsType[*noRipgrep](err); ok {
		return []sdk.Finding{{Subject: "ripgrep", Detail: missing.cause, Fix: remedy()}}
	}
	return []sdk.Finding{{Subject: "ripgrep", Detail: program + ", version " + number}}
}
