package gate

import (
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/secret"
)

// output masks a running call's raw output, and passes it to the record and to
// whoever watches.
type output struct {
	entry Entry
	// watcher may be nil.
	watcher        func(stream string, data []byte)
	stdout, stderr *secret.Stream
	// stdoutBytes and stderrBytes are the lengths of the streams in the record.
	stdoutBytes, stderrBytes int64
}

func newOutput(secrets *secret.Masker, entry Entry, watcher func(string, []byte)) *output {
	return &output{entry: entry, watcher: watcher, stdout: secrets.Stream(), stderr: secrets.Stream()}
}

func (o *output) write(stream string, data []byte, skipped int64) {
	masked := o.stdout
	if stream == record.Stderr {
		masked = o.stderr
	}
	if skipped > 0 {
		o.pass(stream, masked.Gap(), 0)
	}
	o.pass(stream, masked.Next(data), skipped)
}

// isSmall reports whether the tool ran, and the record can store its output at once.
func (o *output) isSmall() bool {
	return o != nil && o.stdoutBytes+o.stderrBytes <= 4<<10
}

// close passes on what masking has held back.
func (o *output) close() {
	o.pass(record.Stdout, o.stdout.End(), 0)
	o.pass(record.Stderr, o.stderr.End(), 0)
}

func (o *output) pass(stream string, data []byte, skipped int64) {
	if stream == record.Stderr {
		o.stderrBytes += skipped + int64(len(data))
	} else {
		o.stdoutBytes += skipped + int64(len(data))
	}
	if len(data) > 0 || skipped > 0 {
		o.entry.Output(stream, data, skipped)
	}
	if len(data) > 0 && o.watcher != nil {
		o.watcher(stream, data)
	}
}
