package app

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

// maxMatchedLine is how much of a matching line read_output shows.
const maxMatchedLine = 500

// matchingLines returns the lines of a chunk that match, each after its offset, in
// up to about limit bytes. next is the offset at which to go on.
func matchingLines(chunk record.Chunk, pattern *regexp.Regexp, limit int) (content string, next int64) {
	data := chunk.Data
	// The rest of the last line may be still to come. It is searched again next time.
	next = chunk.Next
	if chunk.State == record.Running && chunk.Next == chunk.Total {
		next = chunk.Offset + int64(bytes.LastIndexByte(data, '\n')+1)
	}
	var out strings.Builder
	offset := chunk.Offset
	for line := range bytes.Lines(data) {
		start := offset
		offset += int64(len(line))
		line = bytes.TrimRight(line, "\r\n")
		match := pattern.FindIndex(line)
		if match == nil {
			continue
		}
		from := max(0, min(match[0]-maxMatchedLine/4, len(line)-maxMatchedLine))
		text := strings.ToValidUTF8(string(line[from:min(len(line), from+maxMatchedLine)]), "\uFFFD")
		if from+maxMatchedLine < len(line) {
			text += plaintext.Ellipsis
		}
		entry := fmt.Sprintf("%d:%s\n", start+int64(from), text)
		if out.Len() > 0 && out.Len()+len(entry) > limit {
			return out.String(), start
		}
		out.WriteString(entry)
	}
	return out.String(), next
}
