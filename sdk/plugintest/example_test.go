package plugintest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

type person struct {
	Name string `json:"name"`
}

type greeting struct {
	Message string `json:"message"`
}

// main is the plugin's own, which its tests share a package with.
func main() {
	sdk.Serve(sdk.Plugin{Name: "greeter", Tools: []sdk.AnyTool{sdk.Tool[person, greeting]{
		Name: "greet",
		Run: func(_ context.Context, _ *sdk.Call, in *person) (greeting, error) {
			return greeting{Message: "Hello, " + in.Name + "!"}, nil
		},
	}}})
}

func TestMain(m *testing.M) { plugintest.Main(m, main) }

func ExampleStart() {
	inATest(func(t testing.TB) {
		p := plugintest.Start(t, plugintest.Options{})
		var out greeting
		p.Call("greet", person{Name: "Ada"}).Decode(&out)
		fmt.Println(out.Message)

		refused := p.Call("greet", `{"name": 5}`)
		fmt.Println(refused.Code())
	})
	// Output:
	// Hello, Ada!
	// invalid_argument
}

// inATest lends an example the testing.TB that a test is given.
func inATest(body func(testing.TB)) {
	testing.Benchmark(func(b *testing.B) {
		body(b)
		b.SkipNow() // once is enough
	})
}
