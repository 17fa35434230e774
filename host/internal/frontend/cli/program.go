package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/statedir"
)

// program is what all commands share: the global flags, and the hosts opened so far.
type program struct {
	configFlag, agent, workspace, logLevel string
	json                                   bool

	// For the hosts that are opened; see [app.Options].
	pluginEnv []string

	hosts []*app.Host
}

func (a *program) close() {
	for _, host := range a.hosts {
		host.Close()
	}
}

// configPath returns the configuration file, which need not exist.
func (a *program) configPath() (string, error) {
	path, _, err := config.Locate(a.configFlag)
	return path, err
}

// readablePath is configPath for commands that read the file. With --config, a
// missing one is a mistake. $ERRAND_CONFIG may name one that is yet to be written.
func (a *program) readablePath() (string, error) {
	path, explicit, err := config.Locate(a.configFlag)
	if err != nil || !explicit {
		return path, err
	}
	if _, err := os.Stat(path); os.IsNotExist(err) {
		if a.configFlag != "" {
			return "", fmt.Errorf("there is no configuration file %s; `errand config init --config %[1]s` writes one", path)
		}
		fmt.Fprintf(os.Stderr, "errand: there is no file %s, which $ERRAND_CONFIG names, so the built-in defaults apply\n", plaintext.Line(path))
	}
	return path, nil
}

func (a *program) loadConfig() (*config.Config, error) {
	path, err := a.readablePath()
	if err != nil {
		return nil, err
	}
	return config.Load(path)
}

// hostOptions returns the options of a host on the operator's configuration.
func (a *program) hostOptions() (opts app.Options, err error) {
	name := cmp.Or(a.logLevel, os.Getenv("ERRAND_LOG"), "warn")
	level := hclog.LevelFromString(name)
	if level == hclog.NoLevel {
		return opts, fmt.Errorf("%q is no log level; use debug, info, warn, error or off", name)
	}
	opts.Logger = hclog.New(&hclog.LoggerOptions{Name: "errand", Level: level, Output: os.Stderr})
	opts.StateDir, err = statedir.Path()
	if err != nil {
		return opts, err
	}
	opts.ConfigPath, err = a.configPath()
	return opts, err
}

// quietHostOptions is for commands that report failing plugins themselves, which the log would repeat.
func (a *program) quietHostOptions() (app.Options, error) {
	opts, err := a.hostOptions()
	if err == nil && a.logLevel == "" && os.Getenv("ERRAND_LOG") == "" {
		opts.Logger = hclog.NewNullLogger()
	}
	return opts, err
}

// openHost returns a host that follows the configuration file. It is closed
// when the command ends.
func (a *program) openHost() (*app.Host, error) {
	if _, err := a.readablePath(); err != nil {
		return nil, err
	}
	opts, err := a.hostOptions()
	if err != nil {
		return nil, err
	}
	opts.PluginEnv = a.pluginEnv
	host, err := app.Open(opts)
	if err != nil {
		return nil, err
	}
	a.hosts = append(a.hosts, host)
	return host, nil
}

func (a *program) sessionOptions() app.SessionOptions {
	return app.SessionOptions{Agent: a.agent, Workspace: a.workspace}
}

// openSession opens a host and the session that the flags describe.
func (a *program) openSession() (*app.Host, *app.Session, error) {
	a.pluginEnv = tuneForOneSession()
	host, err := a.openHost()
	if err != nil {
		return nil, nil, err
	}
	session, err := host.OpenSession(a.sessionOptions())
	return host, session, err
}
