//go:build unix

package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
)

// scriptedServer serves a toy language, in files that end in .toy: `def NAME`
// declares a name, and each BAD is an error. It only publishes diagnostics, and
// knows a file's text from the client or else from a first reading. The words
// crash, hang, junk, silent and deaf make it misbehave.
type scriptedServer struct {
	encoding string
	texts    map[string]string // by URI
}

func serveScripted(encoding string) {
	if encoding == "broken" {
		fmt.Fprintln(os.Stderr, "no toolchain here")
		os.Exit(7)
	}
	_ = os.WriteFile("server.pid", fmt.Append(nil, os.Getpid()), 0o600)
	s := &scriptedServer{encoding: encoding, texts: map[string]string{}}
	paths, _ := filepath.Glob("*.toy")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		path, _ = filepath.Abs(path)
		s.texts[(&url.URL{Scheme: "file", Path: path}).String()] = string(text)
	}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}
	stream := jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(s.handle)).DisconnectNotify()
}

// occurrence is a word in a file, as the protocol has a location and an edit.
type occurrence struct {
	URI   string `json:"uri"`
	Range struct {
		Start scriptedPosition `json:"start"`
		End   scriptedPosition `json:"end"`
	} `json:"range"`
	NewText string `json:"newText,omitempty"`
	Message string `json:"message,omitempty"`

	word     string
	declares bool
}

type scriptedPosition struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (s *scriptedServer) width(text string) int {
	switch s.encoding {
	case "utf-8":
		return len(text)
	case "utf-32":
		return len([]rune(text))
	}
	return len(utf16.Encode([]rune(text)))
}

func (s *scriptedServer) find(wanted func(occurrence) bool) []occurrence {
	found := []occurrence{}
	for uri, text := range s.texts {
		for number, line := range strings.Split(text, "\n") {
			before := ""
			for word := range strings.SplitSeq(strings.TrimSuffix(line, "\r"), " ") {
				o := occurrence{URI: uri, word: word, declares: strings.HasSuffix(before, "def ")}
				o.Range.Start = scriptedPosition{number, s.width(before)}
				o.Range.End = scriptedPosition{number, s.width(before + word)}
				if wanted(o) {
					found = append(found, o)
				}
				before += word + " "
			}
		}
	}
	return found
}

func (s *scriptedServer) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var params struct {
		TextDocument struct {
			URI, Text string
			Version   int
		}
		ContentChanges []struct{ Text string }
		Position       scriptedPosition
		NewName        string
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return nil, err
	}
	uri := params.TextDocument.URI
	switch request.Method {
	case "initialize":
		return fields{"capabilities": fields{"positionEncoding": s.encoding}}, nil
	case "textDocument/didOpen":
		s.texts[uri] = params.TextDocument.Text
		return nil, s.publish(ctx, conn, uri, params.TextDocument.Version)
	case "textDocument/didChange":
		s.texts[uri] = params.ContentChanges[0].Text
		return nil, s.publish(ctx, conn, uri, params.TextDocument.Version)
	case "workspace/symbol", "textDocument/documentSymbol":
		var symbols []fields
		for _, o := range s.find(func(o occurrence) bool { return o.declares && (uri == "" || o.URI == uri) }) {
			symbols = append(symbols, fields{"name": o.word, "location": o})
		}
		return symbols, nil
	}
	at := s.find(func(o occurrence) bool { return o.URI == uri && o.Range.Start == params.Position })
	if request.Notif || len(at) == 0 {
		return nil, nil
	}
	return s.answer(request.Method, at[0].word, params.NewName)
}

func (s *scriptedServer) answer(method, word, newName string) (any, error) {
	switch word {
	case "crash":
		fmt.Fprintln(os.Stderr, "panic: as scripted")
		os.Exit(3)
	case "junk":
		fmt.Print("Content-Length: 3\r\n\r\n<p>")
		time.Sleep(time.Hour)
	case "hang":
		time.Sleep(time.Hour)
	}
	uses := s.find(func(o occurrence) bool { return o.word == word })
	switch method {
	case "textDocument/definition":
		return s.find(func(o occurrence) bool { return o.word == word && o.declares }), nil
	case "textDocument/hover":
		return fields{"contents": []any{"about", fields{"language": "toy", "value": word}}}, nil
	case "textDocument/rename":
		if newName == "def" {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "def is a keyword"}
		}
		changes := map[string][]occurrence{}
		for _, use := range uses {
			use.NewText = newName
			changes[use.URI] = append(changes[use.URI], use)
		}
		return fields{"changes": changes}, nil
	}
	return uses, nil
}

// publish first sends an empty list for the version before, as a slow server would.
func (s *scriptedServer) publish(ctx context.Context, conn *jsonrpc2.Conn, uri string, version int) error {
	const method = "textDocument/publishDiagnostics"
	if err := conn.Notify(ctx, method, fields{"uri": uri, "version": version - 1, "diagnostics": []any{}}); err != nil {
		return err
	}
	if strings.Contains(s.texts[uri], "silent") {
		return nil
	}
	if strings.Contains(s.texts[uri], "deaf") {
		time.Sleep(time.Hour)
	}
	problems := s.find(func(o occurrence) bool { return o.URI == uri && o.word == "BAD" })
	for i := range problems {
		problems[i].Message = "that is bad"
	}
	return conn.Notify(ctx, method, fields{"uri": uri, "version": version, "diagnostics": problems})
}
