package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/mitchellh/go-homedir"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

// NoFile is the [Config.Version] of a file that does not exist.
const NoFile = "none"

// Locate returns the absolute path of the configuration file: flag, else
// $ERRAND_CONFIG, else errand/config.hcl in the user's configuration folder.
// explicit tells that one of the first two named it.
func Locate(flag string) (path string, explicit bool, err error) {
	if flag == "" {
		flag = os.Getenv("ERRAND_CONFIG")
	}
	if flag != "" {
		path, err = Abs(flag)
		return path, true, err
	}
	// A relative folder would let the workspace supply the configuration.
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "errand", "config.hcl"), false, nil
	}
	home, err := homeDir()
	if err != nil {
		return "", false, err
	}
	return filepath.Join(home, ".config", "errand", "config.hcl"), false, nil
}

// Abs makes a path from the command line or the environment absolute. It
// expands `~`, since an MCP client starts errand without a shell to do so.
func Abs(path string) (string, error) {
	rest, ok := hclblock.CutHome(path)
	if !ok {
		return filepath.Abs(path)
	}
	home, err := homeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, rest), nil
}

func homeDir() (string, error) {
	// go-homedir keeps its first answer for good, even if HOME changes.
	homedir.Reset()
	home, err := homedir.Dir()
	if err != nil {
		return "", fmt.Errorf("cannot find the home folder (%w): set HOME", err)
	}
	if !filepath.IsAbs(home) {
		return "", fmt.Errorf("the home folder %q is not an absolute path: set HOME to one", home)
	}
	return filepath.Clean(home), nil
}

// Load reads the user's file at path, under the machine's. A missing file gives
// the built-in defaults, as does [os.DevNull].
func Load(path string) (*Config, error) {
	return loadUnder(MachinePath(), path)
}

func loadUnder(machinePath, path string) (*Config, error) {
	m, err := loadMachine(machinePath)
	if err != nil {
		return nil, err
	}
	c, err := loadUser(path)
	if err != nil {
		return nil, err
	}
	return c.under(m), nil
}

func loadUser(path string) (*Config, error) {
	src, err := ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if link := brokenLink(path); link != "" {
			return nil, fmt.Errorf("cannot read the configuration %s, because the link %s leads nowhere: "+
				"restore what it points to, or remove it to get the built-in defaults", path, link)
		}
	case err != nil:
		return nil, err
	case path != os.DevNull:
		return parseUser(path, src)
	}
	c, err := parseUser(path, nil)
	if err != nil {
		return nil, err
	}
	c.Exists, c.Version = false, NoFile
	return c, nil
}

// brokenLink returns the symbolic link, if any, whose missing target is why path
// does not exist. The operator has a configuration then, but it is out of reach.
func brokenLink(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			return ""
		}
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return ""
}

// ReadFile returns the bytes of a configuration file, as [Read] does.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	defer file.Close()
	return Read(file)
}

// Read returns the bytes of a configuration. It stops just past the size that
// [Parse] accepts, so that an endless input is refused at once.
func Read(r io.Reader) ([]byte, error) {
	src, err := io.ReadAll(io.LimitReader(r, syntax.MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return src, nil
}

// Version identifies the bytes of a file, so that an edit can be refused if
// the file has changed since it was shown.
func Version(src []byte) string {
	sum := sha256.Sum256(src)
	return hex.EncodeToString(sum[:12])
}

// Parse reads src as if it were the file at path, which names it in messages
// and anchors its relative paths. Problems in src are reported as an [*Error].
// A nil src stands for no file, and gives the built-in defaults. The machine's file applies.
func Parse(path string, src []byte) (*Config, error) {
	m, err := loadMachine(MachinePath())
	if err != nil {
		return nil, err
	}
	c, err := parseUser(path, src)
	if err != nil {
		return nil, err
	}
	return c.under(m), nil
}

func parseUser(path string, src []byte) (*Config, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot locate the configuration: %w", err)
	}
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	if err := RefuseEmpty(path, src); err != nil {
		return nil, err
	}
	top := hclblock.Parse(path, src, home)
	c := &Config{Path: path, Exists: true, Source: top.Source, Version: Version(src), Home: home}
	c.decode(top)
	c.written = withoutRules(top.Written())
	diags := top.Finish()
	if err := c.Refuse(diags); err != nil {
		return nil, err
	}
	c.Warnings = inOrder(diags)
	return c, nil
}

// RefuseEmpty returns an [*Error] if src is not nil, and holds only white space.
// Such a file is most likely what a failed save or a redirection left of one with
// rules, so it must not stand for the defaults.
func RefuseEmpty(path string, src []byte) error {
	text, err := syntax.Text(src)
	if src == nil || err != nil || len(bytes.TrimSpace(text)) > 0 {
		return nil
	}
	return &Error{Path: path, Diagnostics: hcl.Diagnostics{{
		Severity: hcl.DiagError,
		Summary:  "The file is empty",
		Detail: "Its rules may have been lost. Restore it, or write the starter with `errand config init --force`. " +
			"For the built-in defaults, put a comment in it.",
		Subject: new(startOf(path)),
	}}}
}

// Refuse returns an [*Error] for diagnostics about c if any is an error, and nil otherwise.
func (c *Config) Refuse(diags hcl.Diagnostics) error {
	if !diags.HasErrors() {
		return nil
	}
	return &Error{Path: c.Path, Source: c.Source, Diagnostics: inOrder(diags), sources: c.sources()}
}
