package sdk_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

type probeSettings struct {
	Greeting string   `json:"greeting,omitempty"`
	Tags     []string `json:"tags,omitempty"`
}

type probeInput struct {
	Do    string   `json:"do" enum:"greet,garble,panic,print,wait,filter,open,echo"`
	Count int      `json:"count,omitempty" minimum:"0" maximum:"100000000"`
	Paths []string `json:"paths,omitempty"`
	Items []struct {
		Name string `json:"name"`
	} `json:"items,omitempty"`

	note string
}

type probeOutput struct {
	Said     string `json:"said"`
	Readable []bool `json:"readable"`
}

func (o probeOutput) Text() string { return "said " + o.Said }

func (o probeOutput) Images() []sdk.Image {
	return []sdk.Image{{MediaType: o.Said, Data: []byte(o.Said)}}
}

// pattern is n bytes in which every position can be told from its neighbors.
func pattern(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i % 251)
	}
	return data
}

func planProbe(_ context.Context, call *sdk.Call, in *probeInput) (sdk.Plan, error) {
	in.note = "planned"
	if in.Do == "open" {
		return sdk.Effects(sdk.Read(call.Path(in.Paths[0]))), nil
	}
	return sdk.Plan{}, nil
}

func runProbe(ctx context.Context, call *sdk.Call, in *probeInput) (out probeOutput, err error) {
	switch in.Do {
	case "greet":
		out.Said = fmt.Sprint(sdk.Settings[probeSettings](call.Config), " ", in.note)
	case "garble":
		out.Said = "caf\xe9"
		if in.Count > 0 {
			err = sdk.Errorf(sdk.CodeConflict, "%s", out.Said)
		}
	case "echo":
		out.Said = in.Paths[0]
	case "panic":
		panic("out of cheese")
	case "print":
		for data := pattern(in.Count); len(data) > 0; data = data[min(len(data), 50_000):] {
			_, _ = call.Stdout().Write(data[:min(len(data), 50_000)])
		}
		fmt.Fprint(call.Stderr(), "\xff")
	case "wait":
		_, err = call.Readable(context.WithoutCancel(ctx), []string{"/begun"})
		<-ctx.Done()
		out.Said = "canceled"
	case "filter":
		out.Readable, err = call.Readable(ctx, in.Paths)
	case "open":
		out.Said, err = call.Judged(call.Path(in.Paths[len(in.Paths)-1]))
	}
	return out, err
}

func TestMain(m *testing.M) {
	plugintest.Main(m, func() {
		sdk.Serve(sdk.Plugin{
			Name:     "probe",
			Settings: probeSettings{Greeting: "hello", Tags: []string{"a"}},
			Tools: []sdk.AnyTool{sdk.Tool[probeInput, probeOutput]{
				Name: "probe", Capability: "probe", Plan: planProbe, Run: runProbe,
			}},
		})
	})
}

func said(t *testing.T, result plugintest.Result) string {
	t.Helper()
	var out probeOutput
	result.Decode(&out)
	return out.Said
}

// Protobuf refuses a whole message for one string that is not UTF-8.
func TestTextThatIsNotUTF8LosesNoResult(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{})
	result := p.Call("probe", `{"do": "garble"}`)
	if result.Text != "said caf\uFFFD" || len(result.Images) != 1 || string(result.Images[0].Data) != "caf\xe9" {
		t.Errorf("got %+v", result)
	}
	result = p.Call("probe", `{"do": "garble", "count": 1}`)
	if result.Code() != sdk.CodeConflict || result.Err.Message != "caf\uFFFD" {
		t.Errorf("got %+v", result.Err)
	}
}

func TestSettingsOverlayTheDefaults(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{Settings: `{"tags": ["b"]}`})
	if result := p.Call("probe", `{"do": "greet"}`); result.Text != "said {hello [b]} planned" {
		t.Errorf("got %q", result.Text)
	}
	p.Settings = `{"greting": "hi"}`
	if err := p.Configure(); err == nil || !strings.Contains(err.Error(), "greeting") {
		t.Errorf("a misspelled setting gave %v", err)
	}
	p.Settings = nil
	if err := p.Configure(); err != nil {
		t.Fatal(err)
	}
	if got := said(t, p.Call("probe", `{"do": "greet"}`)); got != "{hello [a]} planned" {
		t.Errorf("back at the defaults, got %q", got)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{})
	for input, want := range map[string]string{
		``:                                       `"do" is required`,
		`{"do": null}`:                           `"do" is required`,
		`[]`:                                     "the input must be an object, not an array",
		`{"do":`:                                 "not valid JSON",
		`{"do": 5}`:                              `"do" must be a string, not an integer`,
		`{"do": "dance"}`:                        `one of ["greet"`,
		`{"Do": "greet"}`:                        `unknown field "Do"; the fields are count, do, items, paths`,
		`{"do": "greet", "count": -1}`:           "at least 0",
		`{"do": "greet", "count": 1e30}`:         "at most 100000000",
		`{"do": "greet", "count": 1.5}`:          "must be an integer",
		`{"do": "greet", "paths": [null]}`:       `"paths[0]" must be a string, not null`,
		`{"do": "greet", "items": [{}]}`:         `"items[0].name" is required`,
		`{"do": "echo", "paths": ["\ud83d"]}`:    "not valid Unicode",
		"{\"do\":\"echo\",\"paths\":[\"\xff\"]}": "not valid Unicode",
	} {
		if result := p.Call("probe", input); result.Code() != sdk.CodeInvalidArgument || !strings.Contains(result.Err.Message, want) {
			t.Errorf("%s: got %v, want %q", input, result.Err, want)
		}
	}
	if got := said(t, p.Call("probe", `{"do": "echo", "count": null, "paths": ["\ud83d\ude00 \\ud83d"]}`)); got != `😀 \ud83d` {
		t.Errorf("whole characters came back as %q", got)
	}
}

