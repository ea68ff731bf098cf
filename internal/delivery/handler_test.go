package delivery

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const (
	exampleBook = "../starter/tariffs"
	seller      = "from_lat=59.437&from_lon=24.745&at=2030-01-01T00:00:00Z"
	south       = "&bbox=26.6,58.3,26.8,58.4"
	quotes      = "/v1/delivery/quotes?" + seller
)

// A client calls the service through the listener's code, without a socket.
type client struct {
	*Service
	server *httpd.Server
	ctx    fasthttp.RequestCtx
}

func newClient(t testing.TB, cfg Config) *client {
	return clientOf(t, New("", nil, slog.New(slog.DiscardHandler)), cfg)
}

func clientOf(t testing.TB, s *Service, cfg Config) *client {
	c := &client{Service: s}
	commit, _, err := c.Prepare(t.Context(), cfg, false)
	if err != nil {
		t.Fatal(err)
	}
	commit()
	var guard access.Guard
	guard.Set(access.Tokens{{Name: "support", Secret: config.NewSecret("secret"), Scopes: []access.Scope{"delivery:manage"}}}, access.CORS{})
	c.server = httpd.New(c.Routes(), &guard, s.log)
	c.ctx.Request.Header.Set("Authorization", "Bearer secret")
	return c
}

// do posts the body, if there is one. The reply lasts until the next call.
func (c *client) do(path, body string) (status int, reply []byte) {
	c.ctx.ResetUserValues()
	c.ctx.Response.Reset()
	c.ctx.Request.Header.SetMethod(fasthttp.MethodGet)
	if body != "" {
		c.ctx.Request.Header.SetMethod(fasthttp.MethodPost)
	}
	c.ctx.Request.SetRequestURI(path)
	c.ctx.Request.SetBodyString(body)
	c.server.Handle(&c.ctx)
	return c.ctx.Response.StatusCode(), c.ctx.Response.Body()
}

// expect compares the fields that want has.
func (c *client) expect(t *testing.T, path, body, want string) {
	t.Helper()
	_, reply := c.do(path, body)
	var got, wanted map[string]any
	if err := json.Unmarshal(reply, &got); err != nil {
		t.Fatalf("%v in %s", err, reply)
	}
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	for name := range wanted {
		if diff := cmp.Diff(wanted[name], got[name]); diff != "" {
			t.Errorf("%s: %s (-want +got):\n%s\nin %s", path, name, diff, reply)
		}
	}
}

func TestQuotes(t *testing.T) {
	c := newClient(t, Config{Tariffs: exampleBook})
	// To 903: 3.29 + 0.20 of insurance. To 904: 4.90 + 0.20, and 6% of that for fuel.
	want := `{"book":"` + c.current.Load().book.ID() + `","currency":"EUR","default_size_cm":"30x20x10","truncated":false,` +
		`"dropoffs":[{"provider":"kite","tariff":"locker","id":"017","distance_m":437},{"provider":"kite","tariff":"standard","id":"017","distance_m":437}],` +
		`"quotes":[{"provider":"kite","id":"903","lat":58.38,"lon":26.72,"tariff":"locker","price_minor":349,"min_days":1,"max_days":2},` +
		`{"provider":"kite","id":"904","lat":58.37,"lon":26.75,"tariff":"standard","price_minor":541,"min_days":2,"max_days":4}]}`
	if _, got := c.do(quotes+south+"&weight_kg=1.5&_=123&value=", ""); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	const to904 = `"quotes":[{"provider":"kite","id":"904","lat":58.37,"lon":26.75,"tariff":"standard","min_days":2,"max_days":4,"price_minor":`
	for query, want := range map[string]string{
		// 120 litres count as 24 kg: 7.50 + 14 × 0.45, then 0.50, 4.00 and 6%. It fits no locker.
		"&weight_kg=1&size_cm=25x120x40&value=49.90": `{` + to904 + `1940}],"default_size_cm":null,
			"dropoffs":[{"provider":"kite","tariff":"standard","id":"018","distance_m":1614}]}`,
		"&weight_lb=4.4&size_in=4×4×4&type=OFFICE":            `{` + to904 + `541}]}`,
		"&weight_oz=71&type=shop&type=office&provider=a,Kite": `{` + to904 + `816}]}`,
		"&weight_kg=1&radius_km=0.4":                          `{"quotes":[],"dropoffs":[]}`,
		"&weight_kg=1&from_country=lv":                        `{"quotes":[]}`,
		"&weight_kg=1&from_country=ee&limit=1&details=true": `{"truncated":true,
			"dropoffs":[{"provider":"kite","tariff":"locker","id":"017","distance_m":437,"lat":59.44,"lon":24.75,
				"name":"Harbour locker","address":"2 Harbour Street, North","type":"locker","country":"EE","extra":{"hours":"00-24"}}],
			"quotes":[{"provider":"kite","id":"903","lat":58.38,"lon":26.72,"tariff":"locker","price_minor":349,"min_days":1,"max_days":2,
				"name":"Market locker","address":"1 Market Street, South","type":"locker","country":"EE","extra":{"hours":"00-24"}}]}`,
		"&weight_kg=1&limit=1&format=geojson": `{"type":"FeatureCollection","features":[{"type":"Feature",
			"geometry":{"type":"Point","coordinates":[26.72,58.38]},
			"properties":{"provider":"kite","id":"903","tariff":"locker","price_minor":349,"min_days":1,"max_days":2}}]}`,
	} {
		c.expect(t, quotes+south+query, "", want)
	}
}

