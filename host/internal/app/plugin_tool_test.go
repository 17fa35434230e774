package app

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzAPluginsJSONIsOneValidLine(f *testing.F) {
	for _, seed := range []string{"", "{}", "[]", "{\n \"a\": \"b\\n\"\r\n}\n", `{"a":1,}`, `{"a":01}`, `{"a":"\x"}`, `{"a":"\u12"}`, "{\"a\":\"\t\"}", "{\"a\":\"\xff\"}", `{} {}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		line, ok := oneLineObject(text)
		if ok && (!json.Valid(line) || line[0] != '{' || bytes.ContainsAny(line, "\r\n")) {
			t.Errorf("%q was passed on as %q", text, line)
		}
		if again, stillOK := oneLineObject(line); ok && (!stillOK || !bytes.Equal(again, line)) {
			t.Errorf("%q was refused or changed the second time", line)
		}
	})
}
