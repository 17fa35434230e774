package launcher

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/host/internal/plugin/pin"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// CheckDescription reports what would keep a client from using a plugin's tools.
func CheckDescription(description *pluginv1.DescribeResponse) error {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	seen := map[string]bool{}
	for _, tool := range description.GetTools() {
		name := tool.GetName()
		switch {
		case name == "" || len(name) > 64 || strings.Trim(name, nameCharacters) != "":
			return fmt.Errorf("it names a tool %.80q; a name is 1 to 64 letters, digits, _ and -", name)
		case seen[name]:
			return fmt.Errorf("it has two tools named %q", name)
		case !isObjectSchema(tool.GetInputSchema()):
			return fmt.Errorf(`the input schema of its tool %q is not JSON with "type": "object"`, name)
		case len(tool.GetOutputSchema()) > 0 && !isObjectSchema(tool.GetOutputSchema()):
			return fmt.Errorf(`the output schema of its tool %q is not JSON with "type": "object"`, name)
		}
		seen[name] = true
	}
	if schema := description.GetSettingsSchema(); len(schema) > 0 && !isObjectSchema(schema) {
		return errors.New(`its settings schema is not JSON with "type": "object"`)
	}
	return nil
}

func isObjectSchema(data []byte) bool {
	var schema map[string]json.RawMessage
	var properties map[string]json.RawMessage
	return json.Unmarshal(data, &schema) == nil && string(schema["type"]) == `"object"` &&
		(schema["properties"] == nil || json.Unmarshal(schema["properties"], &properties) == nil)
}

// Descriptions are cached in the state folder, so that a host can list tools
// without starting a plugin. A file holds the stamp of the binary, a checksum
// and the description. Any trouble with it costs only a start.

func (i *instance) cachePath() string {
	key := sha256.Sum256([]byte(i.binary))
	return filepath.Join(i.launcher.opts.StateDir, "descriptions", fmt.Sprintf("%s-%x", i.name, key[:8]))
}

func cacheHeader(stamp string, encoded []byte) []byte {
	return fmt.Appendf(nil, "%s %x", stamp, sha256.Sum256(encoded))
}

// readCache is called with mu held.
func (i *instance) readCache() {
	if !i.cacheRead && i.described == nil {
		i.described = i.cached(pin.FileStamp(i.binary))
	}
	i.cacheRead = true
}

func (i *instance) cached(stamp string) *pluginv1.DescribeResponse {
	if stamp == "" || i.attach != "" {
		return nil
	}
	data, _ := os.ReadFile(i.cachePath())
	header, encoded, _ := bytes.Cut(data, []byte("\n"))
	description := &pluginv1.DescribeResponse{}
	if !bytes.Equal(header, cacheHeader(stamp, encoded)) || proto.Unmarshal(encoded, description) != nil {
		return nil
	}
	return description
}

// cache writes in place: the checksum exposes a file that is read half-written.
func (i *instance) cache(stamp string, description *pluginv1.DescribeResponse) {
	if stamp == "" || i.attach != "" {
		return
	}
	encoded, err := proto.Marshal(description)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(i.cachePath()), 0o700)
	}
	if err == nil {
		err = os.WriteFile(i.cachePath(), fmt.Appendf(nil, "%s\n%s", cacheHeader(stamp, encoded), encoded), 0o600)
	}
	if err != nil {
		i.log.Debug("the description was not cached", "error", err)
	}
}