func TestSettings(t *testing.T) {
	var cfg Config
	if err := config.Decode([]byte("{tariffs: "+exampleBook+", timezone: Asia/Kolkata, default_size_cm: 10x40x10}"), &cfg); err != nil {
		t.Fatal(err)
	}
	c := newClient(t, cfg)
	for at, price := range map[string]string{
		"2039-12-31T18:29:59.9Z": "349", "2039-12-31t18:30:00z": "369",
		"2039-12-31T23:59:59+05:30": "349", "2040-01-01T00:00:00%2B05:30": "369", "2039-12-31T13:30:00-05:00": "369",
	} {
		_, got := c.do("/v1/delivery/quotes?from_lat=59.437&from_lon=24.745&weight_kg=1&at="+at+south, "")
		if !strings.Contains(string(got), `"price_minor":`+price) || !strings.Contains(string(got), `"default_size_cm":"40x10x10"`) {
			t.Errorf("at %s, want the price %s in %s", at, price, got)
		}
	}
}

func TestClusters(t *testing.T) {
	c := newClient(t, Config{Tariffs: exampleBook})
	const path = "/v1/delivery/clusters?" + seller + "&weight_kg=1&bbox=24,57,28,60&zoom=6.7"
	c.expect(t, path, "", `{"zoom":6,"clusters":[
		{"count":2,"price_minor":349,"lat":59.435,"lon":24.735,"bbox":[24.72,59.43,24.75,59.44]},
		{"count":2,"price_minor":349,"lat":58.375,"lon":26.735,"bbox":[26.72,58.37,26.75,58.38]}]}`)
	c.expect(t, strings.Replace(path, "24,57", "26,57", 1)+"&format=geojson&type=office", "", `{"features":[{"type":"Feature",
		"geometry":{"type":"Point","coordinates":[26.75,58.37]},"properties":{"count":1,"price_minor":541,"bbox":[26.75,58.37,26.75,58.37]}}]}`)
}

const searchPage = `{"bbox":[22,58,23,59],"at":"2030-01-01T00:00:00Z","from_lat":59.437,"from_lon":24.745,"weight_kg":1,"items":[
	{"id":"a\"<","value":null},
	{"id":7,"weight_lb":"10","size_cm":[10,10,10],"value":100},
	{"id":"far","from_lat":0}]}`

func TestCheapest(t *testing.T) {
	c := newClient(t, Config{Tariffs: exampleBook})
	c.expect(t, "/v1/delivery/cheapest", searchPage, `{"currency":"EUR","items":[
		{"id":"a\"<","default_size_cm":"30x20x10","provider":"kite","tariff":"standard","price_minor":541,"min_days":2,"max_days":4},
		{"id":"7","provider":"kite","tariff":"standard","price_minor":901,"min_days":2,"max_days":4},
		{"id":"far","default_size_cm":"30x20x10","error":"not_served"}]}`)
	c.expect(t, "/v1/delivery/cheapest?provider=nobody", `{"items":[{"id":1,"from_lat":59.4,"from_lon":24.7,"weight_kg":3,"size_cm":"1x1x1"}]}`,
		`{"items":[{"id":"1","error":"not_served"}]}`)
	c.expect(t, "/v1/delivery/cheapest", `{"items":[{"id":1,"from_lat":59.4,"from_lon":24.7,"weight_kg":3,"size_cm":"1x1x1"}]}`,
		`{"items":[{"id":"1","provider":"kite","tariff":"standard","price_minor":604,"min_days":1,"max_days":1}]}`)
}

