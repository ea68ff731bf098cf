package testenv

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Chromium returns a chromedp context on a new headless browser, which closes
// when the test ends. It runs $CHROMIUM, or else the chromium on the PATH.
func Chromium(tb testing.TB) context.Context {
	tb.Helper()
	const patience = 3 * time.Minute // only a test that hangs should meet it
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	Need(tb, "Chromium", err, "install chromium, or set CHROMIUM to a Chrome binary")

	// Not tb.Context(), which ends before the browser can be closed in good order.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(tb.Context()), patience)
	tb.Cleanup(cancel)
	// chromedp adds --no-sandbox for root alone.
	ctx, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	tb.Cleanup(release)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	tb.Cleanup(closeBrowser)
	if err := chromedp.Do(ctx); err != nil {
		tb.Fatalf("start %s: %v", path, err)
	}
	return ctx
}
