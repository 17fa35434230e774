package lsp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/sdk"
)

// defaultTimeoutSeconds is below the minute after which many clients give up on a call.
const defaultTimeoutSeconds = 50

type settings struct {
	TimeoutSeconds float64                   `json:"timeout_seconds,omitempty" minimum:"0.1" maximum:"3600" jsonschema:"How long a call waits for language servers"`
	Servers        map[string]serverSettings `json:"servers,omitempty" jsonschema:"Further servers by language, or changes to go, typescript, python and rust"`
}

type serverSettings struct {
	Enabled               *bool          `json:"enabled,omitempty"`
	Command               []string       `json:"command,omitempty" jsonschema:"The program and its arguments"`
	Extensions            []string       `json:"extensions,omitempty" jsonschema:"The endings of its files, such as .c"`
	RootFiles             []string       `json:"root_files,omitempty" jsonschema:"Files that mark the top of a project"`
	InitializationOptions map[string]any `json:"initialization_options,omitempty"`
	Settings              map[string]any `json:"settings,omitempty" jsonschema:"The server's own configuration"`
}

// withTimeout bounds all that one call asks of servers.
func withTimeout(ctx context.Context, call *sdk.Call) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout(call))
}

func timeout(call *sdk.Call) time.Duration {
	return time.Duration(sdk.Settings[settings](call.Config).TimeoutSeconds * float64(time.Second))
}

// languages returns those in force. The operator's own come first, and so win an extension.
func languages(config *sdk.Config) []language {
	configured := sdk.Settings[settings](config).Servers
	var all []language
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		isStandard := slices.ContainsFunc(standardLanguages, func(l language) bool { return l.name == name })
		if !isStandard {
			all = append(all, language{name: name})
		}
	}
	var enabled []language
	for _, l := range append(all, standardLanguages...) {
		changes := configured[l.name]
		if changes.Enabled == nil || *changes.Enabled {
			enabled = append(enabled, l.with(changes))
		}
	}
	return enabled
}

func (l language) with(changes serverSettings) language {
	if len(changes.Command) > 0 {
		// What is known of the standard server need not hold for another program.
		isStandard := func(word string) bool { return len(l.command) > 0 && filepath.Base(word) == l.command[0] }
		if !slices.ContainsFunc(changes.Command, isStandard) {
			l.program = program{}
		}
		l.command = changes.Command
	}
	if changes.Extensions != nil {
		l.extensions = changes.Extensions
	}
	if changes.RootFiles != nil {
		l.rootFiles = changes.RootFiles
	}
	l.options.InitializationOptions = overlay(l.options.InitializationOptions, changes.InitializationOptions)
	l.options.Settings = overlay(l.options.Settings, changes.Settings)
	return l
}

// overlay returns base with the values of top, at any depth. It changes neither.
func overlay(base, top map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, value := range top {
		if nested, ok := value.(map[string]any); ok {
			below, _ := base[key].(map[string]any)
			value = overlay(below, nested)
		}
		merged[key] = value
	}
	return merged
}

func checkLanguages(config *sdk.Config) error {
	for _, l := range languages(config) {
		if len(l.command) == 0 || l.command[0] == "" || len(l.extensions) == 0 {
			return fmt.Errorf(`servers.%s needs a command and extensions, as in { command = ["clangd"], extensions = [".c", ".h"] }`, l.name)
		}
		for _, extension := range l.extensions {
			if strings.LastIndex(extension, ".") != 0 {
				return fmt.Errorf(`servers.%s has the extension %q; write each with one dot at its start, as in ".c"`, l.name, extension)
			}
		}
	}
	return nil
}

// installHint says how to get a language's server.
func (l language) installHint() string {
	if l.install == "" {
		return "Put it on the PATH of commands, or correct servers." + l.name + " in the settings of the plugin lsp."
	}
	return "Install it with `" + l.install + "`, and have its folder on the PATH of commands."
}
