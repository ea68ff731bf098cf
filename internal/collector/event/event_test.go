package event

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 1_230_999, time.UTC)

// split takes a request through its stored form, and returns its events as JSON.
func split(t rapid.TB, r Request) (lines []string) {
	if err := r.Check(); err != nil {
		t.Fatalf("%q: %v", r.Body, err)
	}
	var stored Request
	if err := stored.Decode(r.AppendBinary(nil), noon); err != nil {
		t.Fatal(err)
	}
	for e := range new(Splitter).Events(&stored) {
		lines = append(lines, string(e.AppendJSON(nil)))
	}
	if len(lines) != r.Count {
		t.Fatalf("%q has %d events, and counted %d", r.Body, len(lines), r.Count)
	}
	return lines
}

func dataOf(line string) string {
	_, data, _ := strings.Cut(line, `,"data":`)
	return strings.TrimSuffix(data, "}")
}

func TestData(t *testing.T) {
	for _, tt := range []struct {
		layout     Layout
		call, body string
		want       []string
	}{
		{Params, "", "", []string{`{}`}},
		{Params, "", "&a=1&b=x+y%21&%61=2&flag&a=&100%=%zz=%4", []string{`{"a":["1","2",""],"b":"x y!","flag":"","100%":"%zz=%4"}`}},
		{Params, "", "caf%E9=%FF%00", []string{"{\"caf\uFFFDE9\":\"\uFFFDFF\\u0000\"}"}},
		{Object, "", `{"a": 1, "a": 2}`, []string{`{"a":1,"a":2}`}},
		{Object, "track", `{}`, []string{`{"type":"track"}`}},
		{Object, "track", `{"type":"page"}`, []string{`{"type":"page"}`}},
		{Array, "", `[ ]`, nil},
		{Array, "", `[{"a":1} , {}]`, []string{`{"a":1}`, `{}`}},
		{Lines, "", "\n{\"a\":1}\r\n\r\n{\"b\":\n2}\n", []string{`{"a":1}`, `{"b":2}`}},
		{SnowplowPayload, "", `{"schema":"s","data":[{"e":"pv"},{"e":"se"}]}`, []string{`{"e":"pv"}`, `{"e":"se"}`}},
		{
			SegmentBatch, "",
			`{"context":{"ip":"a","app":{"name":"n"}},"batch":[{"n":1},{"context":{"ip":"b","app":{"build":2}},"sentAt":1},{"context":null}],"sentAt":0,"writeKey":"k"}`,
			[]string{
				`{"n":1,"context":{"ip":"a","app":{"name":"n"}},"sentAt":0}`,
				`{"context":{"ip":"b","app":{"build":2,"name":"n"}},"sentAt":1}`,
				`{"context":{"ip":"a","app":{"name":"n"}},"sentAt":0}`,
			},
		},
	} {
		var got []string
		for _, line := range split(t, Request{Layout: tt.layout, Call: []byte(tt.call), Body: []byte(tt.body)}) {
			got = append(got, dataOf(line))
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s\n got %s\nwant %s", tt.body, got, tt.want)
		}
	}
}

func TestUnreadableBodies(t *testing.T) {
	for _, tt := range []struct {
		layout     Layout
		body, want string
	}{
		{Object, `[]`, "must be a JSON object"},
		{Array, `[{},3]`, "event 2 of the body is not"},
		{Lines, "{}\n\n{\"a\"}", "line 3 of the body is JSON that is broken at byte 5"},
		{Lines, "{}\n[]", "line 2 of the body is not"},
		{Lines, strings.Repeat("{}\n", MaxEvents+1), "over 10000 events"},
		{Array, "[" + strings.Repeat("{},", MaxEvents) + "{}]", "over 10000 events"},
		{SnowplowPayload, `{"data":{}}`, `"data" is an array`},
		{SegmentBatch, `{"context":"` + strings.Repeat("x", 100_000) + `","batch":[` + strings.Repeat("{},", 999) + `{}]}`, "over 32 MiB"},
	} {
		r := Request{Layout: tt.layout, Body: []byte(tt.body)}
		if err := r.Check(); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%.30s: got %v, want %q", tt.body, err, tt.want)
		}
	}
}

func TestParamsAreThoseOfNetURL(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "c", "&", "&", "=", "+", "%26", "%3d", "%C3%A9", `"`})
	rapid.Check(t, func(t *rapid.T) {
		query := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		values, _ := url.ParseQuery(query)
		want := map[string]any{}
		for name, all := range values {
			if want[name] = all[0]; len(all) > 1 {
				want[name] = all
			}
		}
		var got, plain any
		wantJSON, _ := json.Marshal(want)
		data := dataOf(split(t, Request{Body: []byte(query)})[0])
		if err := errors.Join(json.Unmarshal([]byte(data), &got), json.Unmarshal(wantJSON, &plain)); err != nil || !reflect.DeepEqual(got, plain) {
			t.Fatalf("got %s, want %s: %v", data, wantJSON, err)
		}
	})
}

