package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

type arguments struct {
	Command string   `json:"command"`
	Mode    string   `json:"mode,omitempty" enum:"a,b"`
	Text    *string  `json:"text,omitempty"`
	Line    int64    `json:"line,omitempty" minimum:"1"`
	Wait    *float64 `json:"wait,omitempty" minimum:"0"`
	All     bool     `json:"all,omitempty"`
	Hosts   []string `json:"hosts,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Edits   []struct {
		Count int `json:"count"`
	} `json:"edits,omitempty"`
}

func argumentsSchema(t testing.TB) *jsonschema.Schema {
	t.Helper()
	s, err := Input(reflect.TypeFor[arguments]())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// taken maps fields as they are sent to what they mean.
var taken = map[string]string{
	`"line":"2","wait":"1.5","all":"True"`:        `,"line":2,"wait":1.5,"all":true`,
	`"line":"9007199254740993"`:                   `,"line":9007199254740993`,
	`"line":2e0,"all":"false"`:                    `,"line":2`,
	`"hosts":"[\"a\", \"b\"]"`:                    `,"hosts":["a","b"]`,
	`"hosts":"a"`:                                 `,"hosts":["a"]`,
	`"edits":"[{\"count\":\"3\"}]"`:               `,"edits":[{"count":3}]`,
	`"mode":"","line":0,"wait":"","hosts":"null"`: ``,
	`"line":"0","all":"","text":null`:             ``,
	`"mode":"unchecked","mode":null`:              ``,
	`"text":"","wait":0`:                          `,"text":"","wait":0`,
	`"text":"null","reason":"[1]"`:                `,"text":"null","reason":"[1]"`,
	`"description":"d","toolCallId":{"n":1}`:      ``,
}

func TestArgumentsAreTakenAsModelsSendThem(t *testing.T) {
	for sent, meant := range taken {
		var in arguments
		err := DecodeArguments(argumentsSchema(t), []byte(`{"command":"7",`+sent+`}`), &in)
		got, _ := json.Marshal(in)
		if want := `{"command":"7"` + meant + `}`; err != nil || string(got) != want {
			t.Errorf("%s: got %s and %v, want %s", sent, got, err, want)
		}
	}
}

func TestEveryFaultIsNamedAtOnce(t *testing.T) {
	input := `{"comand":"x","Reason":"r","cwd":"/","line":"-1","all":"yes","mode":"c","wait":"NaN","hosts":"[\"\\ud83d\"]","edits":[{"count":""}]}`
	err := DecodeArguments(argumentsSchema(t), []byte(input), new(arguments))
	for _, want := range []string{
		`"command" is required`, `unknown field "comand"`, `unknown field "Reason"`, `unknown field "cwd"; the fields are all,`,
		`"line" must be at least 1`, `"all" must be a boolean`, `"mode" must be one of`, `"wait" must be a number`,
		`"hosts" must be an array`, `"edits[0].count" must be an integer`,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s in it", err, want)
		}
	}
}

func TestSettingsAreStrict(t *testing.T) {
	for _, field := range []string{`"line":"2"`, `"line":0`, `"description":"d"`} {
		if Decode(argumentsSchema(t), []byte(`{"command":"x",`+field+`}`), new(arguments)) == nil {
			t.Errorf("%s was taken", field)
		}
	}
}

func TestAnEmptyObjectHasProperties(t *testing.T) {
	s, _ := Input(reflect.TypeFor[struct{}]())
	if got, _ := json.Marshal(s); !strings.Contains(string(got), `"properties":{}`) {
		t.Errorf("got %s", got)
	}
}

// An approver sees the input as it was sent. So leniency must never alter a text,
// or the meaning of an input that was right, and what it yields must be valid.
func FuzzLeniencyKeepsTheMeaning(f *testing.F) {
	for sent := range taken {
		f.Add(`{"command":"x",` + sent + `}`)
	}
	s := argumentsSchema(f)
	f.Fuzz(func(t *testing.T, input string) {
		var lenient, strict arguments
		lenientErr := DecodeArguments(s, []byte(input), &lenient)
		if Decode(s, []byte(input), &strict) == nil && (lenientErr != nil || !reflect.DeepEqual(lenient, strict)) {
			t.Fatalf("a valid input gave %+v and %v, want %+v", lenient, lenientErr, strict)
		}
		if lenientErr != nil {
			return
		}
		var sent map[string]json.RawMessage
		var command string
		if json.Unmarshal([]byte(input), &sent) != nil || json.Unmarshal(sent["command"], &command) != nil || command != lenient.Command {
			t.Fatalf("the command %q is not the one that was sent", lenient.Command)
		}
		encoded, _ := json.Marshal(lenient)
		if err := Decode(s, encoded, new(arguments)); err != nil {
			t.Fatalf("%s is not valid: %v", encoded, err)
		}
	})
}
