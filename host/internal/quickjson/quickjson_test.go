package quickjson

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func FuzzUnmarshalAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"text":"a\n\ud83d\ude00","raw":[1, {}],"any":1e3,"code":2}`, `{"TEXT":"a","text":5,"code":1.5}`, `{"raw":null}`, `5`, `{"text":"`,
		"{\"text\":\"\xff\"}", "{\"raw\":\"\x01\"}", `{} x`, `{"raw":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var got, want struct {
			Text string          `json:"text"`
			Raw  json.RawMessage `json:"raw"`
			Any  any             `json:"any"`
			Code *int            `json:"code"`
		}
		gotErr, wantErr := Unmarshal(text, &got), json.Unmarshal(text, &want)
		if (gotErr == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v, %v", got, gotErr, want, wantErr)
		}
	})
}
