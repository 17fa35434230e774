package record

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/errand/errand/host/internal/policy"
)

// fill sets every field below v that has a JSON form to a value that is not zero.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() && v.Type().Field(i).Tag.Get("json") != "-" {
				fill(v.Field(i))
			}
		}
	}
}

func TestEveryFieldOfAJudgmentIsStored(t *testing.T) {
	var want policy.Judgment
	fill(reflect.ValueOf(&want).Elem())
	want.Effect.Listed, want.Effect.Files = false, nil // a verdict never has them
	if got := loadJudgment(storeJudgment(want)); !reflect.DeepEqual(got, want) {
		t.Errorf("judgment.go lacks a field:\ngot  %s\nwant %s", must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

func TestTheReleasedFormatOfAJudgmentStands(t *testing.T) {
	const released = `{"effect":{"kind":"run","words":[{"text":"$a","unknown":true,"single":true,"prefix":"p"}],"written":[{"text":"b"}],` +
		`"harmless":true,"path":"/p","tree":true,"possible":true,"no_follow":true,"skip_hidden":true,"follow_links":true,"reason":"r"},` +
		`"resolved":"/q","decision":"ask","basis":"rule","rule":{"name":"n","file":"f","line":1},"why":"w","reason":"s","grant_id":"g"}`
	var j Judgment
	check(json.Unmarshal([]byte(released), &j))
	if got := string(must(json.Marshal(storeJudgment(loadJudgment(j))))); got != released {
		t.Errorf("got %s", got)
	}
}
