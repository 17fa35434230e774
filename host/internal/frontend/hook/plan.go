package hook

import (
	"cmp"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/sdk"
)

// text returns a field of the input, or "" if there is none. Unlike decoding
// into a struct, it takes no other spelling of the name, since the client does not.
func (e *Event) text(name string) (string, error) {
	var input map[string]json.RawMessage
	var value string
	err := json.Unmarshal(e.Input, &input)
	if err == nil && input[name] != nil {
		err = json.Unmarshal(input[name], &value)
	}
	if err != nil {
		return "", sdk.Errorf(sdk.CodeInvalidArgument, "The input of %s must be an object whose %s is a string.", e.Tool, name)
	}
	return value, nil
}

// texts returns the strings in some fields of the input, each of which may be one string or a list.
func (e *Event) texts(names ...string) (found []string) {
	var input map[string]any
	_ = json.Unmarshal(e.Input, &input) // what is no object has no fields
	for _, name := range names {
		values, isList := input[name].([]any)
		if !isList {
			values = []any{input[name]}
		}
		for _, value := range values {
			if text, isText := value.(string); isText {
				found = append(found, text)
			}
		}
	}
	return found
}

// required is text for a field that must not be empty.
func (e *Event) required(name string) (string, error) {
	value, err := e.text(name)
	if err == nil && value == "" {
		err = sdk.Errorf(sdk.CodeInvalidArgument, "The input of %s has no %s, so errand cannot tell what it would do.", e.Tool, name)
	}
	return value, err
}

// readings returns each file that a client may take a name for. Clients expand
// a tilde, and some drop a `..` with the name before it, while the system would
// follow a link there.
func (e *Event) readings(name string) []string {
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	if !filepath.IsAbs(name) {
		name = e.Cwd + string(filepath.Separator) + name
	}
	if slices.Contains(strings.Split(filepath.ToSlash(name), "/"), "..") {
		return []string{filepath.Clean(name), name}
	}
	return []string{filepath.Clean(name)}
}

// access makes the effect of reading or writing a path.
type access func(path string) sdk.Effect

// planFile plans the accesses to the file that a field of the input names.
func (e *Event) planFile(call *app.ClientCall, field string, accesses ...access) error {
	name, err := e.required(field)
	if err == nil {
		e.planPath(call, name, accesses...)
	}
	return err
}

func (e *Event) planPath(call *app.ClientCall, name string, accesses ...access) {
	for _, path := range e.readings(name) {
		for _, effect := range accesses {
			call.Effects = append(call.Effects, effect(path))
		}
	}
}

// planGlob plans a search for names as a listing of the folder where it starts.
func (e *Event) planGlob(call *app.ClientCall, folder string) error {
	pattern, err := e.text("pattern")
	if err != nil {
		return err
	}
	start := pattern
	if wildcard := strings.IndexAny(pattern, "*?[{("); wildcard >= 0 {
		start = pattern[:strings.LastIndex(pattern[:wildcard], "/")+1]
	}
	if strings.Contains(pattern[len(start):], "..") {
		return sdk.Errorf(sdk.CodeInvalidArgument, "errand cannot tell where a pattern with .. after a wildcard leads. Start the search in that folder.")
	}
	if !filepath.IsAbs(start) && !strings.HasPrefix(start, "~/") {
		start = cmp.Or(folder, ".") + "/" + start
	}
	e.planPath(call, start, sdk.Read)
	return nil
}

func (e *Event) planCommand(call *app.ClientCall, directory string) error {
	command, err := e.required("command")
	if err == nil {
		call.Command = &app.ClientCommand{Command: command, Directory: directory}
	}
	return err
}

// planFetch plans a connection to a URL's host.
func planFetch(call *app.ClientCall, address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return sdk.Errorf(sdk.CodeInvalidArgument, "errand cannot tell which host %q leads to. Give a plain URL.", address)
	}
	host := parsed.Hostname()
	if parsed.Port() != "" {
		host = net.JoinHostPort(host, parsed.Port())
	}
	call.Effects = append(call.Effects, sdk.Connect(host))
	return nil
}