func TestCheckout(t *testing.T) {
	c := newClient(t, Config{Tariffs: exampleBook})
	c.expect(t, "/v1/delivery/points/KITE/904", "", `{"offers":null,"point":{"provider":"kite","id":"904","lat":58.37,"lon":26.75,
		"name":"Bridge office","address":"5 Bridge Street, South","type":"office","country":"EE","extra":{"hours":"09-18"},
		"sends":false,"receives":true,"limits":{"max_weight_kg":"50"}}}`)
	c.expect(t, "/v1/delivery/points/kite/903?weight_kg=21&"+seller, "", `{"offers":[]}`)
	c.expect(t, "/v1/delivery/points/kite/17", "", `{"status":404}`)

	_, body := c.do("/v1/delivery/points/kite/903?weight_kg=1&"+seller, "")
	var reply struct {
		Offers []struct {
			Tariff  string
			Price   int `json:"price_minor"`
			Dropoff struct{ Name string }
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil || fmt.Sprint(reply.Offers) != "[{locker 349 {Harbour locker}} {standard 541 {Harbour locker}}]" {
		t.Errorf("got %s", body)
	}
	if strings.Contains(string(body), "fuel") || strings.Contains(string(body), ".csv") {
		t.Errorf("a public reply shows how the price is made: %s", body)
	}
}

func TestExplain(t *testing.T) {
	c := newClient(t, Config{Tariffs: exampleBook})
	for query, parts := range map[string][]string{
		"904/explain?weight_kg=11.5": {
			`"shown":true`, `"tariff":"standard","price_minor":912,"billable_kg":11.5`,
			`"route":{"from_area":"*","to_area":"*","zone":"B","min_days":2,"max_days":4}`,
			`"base":{"amount_minor":840,"up_to_kg":10,"price_minor":750,"extra_steps":2,"extra_price_minor":45,"source":"rates.csv line 8"}`,
			`"fees":[{"name":"insurance","amount_minor":20,"source":"fees.csv line 2"},{"name":"fuel","amount_minor":52,"source":"fees.csv line 4"}]`,
			`{"tariff":"locker","reason":{"code":"point_type","detail":"the tariff delivers to locker, and the point's type is \"office\""}}`,
		},
		"950/explain?weight_kg=1":                 {`"code":"route_closed"`},
		"903/explain?weight_kg=1&size_cm=61x1x1":  {`"shown":false`, "the point has max_length_cm 60, and the parcel measures 61"},
		"903/explain?weight_kg=1&radius_km=0.1":   {`"code":"not_served"`, `is \"017\", 0.4 km away, beyond the radius of 0.1 km`},
		"950/explain?weight_kg=1" + south:         {`"code":"outside_box"`},
		"904/explain?weight_kg=1&type=locker":     {`"code":"filtered"`},
		"904/explain?weight_kg=1&limit=1" + south: {`"code":"beyond_limit"`},
	} {
		_, body := c.do("/v1/delivery/points/kite/"+query+"&"+seller, "")
		for _, part := range parts {
			if !strings.Contains(string(body), part) {
				t.Errorf("%s: want %s in %s", query, part, body)
			}
		}
	}
}

func TestABadParameterIsNamed(t *testing.T) {
	c := newClient(t, Config{Tariffs: exampleBook})
	for name, values := range map[string][]string{
		"from_lat":     {"", "NaN", "Inf", "90.1", "north", "0x1p2", "59,4"},
		"from_lon":     {"", "-180.1", "1e999"},
		"bbox":         {"", "1,2,3", "1,2,3,4,5", "1,4,3,2", "1,2,181,4", "1,-91,3,4", "NaN,2,3,4"},
		"weight_kg":    {"", "0", "-1", "NaN", "1e7", "1,5"},
		"weight_lb":    {"1"},
		"weight":       {"1"},
		"size_mm":      {"1x2x3"},
		"Size_cm":      {"1x2x3"},
		"size_cm":      {"1x2", "1x2x3x4", "1x0x3", "1x-2x3", "1x2x10001", "NaNx1x1"},
		"value":        {"-1", "1.234", "1e20", "NaN", "49,90"},
		"limit":        {"0", "-1", "10001", "1.5", "99999999999999999999"},
		"radius_km":    {"-1", "NaN", "20101"},
		"at":           {"2030-01-01", "2030-13-01T00:00:00Z", "2030-01-01T00:00:00+25:00", "2030-01-01T00:00:00", "now"},
		"details":      {"maybe"},
		"format":       {"xml"},
		"zoom":         {"-1", "31"},
		"provider":     {strings.Repeat("x", 1025)},
		"from_country": {strings.Repeat("x", 1025)},
	} {
		for _, value := range values {
			query := url.Values{"from_lat": {"1"}, "from_lon": {"1"}, "bbox": {"1,2,3,4"}, "weight_kg": {"1"}}
			query.Set(name, value)
			c.expect(t, "/v1/delivery/quotes?"+query.Encode(), "", `{"status":400,"field":"`+name+`"}`)
		}
	}
	c.expect(t, "/v1/delivery/points/kite/903?weight_kg=1", "", `{"status":400,"field":"from_lat"}`)

	const item = `"id":1,"from_lat":1,"from_lon":1,"weight_kg":1`
	for body, field := range map[string]any{
		`[`: nil, `[]`: nil,
		`{}`: "items", `{"items":[` + strings.Repeat(`{},`, maxItems) + `{}]}`: "items",
		`{"items":[1]}`:                                        "items[0]",
		`{"bbox":[1,2],"items":[]}`:                            "bbox",
		`{"limit":5,"items":[]}`:                               "limit",
		`{"items":[{` + item + `},{"id":2}]}`:                  "items[1].from_lat",
		`{"items":[{` + item + `,"valeu":1}]}`:                 "items[0].valeu",
		`{"items":[{` + item + `,"value":{}}]}`:                "items[0].value",
		`{"items":[{"id":1.5,` + item[len(`"id":1,`):] + `}]}`: "items[0].id",
	} {
		want, _ := json.Marshal(map[string]any{"status": 400, "field": field})
		c.expect(t, "/v1/delivery/cheapest", body, string(want))
	}
}

func TestTextFromTheBookStaysText(t *testing.T) {
	const hostile = "a\",\"lat\":1,\\</script>\u2028\t\x01é/%2F"
	cell := `"` + strings.ReplaceAll(hostile, `"`, `""`) + `"`
	c := newClient(t, Config{Tariffs: config.Path(testenv.Folder(t, map[string]string{
		"points.csv":  fmt.Sprintf("provider,id,lat,lon,area,name,%s\n%[1]s,%[1]s,1,1,,%[1]s,%[1]s\n", cell),
		"tariffs.csv": fmt.Sprintf("provider,tariff,currency\n%s,%[1]s,JPY\n", cell),
		"routes.csv":  fmt.Sprintf("provider,tariff,from_area,to_area,zone,min_days,max_days\n%s,%[1]s,*,*,A,1,2\n", cell),
		"rates.csv":   fmt.Sprintf("provider,tariff,zone,up_to_kg,price\n%s,%[1]s,A,1,500\n", cell),
	}))})
	text, _ := json.Marshal(hostile)
	const path = "/v1/delivery/quotes?from_lat=1&from_lon=1&bbox=0,0,2,2&weight_kg=1"
	c.expect(t, path+"&details=true", "", fmt.Sprintf(`{"quotes":[{"provider":%s,"id":%[1]s,"lat":1,"lon":1,"name":%[1]s,
		"extra":{%[1]s:%[1]s},"tariff":%[1]s,"price_minor":500,"min_days":1,"max_days":2}]}`, text))
	c.expect(t, path, "", fmt.Sprintf(`{"dropoffs":[{"provider":%s,"tariff":%[1]s,"id":%[1]s,"distance_m":0}]}`, text))
	if status, body := c.do("/v1/delivery/points/"+url.PathEscape(hostile)+"/"+url.PathEscape(hostile), ""); status != 200 || strings.Contains(string(body), "<") {
		t.Errorf("%d %s", status, body)
	}
}

func TestTheMapsRoutesAllocateNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes sync.Pool drop items")
	}
	c := newClient(t, Config{Tariffs: exampleBook})
	const everything = "?from_lat=59.437&from_lon=24.745&bbox=20%2C50%2C30%2C60&weight_lb=1.0000000000000000001&size_in=1x2x3&value=49.90" +
		"&radius_km=20&from_country=EE&at=2030-01-01T00:00:00.123456789+05:30&provider=kite&type=locker,office&limit=3&details=true"
	for path, body := range map[string]string{
		quotes + south + "&weight_kg=1":                        "",
		"/v1/delivery/quotes" + everything:                     "",
		"/v1/delivery/quotes" + everything + "&format=geojson": "",
		"/v1/delivery/clusters" + everything:                   "",
		"/v1/delivery/cheapest":                                searchPage,
	} {
		allocations := testing.AllocsPerRun(20, func() {
			if _, reply := c.do(path, body); !bytes.Contains(reply, []byte("price_minor")) {
				t.Fatalf("%s: %s", path, reply)
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", path, allocations)
		}
	}
}

func FuzzRequest(f *testing.F) {
	c := newClient(f, Config{Tariffs: exampleBook})
	f.Add(seller+south+"&weight_kg=1&size_in=1x2x3&value=1&zoom=3&format=geojson&details=true", searchPage)
	f.Add("from_lat=90&from_lon=-180&bbox=180,-90,-180,90&weight_kg=1e6&size_cm=1e4x1e4x1e4&radius_km=20100", `{"items":[{"id":"\ud800"}]}`)
	f.Fuzz(func(t *testing.T, query, body string) {
		check := func(status int, reply []byte) {
			if status != 200 && status != 400 && status != 413 || !json.Valid(reply) {
				t.Fatalf("%d %s", status, reply)
			}
		}
		for _, route := range []string{"quotes", "clusters", "points/kite/904", "points/kite/904/explain"} {
			check(c.do("/v1/delivery/"+route+"?"+query, ""))
		}
		check(c.do("/v1/delivery/cheapest", " "+body))
	})
}
