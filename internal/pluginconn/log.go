package pluginconn

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/internal/plaintext"
)

// maxLogLine is the longest line of a plugin's log that is read whole.
const maxLogLine = 16 << 10

// logReader copies a plugin's stderr to the host's log: hclog's JSON lines at
// their own level, anything else at the debug level.
type logReader struct {
	logger hclog.Logger
	last   string // the likeliest explanation, should the plugin exit now
	fatal  bool   // last is the first line of a Go crash
}

func (l *logReader) read(stderr io.Reader) {
	lines := bufio.NewReaderSize(stderr, maxLogLine)
	continued := false
	for {
		line, more, err := lines.ReadLine()
		if err != nil {
			return
		}
		if continued {
			// It is not remembered, since it may start in the middle of a secret.
			l.logger.Debug("stderr", "line", string(line))
		} else {
			l.log(line)
		}
		continued = more
	}
}

func (l *logReader) log(line []byte) {
	var fields map[string]any
	_ = json.Unmarshal(line, &fields) // what is not JSON has no message
	message, structured := fields["@message"].(string)
	if !structured {
		l.logger.Debug("stderr", "line", string(line))
		l.remember(strings.TrimSpace(string(line)))
		return
	}
	name, _ := fields["@level"].(string)
	level := hclog.LevelFromString(name)
	if level == hclog.NoLevel || level == hclog.Off {
		level = hclog.Debug
	}
	var args []any
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !strings.HasPrefix(key, "@") {
			args = append(args, key, fields[key])
		}
	}
	l.logger.Log(level, message, args...)
	if cause, ok := fields["error"]; ok && level == hclog.Error {
		l.remember(fmt.Sprintf("%s: %v", message, cause))
	}
}

func (l *logReader) remember(line string) {
	if line != "" && !l.fatal {
		l.last = line
		l.fatal = strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	}
}

// lastLine may be called once read has returned. An ellipsis marks a cut, by
// which the host knows to mask the part of a secret before it.
func (l *logReader) lastLine() string { return plaintext.Clip(l.last, 300) }

// printWriter logs what a Go plugin prints once go-plugin has taken over its
// os.Stdout and os.Stderr.
type printWriter struct{ logger hclog.Logger }

func (w printWriter) Write(p []byte) (int, error) {
	w.logger.Debug("printed", "text", strings.TrimSpace(string(p)))
	return len(p), nil
}
