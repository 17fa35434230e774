package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk/internal/schema"
)

// Plugin is what a plugin binary offers. Only Name is required.
type Plugin struct {
	// Name is the NAME of errand-plugin-NAME.
	Name string
	// Version is shown by `errand plugin list`.
	Version string
	// Tools are [Tool] values.
	Tools []AnyTool
	// Approver lets the plugin take the approvals role. It may be a [Queue].
	Approver Approver
	// History lets the plugin take the history role.
	History History

	// Settings is a struct that holds the default settings. Its type gives the
	// schema that the operator's `settings` are checked against, with the tags
	// that [Tool] describes. Read the values in force with [Settings].
	Settings any
	// SharesSettings is for the standard plugin whose settings every plugin gets
	// as [Environment.ShellSettings]. The host ignores it in any other.
	SharesSettings bool

	// Configure is called before the first call, and again whenever the
	// configuration changes. An error makes the plugin's tools unavailable.
	Configure func(ctx context.Context, config *Config) error
	// Wait returns when the processes that a call with [Plan.Background] left
	// running have ended, or ctx has. Until then, history gives that call their
	// changes. Without it, history follows the call only while it runs.
	Wait func(ctx context.Context, callID string)
	// EndSession releases what the plugin keeps for a session that is over. It is
	// also called when a session loses a tool whose [Plan.Background] processes may
	// still run. If the operator gives the tool back, calls of that session follow.
	EndSession func(ctx context.Context, sessionID string)
	// Diagnose reports on what the plugin depends on, for `errand doctor`.
	// Of call, only Session, Execution and Config are set.
	Diagnose func(ctx context.Context, call *Call) []Finding
	// Close is called once before the process exits, after its calls have ended.
	Close func()
}

// Finding is one line of `errand doctor`.
type Finding struct {
	// Subject is what was examined, such as "shell".
	Subject string `json:"subject"`
	// Detail is what was found.
	Detail string `json:"detail"`
	// Fix says how to put it right. A finding with a fix is a problem, unless it is a note.
	Fix string `json:"fix,omitempty"`
	// Note marks what the operator may well have meant.
	Note bool `json:"note,omitempty"`
}

// Config is the host's configuration as far as it concerns a plugin. It is
// never changed: a new one takes its place, and running calls keep theirs.
type Config struct {
	// Home is the folder that `~/` stands for.
	Home string
	// StateDir is errand's state folder, which other hosts share.
	StateDir string
	// Environment is what the environment of a command is made from.
	Environment Environment
	// History holds the limits for a plugin that has the history role.
	History HistoryLimits

	settings any
}

// Environment is all that the environment of a command is made from. The
// plugin's own environment is not: it holds go-plugin's variables.
type Environment struct {
	// Host is the host's environment, as NAME=VALUE.
	Host []string
	// LoginShell, Set and Unset are the configuration's `environment` block.
	LoginShell bool
	Set        map[string]string
	Unset      []string
	// BinDirs are the bin/ folders of the enabled plugins, for the front of PATH.
	BinDirs []string
	// ShellSettings are the shell plugin's settings, or empty, so that every
	// plugin that plans commands knows the operator's wrappers.
	ShellSettings json.RawMessage
}

// Settings returns the plugin's settings: the defaults in [Plugin.Settings],
// overlaid with the operator's. It panics unless S is the type of those defaults.
func Settings[S any](config *Config) S {
	settings, ok := config.settings.(S)
	if !ok {
		panic(fmt.Sprintf("sdk.Settings[%T]: Plugin.Settings is a %T", settings, config.settings))
	}
	return settings
}

func (p *Plugin) newConfig(req *pluginv1.ConfigureRequest) (*Config, error) {
	settings, err := p.decodeSettings(req.GetSettings())
	if err != nil {
		return nil, Errorf(CodeInvalidArgument, "settings: %v", err)
	}
	env := req.GetEnvironment()
	return &Config{
		Home:     string(req.GetHome()),
		StateDir: string(req.GetStateDir()),
		Environment: Environment{
			Host:          wire.Strings(env.GetHost()),
			LoginShell:    env.GetLoginShell(),
			Set:           env.GetSet(),
			Unset:         env.GetUnset(),
			BinDirs:       wire.Strings(env.GetBinDirs()),
			ShellSettings: env.GetShellSettings(),
		},
		History:  historyLimitsFromProto(req.GetHistory()),
		settings: settings,
	}, nil
}

func (p *Plugin) decodeSettings(data []byte) (any, error) {
	defaults := p.Settings
	if defaults == nil {
		defaults = struct{}{}
	}
	s, err := schema.Input(reflect.TypeOf(defaults))
	if err != nil {
		return nil, err
	}
	// Copying through JSON keeps the operator's values out of the maps and
	// slices of the defaults.
	copied, err := json.Marshal(defaults)
	if err != nil {
		return nil, err
	}
	settings := reflect.New(reflect.TypeOf(defaults))
	if err := json.Unmarshal(copied, settings.Interface()); err != nil {
		return nil, err
	}
	if err := schema.Decode(s, data, settings.Interface()); err != nil {
		return nil, err
	}
	return settings.Elem().Interface(), nil
}

func (p *Plugin) describe() (*pluginv1.DescribeResponse, error) {
	description := &pluginv1.DescribeResponse{Name: p.Name, Version: p.Version, Approver: p.Approver != nil, SharesSettings: p.SharesSettings}
	for _, tool := range p.Tools {
		described, err := tool.describe()
		if err != nil {
			return nil, err
		}
		description.Tools = append(description.Tools, described)
	}
	if p.Settings != nil {
		s, err := schema.Input(reflect.TypeOf(p.Settings))
		if err != nil {
			return nil, fmt.Errorf("settings: %w", err)
		}
		description.SettingsSchema, err = json.Marshal(s)
		if err != nil {
			return nil, fmt.Errorf("settings: %w", err)
		}
	}
	return description, nil
}