func TestAPanicFailsOneCall(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{})
	if result := p.Call("probe", `{"do": "panic"}`); result.Code() != sdk.CodeInternal || !strings.Contains(result.Err.Message, "out of cheese") {
		t.Errorf("got %v", result.Err)
	}
	said(t, p.Call("probe", `{"do": "greet"}`))
}

func TestAFloodKeepsBothEnds(t *testing.T) {
	const kept = 8 << 20
	p := plugintest.Start(t, plugintest.Options{})
	for _, size := range []int{0, 5, kept + 7, 2 * kept, 2*kept + 70_001} {
		want := pattern(size)
		if size > 2*kept {
			want = append(want[:kept:kept], want[size-kept:]...)
		}
		result := p.Call("probe", map[string]any{"do": "print", "count": size})
		if !bytes.Equal(result.Stdout, want) || string(result.Stderr) != "\xff" {
			t.Errorf("of %d bytes, got %d and the stderr %q", size, len(result.Stdout), result.Stderr)
		}
	}
}

func TestACanceledCallStillAnswers(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := plugintest.Start(t, plugintest.Options{Readable: func(string) bool { cancel(); return true }})
	if got := said(t, p.CallContext(ctx, "probe", `{"do": "wait"}`)); got != "canceled" {
		t.Errorf("got %q", got)
	}
}

func TestCallsSideBySideKeepTheirAnswers(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{Readable: func(path string) bool { return path == "/yes" }})
	var calls sync.WaitGroup
	for i := range 40 {
		calls.Go(func() {
			paths, want := make([]string, i+1), make([]bool, i+1)
			paths[i], want[i] = "/yes", true
			var out probeOutput
			result := p.Call("probe", map[string]any{"do": "filter", "paths": paths})
			if err := json.Unmarshal(result.Output, &out); err != nil || !reflect.DeepEqual(out.Readable, want) {
				t.Errorf("call %d: got %v, %v", i, out.Readable, result.Err)
			}
		})
	}
	calls.Wait()
}

func TestOnlyPlannedPathsAreJudged(t *testing.T) {
	p := plugintest.Start(t, plugintest.Options{})
	if err := os.Symlink("target", filepath.Join(p.Workspace, "link")); err != nil {
		t.Fatal(err)
	}
	if got := said(t, p.Call("probe", `{"do": "open", "paths": ["link"]}`)); got != filepath.Join(p.Workspace, "target") {
		t.Errorf("got %q", got)
	}
	if result := p.Call("probe", `{"do": "open", "paths": ["link", "other"]}`); result.Code() != sdk.CodeInternal {
		t.Errorf("an unplanned path gave %v", result.Err)
	}
}

func TestLargeInputCrossesTheWire(t *testing.T) {
	text := strings.Repeat("x", 9<<20)
	if got := said(t, plugintest.Start(t, plugintest.Options{}).Call("probe", map[string]any{"do": "echo", "paths": []string{text}})); got != text {
		t.Errorf("got %d bytes back", len(got))
	}
}

func TestEffectsSurviveTheWire(t *testing.T) {
	for _, effect := range []sdk.Effect{
		{Kind: sdk.KindRun, Harmless: true, Words: []sdk.Word{{Text: "\xff"}, {Text: "a$x", Unknown: true, Single: true, Prefix: "a"}}, Written: []sdk.Word{{Text: "w"}}},
		sdk.Connect("example.com:22"),
		{Kind: sdk.KindRun, Words: []sdk.Word{{Text: "-mx", FreeText: true, FreeFrom: 2}}, CommandWords: 1, RunsInput: true},
		{Kind: sdk.KindRead, Path: "/", Tree: true, Listed: true, Files: []string{"a/\xfe"}},
		{Kind: sdk.KindRead, Path: "/\xfe", Tree: true, Possible: true, SkipHidden: true},
		{Kind: sdk.KindWrite, Path: "/a", NoFollow: true, FollowLinks: true},
		{Kind: sdk.KindEscalation, Reason: "why"},
		sdk.Use(), sdk.Unanalyzed("why"),
	} {
		if got := convert.EffectFromProto(convert.EffectToProto(effect)); !reflect.DeepEqual(got, effect) {
			t.Errorf("%+v came back as %+v", effect, got)
		}
	}
	if got := convert.EffectFromProto(convert.EffectToProto(sdk.Effect{Kind: "teleport"})); got.Kind != sdk.KindUnanalyzed {
		t.Errorf("an unknown kind came back as %+v", got)
	}
}

func TestGivingUpOnACanceledCallIsNoInternalError(t *testing.T) {
	if got := sdk.AsError(fmt.Errorf("searching: %w", context.Canceled)); got.Code != sdk.CodeUnavailable {
		t.Errorf("got %+v", got)
	}
}
