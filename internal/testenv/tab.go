package testenv

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// A Tab is a page in Chromium. An exception in its scripts, or a breach of its policy, fails the test.
type Tab struct {
	Context context.Context // for chromedp
	tb      testing.TB
}

// OpenTab starts a browser, and loads a URL.
func OpenTab(tb testing.TB, url string) *Tab {
	tb.Helper()
	t := &Tab{Chromium(tb), tb}
	listening, stop := context.WithCancel(t.Context)
	messages, done := chromedp.Console(listening), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				tb.Errorf("the page says: %v", m)
			}
		}
	}()
	tb.Cleanup(func() {
		stop()
		<-done
	})
	t.Do(chromedp.Navigate(url))
	return t
}

// Do takes steps, such as a click or a key.
func (t *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	if err := chromedp.Do(t.Context, steps...); err != nil {
		t.tb.Fatal(err)
	}
}

// Eval returns the value of an expression, as text.
func (t *Tab) Eval(expression string) string {
	t.tb.Helper()
	text, err := chromedp.Run(t.Context, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	if err != nil {
		t.tb.Fatalf("%s: %v", expression, err)
	}
	return text
}

// Await waits until the first element that a selector finds shows a text.
func (t *Tab) Await(selector, text string) {
	t.tb.Helper()
	shown, arrived := "", false
	defer func() {
		if !arrived {
			t.tb.Logf("it shows: %.2000s", shown)
		}
	}()
	Eventually(t.tb, fmt.Sprintf("%s to show %q", selector, text), func() bool {
		shown = t.Eval(fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector))
		return strings.Contains(shown, text)
	})
	arrived = true
}

// Press focuses an element, once it is there, and types into it. Enter is "\r".
func (t *Tab) Press(selector, keys string) {
	t.tb.Helper()
	Eventually(t.tb, selector+" to take the focus", func() bool {
		return t.Eval(fmt.Sprintf("(e => (e?.focus(), e === document.activeElement))(document.querySelector(%q))", selector)) == "true"
	})
	t.Do(chromedp.KeyEvent(keys))
}

// ExpectToFit fails the test if the page scrolls sideways.
func (t *Tab) ExpectToFit() {
	t.tb.Helper()
	if over := t.Eval("Math.max(0, document.documentElement.scrollWidth - innerWidth)"); over != "0" {
		t.tb.Errorf("%s is %s pixels too wide", t.Eval("location"), over)
	}
}
