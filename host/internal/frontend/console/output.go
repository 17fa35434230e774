package console

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

const (
	chunkBytes = 64 << 10
	// maxMatches is how many lines a search shows, and matchBytes how much of each
	// on either side of the match.
	maxMatches = 500
	matchBytes = 200
	// contextLines is how far above a match the page opens the output.
	contextLines = 3
)

type chunkView struct {
	Spans []span `json:"spans"`
	// Style is to be sent with the request for the next chunk, which begins in it.
	Style   string `json:"style"`
	Dropped int64  `json:"dropped"`
	Next    int64  `json:"next"`
	Total   int64  `json:"total"`
}

func readOutput(r *http.Request, store *record.Store) (any, error) {
	offset, err := strconv.ParseInt(r.URL.Query().Get("offset"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("the offset must be a number of bytes: %w", err)
	}
	chunk, err := store.ReadOutput(r.Context(), r.PathValue("id"), r.PathValue("stream"), offset, chunkBytes)
	if err != nil {
		return nil, err
	}
	data := chunk.Data[:chunkEnd(chunk)]
	spans, style := colorize(r.URL.Query().Get("style") + string(data))
	return chunkView{Spans: spans, Style: style, Dropped: chunk.Dropped, Next: chunk.Offset + int64(len(data)), Total: chunk.Total}, nil
}

// chunkEnd leaves to the next chunk the start of a line, or else of an escape
// sequence, whose rest is still to come.
func chunkEnd(chunk record.Chunk) int {
	more := chunk.Next < chunk.Total
	if end := bytes.LastIndexByte(chunk.Data, '\n'); more && end >= 0 {
		return end + 1
	}
	at := unfinishedSequence.FindIndex(chunk.Data)
	if at != nil && (more && at[0] > 0 || !more && chunk.State == record.Running) {
		return at[0]
	}
	return len(chunk.Data)
}

// keptOutput returns all that the record has of a stream: one chunk, or two around a gap.
func keptOutput(r *http.Request, store *record.Store) (chunks []record.Chunk, err error) {
	for next := int64(0); ; {
		chunk, err := store.ReadOutput(r.Context(), r.PathValue("id"), r.PathValue("stream"), next, 1<<30)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
		// A running call would have more each time.
		if chunk.Next == next || chunk.Next >= chunks[0].Total {
			return chunks, nil
		}
		next = chunk.Next
	}
}

type searchView struct {
	// Lines are the first of Count.
	Lines []matchView `json:"lines"`
	Count int         `json:"count"`
}

type matchView struct {
	// Line is 0 after a gap, where lines cannot be counted.
	Line int    `json:"line"`
	Text string `json:"text"`
	// Context is the offset of a few lines earlier.
	Context int64 `json:"context"`
}

func searchOutput(r *http.Request, store *record.Store) (any, error) {
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(r.URL.Query().Get("text")))
	if err != nil {
		return nil, fmt.Errorf("that text cannot be searched for: %w", err)
	}
	chunks, err := keptOutput(r, store)
	found := searchView{Lines: []matchView{}}
	for _, chunk := range chunks {
		found.search(chunk, pattern)
	}
	return found, err
}

func (v *searchView) search(chunk record.Chunk, pattern *regexp.Regexp) {
	var starts [contextLines + 1]int64 // of the latest lines, by their numbers
	offset, number := chunk.Offset, 0
	for line := range bytes.Lines(chunk.Data) {
		number++
		starts[number%len(starts)] = offset
		offset += int64(len(line))
		text := styleSequence.ReplaceAll(bytes.TrimSuffix(line, []byte("\n")), nil)
		at := pattern.FindIndex(text)
		if at == nil {
			continue
		}
		v.Count++
		if v.Count > maxMatches {
			continue
		}
		match := matchView{Text: excerpt(text, at[0], at[1]), Context: max(starts[(number+1)%len(starts)], chunk.Offset)}
		if chunk.Offset == 0 {
			match.Line = number
		}
		v.Lines = append(v.Lines, match)
	}
}

// excerpt returns the part of a line around a match.
func excerpt(line []byte, start, end int) string {
	from := max(start-matchBytes, 0)
	for from > 0 && from < start && !utf8.RuneStart(line[from]) {
		from++
	}
	text := plaintext.Text(plaintext.Clip(string(line[from:]), end-from+matchBytes))
	if from > 0 {
		return plaintext.Ellipsis + text
	}
	return text
}

// downloadOutput serves the bytes as they were printed, with a line in place of any gap.
func (s *Server) downloadOutput(w http.ResponseWriter, r *http.Request) {
	var chunks []record.Chunk
	store, err := s.host.Record()
	if err == nil {
		chunks, err = keptOutput(r, store)
	}
	if err != nil {
		status, failure := describeFailure(err)
		http.Error(w, failure.Message, status)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment")
	for _, chunk := range chunks {
		if chunk.Dropped > 0 {
			fmt.Fprintf(w, "\n[errand did not keep %d bytes here]\n", chunk.Dropped)
		}
		_, _ = w.Write(chunk.Data) // the browser has gone
	}
}