var golden = Request{
	Source: Snowplow, Layout: SnowplowPayload, Count: 2, Before: 41, Time: noon, nonce: nonce{0xABCD, 0x0123456789ABCDEF},
	WriteKey: []byte("shop"), IP: netip.MustParseAddr("2001:db8::1"), UserAgent: []byte("Bot\xff"), Referer: []byte("https://shop.example/"),
	NetworkUserID: []byte("n"), Host: []byte("t.shop.example"), Reason: []byte("why"),
	Body: []byte(`{"schema":"s","data":[{"eid":"a\"b"},{"eid":7}]}`),
}

func TestVersion1StaysReadable(t *testing.T) {
	const path = "testdata/request-v1"
	stored, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(stored, golden.AppendBinary(nil)) {
		t.Fatalf("the format has changed: %v", err)
	}
	var r Request
	if err := r.Decode(stored, time.Now()); err != nil {
		t.Fatal(err)
	}
	const same = `"received_at":"2027-03-01T12:00:00.001230Z","source":"snowplow","write_key":"shop","ip":"2001:db8::1",` +
		"\"user_agent\":\"Bot\uFFFDFF\"," + `"referer":"https://shop.example/","network_user_id":"n",`
	want := []string{
		`{"id":"01a400f6-3601-7bcd-8123-456789abcdef","event_id":"a\"b",` + same + `"data":{"eid":"a\"b"}}`,
		`{"id":"01a400f6-3601-7bcd-8123-456789abcdf0","event_id":"7",` + same + `"data":{"eid":7}}`,
	}
	if got := split(t, r); !slices.Equal(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if stored[0]++; !errors.Is(r.Decode(stored, noon), ErrNewerVersion) {
		t.Error("a newer version was read")
	}
}

func TestPaths(t *testing.T) {
	r := Request{Layout: Object, Time: noon, WriteKey: []byte("k"), Body: []byte(`{"user":{"id":42,"name":"Zoë"}}`)}
	for e := range new(Splitter).Events(&r) {
		for text, want := range map[string]string{"write_key": "k", "ip": "", "data.user.id": "42", "data.user.name": "Zoë", "data.user": "", "data.no.id": ""} {
			var p Path
			if err := p.UnmarshalText([]byte(text)); err != nil || string(p.AppendText(nil, e)) != want {
				t.Errorf("%s is %q, want %q: %v", text, p.AppendText(nil, e), want, err)
			}
		}
	}
	for _, text := range []string{"userId", "data", "data..id", "ip.v4"} {
		if new(Path).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%s is taken for a path", text)
		}
	}
}

// FuzzWhatIsAcknowledgedComesOut also holds a dead letter to be the event that it was.
func FuzzWhatIsAcknowledgedComesOut(f *testing.F) {
	for layout, body := range []string{"a=1&a=%ff", `{"a":"\ud800"}`, `[{},{"b":[]}]`, "{}\n{}", string(golden.Body), `{"c":{"d":1},"batch":[{"c":{},"c":null},{}]}`} {
		f.Add(uint8(layout), []byte(body))
	}
	f.Fuzz(func(t *testing.T, layout uint8, body []byte) {
		r := Request{Layout: Layout(layout % layouts), Time: noon, Body: body, UserAgent: body, Call: []byte("page")}
		if r.Identify(); r.Check() != nil {
			return
		}
		lines, i := split(t, r), 0
		for e := range new(Splitter).Events(&r) {
			if !json.Valid([]byte(lines[i])) || !utf8.ValidString(lines[i]) || strings.Contains(lines[i], "\n") {
				t.Fatalf("%q gave %q", body, lines[i])
			}
			if alone := split(t, e.Alone()); !slices.Equal(alone, lines[i:i+1]) {
				t.Fatalf("%s is %s alone", lines[i], alone)
			}
			i++
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(golden.AppendBinary(nil))
	f.Fuzz(func(t *testing.T, stored []byte) {
		var r Request
		if r.Decode(stored, noon) != nil {
			return
		}
		for e := range new(Splitter).Events(&r) {
			if id, ok := ParseID(e.ID.AppendTo(nil)); !ok || id != e.ID || len(e.AppendThrift(e.AppendJSON(nil))) == 0 {
				t.Fatalf("%v reads back as %v", e.ID, id)
			}
		}
	})
}
