//go:build unix

package e2e

import (
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const pointsHeader = "provider,id,lat,lon,area,name,max_weight_kg\n"

func smallBook(t *testing.T, price, morePoints string) string {
	return testenv.Folder(t, map[string]string{
		"points.csv":  pointsHeader + "kite,1,59.43,24.75,," + markup + ",10\n" + morePoints,
		"tariffs.csv": "provider,tariff,currency\nkite,standard,EUR\n",
		"routes.csv":  "provider,tariff,from_area,to_area,zone,min_days,max_days\nkite,standard,*,*,A,1,2\n",
		"rates.csv":   "provider,tariff,zone,up_to_kg,price\nkite,standard,A,20," + price + "\n",
		"fees.csv":    "provider,tariff,name,percent,of\nkite,standard,fuel,10,subtotal\n",
	})
}

func TestConsoleMapExplainsAPrice(t *testing.T) {
	var tilesSent atomic.Int64
	tiles := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tilesSent.Add(1)
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 256, 256)))
	}))
	defer tiles.Close()
	server := testenv.Serve(t, fmt.Sprintf("delivery: {tariffs: %q}\nconsole: {tiles: %q, attribution: %q}", smallBook(t, "3.00", ""), tiles.URL+"/{z}/{x}/{y}.png", markup))
	c := openConsole(t, server.AdminURL)
	c.visit("delivery", "1 of 1 point in view", markup)
	testenv.Eventually(t, "tiles to be fetched", func() bool { return tilesSent.Load() > 0 })

	c.Press("canvas", "\r")
	for _, text := range []string{markup, "€3.00", "rates.csv line 2", "fuel", "€0.30", "€3.30", "1 to 2 days"} {
		c.Await("#explanation", text)
	}
	c.retype("[name=weight_kg]", "10,5")
	c.shows("0 of 1 point", "No price.")
	c.retype("[name=weight_kg]", "heavy")
	c.Await("#summary", "weight_kg")

	c.retype("[name=weight_kg]", "1")
	c.retype("[name=radius_km]", "0.001")
	c.shows("1 of 1 point")
	c.Press(".map-seller", "\u0303\u0303") // the right arrow
	c.shows("0 of 1 point", "No price.")
}

func TestConsoleMapOfALargeBook(t *testing.T) {
	var points strings.Builder
	for i := range 49_999 {
		fmt.Fprintf(&points, "kite,p%d,%.3f,%.3f,,,\n", i, 58+float64(i/250)/100, 23+float64(i%250)/100)
	}
	c := openConsole(t, testenv.Serve(t, fmt.Sprintf("delivery: {tariffs: %q}", smallBook(t, "3.00", points.String()))).AdminURL)
	c.visit("delivery", "50,000 of 50,000 points", "4,000 are drawn")

	// So many points gone is likelier a slip than a plan.
	c.visit("delivery/book", "50,000")
	c.upload(smallBook(t, "3.00", ""))
	c.shows("I mean to do this", "the first 1,000 of 49,999")
	c.Press("#put-live", "\r")
	c.shows("tick the box")
	c.Press("#force", " ")
	c.Press("#put-live", "\r")
	c.shows("is live")
	c.visit("delivery", "1 of 1 point")
}

func (c console) upload(dir string) {
	c.t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	c.Do(chromedp.SetUploadFiles("#files", files))
}

func TestConsolePutsABookLive(t *testing.T) {
	for store, settings := range map[string]func(*testing.T) string{
		"files": func(t *testing.T) string {
			return fmt.Sprintf("delivery: {tariffs: %q}", smallBook(t, "3.00", ""))
		},
		"postgres": func(t *testing.T) string {
			p := newPress(t, testenv.Database(t))
			p.dir = smallBook(t, "3.00", "")
			p.run(t, "delivery publish BOOK", 0)
			return fmt.Sprintf("data_dir: %q\n", t.TempDir()) + p.settings
		},
	} {
		t.Run(store, func(t *testing.T) {
			config, temp := settings(t), t.TempDir()
			testenv.Binary(t)
			t.Setenv("TMPDIR", temp)
			server := testenv.Serve(t, config)
			expectPrice := func(minor string) { testenv.Get(t, server.URL+quotes).Expect(t, 200, `"price_minor":`+minor) }
			c := openConsole(t, server.AdminURL)
			c.visit("delivery/book", "Live: ")

			c.upload(smallBook(t, markup, ""))
			c.shows("The book has 1 fault", "rates.csv", "id=made")
			c.upload(smallBook(t, "4.50", ""))
			c.shows("The book has no faults", "3.00 → 4.50", "+50%")
			expectPrice("330")
			c.Press("#put-live", "\r")
			c.shows("is live")
			expectPrice("495")

			c.Eval("window.confirm = () => true")
			if store == "postgres" {
				c.Await("tbody", "Put live")
			}
			c.Press("main .card button", "\r")
			testenv.Eventually(t, "the old price", func() bool { return strings.Contains(testenv.Get(t, server.URL+quotes).Body, `"price_minor":330`) })
			if left, _ := filepath.Glob(filepath.Join(temp, "evenkeel-upload-*")); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
		})
	}
}

func TestConsoleKeepsTheBookWhenAnUploadIsNone(t *testing.T) {
	dir := smallBook(t, "3.00", "")
	c := openConsole(t, testenv.Serve(t, fmt.Sprintf("delivery: {tariffs: %q}", dir)).AdminURL)
	c.visit("delivery/book", "Live: ")
	c.upload(testenv.Folder(t, map[string]string{"book.zip": "not a zip"}))
	c.shows("is not a zip")
	if files, _ := os.ReadDir(dir); len(files) != 5 {
		t.Errorf("the book's folder has %v", files)
	}
}
