//go:build browser

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/errand/errand/internal/testkit"
)

// asking is a policy under which every command waits, for as long as a test may take.
func asking() testkit.Setup {
	return testkit.Setup{Policy: `default = "ask"`, Extra: "approvals {\nwait_seconds = 300\n}"}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tab is a page in a browser. Its methods wait for what they need, and name
// elements by a CSS selector and the text that a person sees.
type tab struct {
	t     *testing.T
	ctx   context.Context
	close context.CancelFunc
}

// launch starts a browser with a fresh profile.
func launch(t *testing.T) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	return (&tab{t: t, ctx: ctx}).another()
}

// signIn opens the console of a new server, and waits until it is attached.
func signIn(t *testing.T, s *testkit.Scratch) *tab {
	t.Helper()
	b := launch(t)
	b.open(s.Serve().URL)
	b.see("#link", "Attached")
	return b
}

// another opens a tab. A script error or a breach of the content policy in it fails the test.
func (b *tab) another() *tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx)
	next := &tab{t: b.t, ctx: ctx, close: cancel}
	must(b.t, chromedp.Do(ctx))
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		window.faults = [];
		addEventListener("error", (e) => faults.push(e.message));
		addEventListener("unhandledrejection", (e) => faults.push(String(e.reason?.stack ?? e.reason)));
		addEventListener("securitypolicyviolation", (e) => faults.push("breach of " + e.violatedDirective));
		window.seek = (selector, text) => Array.from(document.querySelectorAll(selector))
			.find((e) => e.checkVisibility() && (e.textContent + " " + (e.ariaLabel ?? "")).includes(text));`})
	must(b.t, err)
	b.t.Cleanup(func() {
		if ctx.Err() == nil {
			if faults := eval[[]string](next, "window.faults ?? []"); len(faults) > 0 {
				b.t.Errorf("the page had faults: %q", faults)
			}
		}
		cancel()
	})
	return next
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testkit.Timeout)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

// script puts texts, as string literals, in place of each %s.
func script(format string, texts ...string) string {
	literals := make([]any, len(texts))
	for i, text := range texts {
		literals[i], _ = json.Marshal(text) // a string always encodes
	}
	return fmt.Sprintf(format, literals...)
}

func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testkit.Timeout)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

func (b *tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

func (b *tab) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(testkit.Timeout); !eval[bool](b, "Boolean("+expression+")"); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nThe page says:\n%s", expression, eval[string](b, "document.body.innerText"))
		}
	}
}

// untilLoaded is until for a page that is about to give way to another, which makes evaluating fail for a moment.
func (b *tab) untilLoaded(expression string) {
	b.t.Helper()
	testkit.Eventually(b.t, expression, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return err == nil && holds
	})
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(script("seek(%s, %s)", selector, text))
}

func (b *tab) count(selector string, n int) {
	b.t.Helper()
	b.until(script("document.querySelectorAll(%s).length === ", selector) + strconv.Itoa(n))
}

// click uses the mouse, once the element is enabled and nothing covers it.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.until(script(`window.spot = ((e) => {
		if (!e || e.matches(":disabled")) return;
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0], x = box.x + Math.min(box.width / 2, 20), y = box.y + box.height / 2;
		return e.contains(document.elementFromPoint(x, y)) && [x, y];
	})(seek(%s, %s))`, selector, text))
	spot := eval[[2]float64](b, "spot")
	b.do(chromedp.MouseClickXY(spot[0], spot[1]))
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// enter replaces the text of the field that has the focus, as pasting does.
func (b *tab) enter(text string) {
	b.t.Helper()
	b.until(script(`(document.activeElement.select(), document.execCommand("insertText", false, %s))`, text))
}

func (b *tab) visit(name string) {
	b.t.Helper()
	b.click("nav a", name)
	b.see("h1", name)
}

// ready waits until a request with that text can be answered.
func (b *tab) ready(text string) {
	b.t.Helper()
	b.see(".request:has(button.primary:enabled)", text)
}
