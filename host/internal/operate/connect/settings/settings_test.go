package settings

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func edits(program string) []Edit {
	return []Edit{
		{Path: Path{"limit"}, Value: 10},
		{Path: Path{"features", "shell"}, Value: false},
		{Path: Path{"servers", "errand"}, Value: map[string]any{"command": program, "env": map[string]any{"OURS": "it's"}}, Marker: "OURS"},
		{Path: Path{"hooks", "before"}, Value: map[string]any{"run": "OURS " + program}, Add: true, Marker: "OURS"},
		{Path: Path{"hooks", "state", "/a b/c.toml:0"}, Value: map[string]any{"hash": program}},
		{Path: Path{"permissions", "deny"}, Value: "Bash", Add: true},
	}
}

// apply edits content, and passes the journal through JSON, as it is stored.
func apply(t testing.TB, format Format, content string, wanted []Edit, journal Journal) (string, Journal) {
	t.Helper()
	d, err := Parse(format, []byte(content))
	if err != nil {
		t.Fatalf("%v in\n%s", err, content)
	}
	journal, err = d.Apply(wanted, journal)
	if err != nil {
		t.Fatalf("%v in\n%s", err, d.Bytes())
	}
	for _, e := range wanted {
		if !d.Has(e) {
			t.Fatalf("%s is missing from\n%s", e.Path, d.Bytes())
		}
	}
	var stored Journal
	decoder := json.NewDecoder(strings.NewReader(encode(journal)))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		t.Fatal(err)
	}
	return string(d.Bytes()), stored
}

var samples = []struct {
	format  Format
	content string
}{
	{JSON, "{}\n"},
	{JSON, `{"model": "mine", "permissions": {"deny": ["WebSearch"]}}`},
	{JSON, "{\n\t\"z\": 1.50,\n\t\"permissions\": {\n\t\t\"deny\": [\n\t\t\t\"Bash\"\n\t\t]\n\t},\n\t\"hooks\": {}\n}\n"},
	{JSON, "{\n  \"limit\": 3,\n  \"url\": \"a//b\",\n  \"limit\": 4\n}\n"},
	{JSONWithComments, "// top\n{\n  /* a */ \"a\": 1, // one\n  \"permissions\": {\n    \"deny\": [ // none yet\n    ]\n  } // last\n}\n// end"},
	{JSONWithComments, "{ \"a\": 1 // one\n}\n"},
	{TOML, ""},
	{TOML, "# only a comment"},
	{TOML, "# top\nmodel = \"mine\" # why\n\n[features] # mine\nshell = true # keep\nother = 1\n\n# about servers\n[servers.other]\ntext = \"\"\"\n[features]\n\"\"\"\n"},
	{TOML, "features.other = true\nlimit = 3\n\n[[hooks.before]]\nmatcher = 'x'\n[[hooks.before.hooks]]\nrun = 'mine'\n"},
	{TOML, "features = {other = true}\nservers = {mine = {command = 'x'}}\nhooks = {before = [{run = 'mine'}]}\n"},
	{TOML, "[features.deep]\na = 1\n[\"permissions\"]\ndeny = ['Bash']\n"},
}

func TestEditsAreTakenBackToTheByte(t *testing.T) {
	for _, sample := range samples {
		crlf := strings.ReplaceAll(sample.content, "\n", "\r\n")
		for _, original := range []string{sample.content, crlf, byteOrderMark + sample.content} {
			once, journal := apply(t, sample.format, original, edits("/bin/a"), Journal{})
			if strings.Contains(original, "\r\n") && strings.Count(once, "\n") != strings.Count(once, "\r\n") {
				t.Errorf("mixed line endings in %q", once)
			}
			twice, journal := apply(t, sample.format, once, edits("/bin/a"), journal)
			if twice != once {
				t.Errorf("a second run made\n%s\nof\n%s", twice, once)
			}
			moved, journal := apply(t, sample.format, twice, edits("/bin/b"), journal)
			if strings.Contains(moved, "/bin/a") {
				t.Errorf("an outdated edit is left in\n%s", moved)
			}
			restored, _ := apply(t, sample.format, moved, nil, journal)
			if restored != original {
				t.Errorf("got  %q\nwant %q\nfrom\n%s", restored, original, moved)
			}
		}
	}
}

