package app

import "testing"

func TestEveryObjectOfAThirdPartysSchemaGetsProperties(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object"}`:                 `{"properties":{},"type":"object"}`,
		`{"type":"object","properties":{}}`: `{"type":"object","properties":{}}`,
		`{"properties":{"properties":{"items":{"type":["object","null"]}}}}`: `{"properties":{"properties":{"items":{"properties":{},"type":["object","null"]}}}}`,
		`{"anyOf":[{"type":"object"},true],"default":{"type":"object"}}`:     `{"anyOf":[{"properties":{},"type":"object"},true],"default":{"type":"object"}}`,
	} {
		if got := withProperties([]byte(schema)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestADescriptionDropsAdviceOnAMissingTool(t *testing.T) {
	got := withoutMentions("Run it. Use `a_b` for more. Then search with a_bc. Or a_b.", []string{"a_b", "search"})
	if want := "Run it. Then search with a_bc."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
