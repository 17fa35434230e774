package client

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/errand/errand/plugins/lsp/internal/source"
)

// object is the parameters of a message, or a part of them.
type object = map[string]any

// Range is a part of a file.
type Range struct {
	Start source.Position `json:"start"`
	End   source.Position `json:"end"`
}

// Location is a part of the file that it names.
type Location struct {
	URI   URI   `json:"uri"`
	Range Range `json:"range"`
}

// Path returns the absolute path of the location's file, or "" if it is in none.
func (l Location) Path() string { return l.URI.Path() }

// URI names a document.
type URI string

func fileURI(path string) URI {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return URI((&url.URL{Scheme: "file", Path: path}).String())
}

// Path returns the document's absolute path, or "" if it is no file.
func (u URI) Path() string {
	parsed, err := url.Parse(string(u))
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return ""
	}
	if runtime.GOOS == "windows" {
		return filepath.Clean(strings.TrimPrefix(parsed.Path, "/"))
	}
	return filepath.Clean(parsed.Path)
}

func identify(path string) object { return object{"uri": fileURI(path)} }

// oneOrMany decodes null, a value or a list of values.
type oneOrMany[T any] []T

// UnmarshalJSON implements [json.Unmarshaler].
func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.Unmarshal(data, &(*list)[0])
}

// markup is text that comes as a string, or as an object with a value.
type markup string

// UnmarshalJSON implements [json.Unmarshaler].
func (m *markup) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(m))
	}
	var content struct{ Value string }
	err := json.Unmarshal(data, &content)
	*m = markup(content.Value)
	return err
}

// capabilities are what this client tells a server that it can do.
const capabilities = `{
	"general": {"positionEncodings": ["utf-16", "utf-8", "utf-32"]},
	"window": {"workDoneProgress": true},
	"workspace": {
		"configuration": true,
		"workspaceFolders": true,
		"didChangeWatchedFiles": {"dynamicRegistration": true},
		"workspaceEdit": {"documentChanges": true},
		"symbol": {}
	},
	"textDocument": {
		"synchronization": {"didSave": true},
		"publishDiagnostics": {"versionSupport": true},
		"diagnostic": {"dynamicRegistration": true},
		"hover": {"contentFormat": ["plaintext", "markdown"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"definition": {},
		"references": {},
		"rename": {}
	},
	"experimental": {"serverStatusNotification": true}
}`