func TestWhatTheUserChangesLaterStays(t *testing.T) {
	connected, journal := apply(t, JSON, `{"servers": {"errand": {"command": "old"}}}`, edits("/bin/a"), Journal{})
	connected = strings.NewReplacer(`"limit": 10`, `"limit": 11`, `"Bash"`, `"Bash", "Mine"`).Replace(connected)
	restored, _ := apply(t, JSON, connected, nil, journal)
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(restored)); err != nil {
		t.Fatal(err)
	}
	if want := `{"servers":{"errand":{"command":"old"}},"limit":11,"permissions":{"deny":["Mine"]}}`; compact.String() != want {
		t.Errorf("got %s", restored)
	}
}

func TestALostJournalLeavesNoSecondEntry(t *testing.T) {
	first, _ := apply(t, TOML, "", edits("/bin/a"), Journal{})
	second, _ := apply(t, TOML, first, edits("/bin/b"), Journal{})
	if strings.Contains(second, "/bin/a") {
		t.Errorf("an outdated edit is left in\n%s", second)
	}
	d, _ := Parse(TOML, []byte(second))
	if rest, _ := apply(t, TOML, second, nil, d.GuessJournal(edits("/bin/b"))); strings.TrimSpace(rest) != "" {
		t.Errorf("left over:\n%s", rest)
	}
}

func TestWhatAClientWouldNotReadIsRefused(t *testing.T) {
	for _, c := range []struct {
		format        Format
		content, want string
	}{
		{JSON, "{\n\"a\": }", "line 2"},
		{JSON, "{\n\"a\": 1\n// why\n}", "line 3: a comment"},
		{JSONWithComments, "{\n\"a\": [\n1,\n]}", "line 3: a comma"},
		{JSON, "\n[]", "line 2: the settings are not"},
		{JSON, "{\x00}\x00", "not UTF-8"},
		{TOML, "a = 1\nb = \n", "line 2"},
		{TOML, "a = 1\n\na = 2\n", "line 3"},
		{TOML, "features = 1", "features is not a table"},
		{JSON, `{"permissions": {"deny": "Bash"}}`, "permissions.deny is not a list"},
	} {
		d, err := Parse(c.format, []byte(c.content))
		if err == nil {
			_, err = d.Apply(edits("x"), Journal{})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

// withoutEmpty drops the tables and lists that hold nothing, which TOML may not write at all.
func withoutEmpty(value any) any {
	table, isTable := value.(map[string]any)
	for key, inner := range table {
		table[key] = withoutEmpty(inner)
		if text := encode(table[key]); text == "{}" || text == "[]" || text == "null" {
			delete(table, key)
		}
	}
	if isTable {
		return table
	}
	return value
}

func FuzzEditsAreTakenBack(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.format == TOML, sample.content)
	}
	f.Fuzz(func(t *testing.T, isTOML bool, content string) {
		format := JSONWithComments
		if isTOML {
			format = TOML
		}
		d, err := Parse(format, []byte(content))
		if err != nil || strings.Contains(content, "OURS") {
			return
		}
		want := encode(withoutEmpty(d.values))
		d, _ = Parse(format, []byte(content))
		journal, err := d.Apply(edits("x"), Journal{})
		if err != nil {
			return // the file is left alone
		}
		restored, _ := apply(t, format, string(d.Bytes()), nil, journal)
		d, err = Parse(format, []byte(restored))
		if err != nil || encode(withoutEmpty(d.values)) != want {
			t.Errorf("%q became %q: %v", content, restored, err)
		}
	})
}
