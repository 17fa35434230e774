package history

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// The bounds on what a result lists.
const (
	maxChanged      = 100
	maxChangedBytes = 4 << 10
	maxNotKept      = 10
)

// Schemas are the JSON Schemas of the fields that history adds to results.
var Schemas = map[string]json.RawMessage{
	"changed_files":         json.RawMessage(`{"type":"array","items":{"type":"string"}}`),
	"changed_files_omitted": json.RawMessage(`{"type":"integer"}`),
	"not_kept":              json.RawMessage(`{"type":"array","items":{"type":"string"}}`),
}

// Fields returns what a call changed as fields of its result.
func Fields(changed sdk.CallChanges) []gate.Field {
	var paths, notKept []string
	omitted, size := changed.Total, 0
	for _, change := range changed.Changes {
		path := Relative(change.Path, change.Session.Workspace)
		if change.NotKept != "" {
			notKept = append(notKept, plaintext.Line(path)+": "+change.NotKept)
		}
		if change.Kind == sdk.ChangeUnknown {
			omitted--
			continue
		}
		size += len(path)
		if len(paths) == 0 || len(paths) < maxChanged && size <= maxChangedBytes {
			paths = append(paths, path)
			omitted--
		}
	}

	var fields []gate.Field
	if len(paths) > 0 {
		text := "[changed: " + plaintext.Line(strings.Join(paths, ", ")) + "]"
		fields = append(fields, gate.Field{Name: "changed_files", Value: paths, Text: text})
	}
	if omitted > 0 {
		fields = append(fields, gate.Field{Name: "changed_files_omitted", Value: omitted, Text: fmt.Sprintf("[and %d more paths changed]", omitted)})
	}
	if len(notKept) > maxNotKept {
		notKept = append(notKept[:maxNotKept], "and more, which `errand changes` lists")
	}
	if len(notKept) > 0 {
		fields = append(fields, gate.Field{Name: "not_kept", Value: notKept, Text: "[not kept for undo: " + strings.Join(notKept, "; ") + "]"})
	}
	return fields
}

// Relative returns a path from the workspace, with slashes, or whole if it is outside.
func Relative(path, workspace string) string {
	if rel, ok := fspath.Rel(path, workspace); ok {
		return filepath.ToSlash(rel)
	}
	return path
}
