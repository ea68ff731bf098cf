package tape

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readText(text string, format Format) (*Tape, error) {
	return Read(strings.NewReader(text), Options{Format: format, ReadBody: func(name string) (string, error) {
		if name != "order.json" {
			return "", errors.New("no such file")
		}
		return "from a file", nil
	}})
}

// spell gives each request as method|target|headers|body|tag.
func spell(tape *Tape) (lines []string) {
	for _, r := range tape.Requests {
		var headers []string
		for _, h := range r.Header {
			headers = append(headers, h.Name+"="+h.Value)
		}
		lines = append(lines, strings.TrimRight(strings.Join([]string{r.Method, r.Target, strings.Join(headers, ","), r.Body, r.Tag}, "|"), "|"))
	}
	return lines
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func sized(rest, block string) string { return fmt.Sprintf("%d%s\n%s\n", len(block), rest, block) }

var samples = []struct {
	name, text string
	want       []string
	skipped    int
	counted    bool // its sizes count its line ends
}{
	{
		name: "URL lines",
		text: "# paths\n/a?b=1#part\n\n  HTTPS://user:pw@shop.example:8443?q\n//not-a-host/x\ndelete /b HTTP/1.1\n/é/{{random 1 9}}\n",
		want: []string{"|/a?b=1", "|/?q", "|//not-a-host/x", "DELETE|/b", "|/%C3%A9/{{random 1 9}}"},
	}, {
		name: "vegeta",
		text: "GET http://a.example/1\nGET http://b.example/2\nReferer: http://c.example/\n\nPOST http://a.example/3\nX-A: 1\nX-A: 2\n@order.json\n",
		want: []string{"GET|/1", "GET|/2|Referer=http://c.example/", "POST|/3|X-A=1,X-A=2|from a file"},
	}, {
		name: "JSON lines",
		text: `{"path":"/a","headers":{"B":"2","A":1},"body":{"n": 1},"route":"orders"}
{"method":"PUT","url":"http://a.example/b","body":"test"}
{"method":"POST","url":"http://a.example/c","body":"aGk=","header":{"A":["1","2"]}}
{"method":"POST","url":"http://a.example/d","body":"aGk="}
{"method":"POST","uri":"/e","body":"aGk=","tag":"pandora"}
{"url":"/f","body_base64":"aGk="}
{"url":"/g","body":null,"headers":null}
{"request":"HEAD /h HTTP/2.0","status":200}`,
		want: []string{`|/a|A=1,B=2|{"n": 1}|orders`, "PUT|/b||test", "POST|/c|A=1,A=2|hi", "POST|/d||hi", "POST|/e||aGk=|pandora", "|/f||hi", "|/g", "HEAD|/h"},
	}, {
		name: "access log",
		text: `192.0.2.1 - - [10/Oct/2025:13:55:36 +0000] "GET /a?q=\x22x\x22 HTTP/1.1" 200 5 "-" "Agent [1]"
2001:db8::1 - ann [10/Oct/2025:13:55:37 -0700] "POST /b\"c HTTP/2.0" 201 0
192.0.2.1 - - [10/Oct/2025:13:55:38 +0000] "\x16\x03\x01" 400 0 "-" "-"
192.0.2.1 - - [10/Oct/2025:13:55:38 +0000] "-" 408 0
192.0.2.1 - - [10/Oct/2025:13:55:38 +0000] "CONNECT a.example:443 HTTP/1.1" 405 0
shop.example:80 192.0.2.1 - - [10/Oct/2025:13:55:39 +0000] "GET http://a.example/\xD0\xB0 b\r\n HTTP/1.0" 404 0`,
		want: []string{`GET|/a?q="x"`, `POST|/b"c`, "GET|/%D0%B0%20b%0D%0A"}, skipped: 3,
	}, {
		name: "HAR",
		text: `{
 "log": {"pages": [{"entries": 1}], "entries": [
  {"request": {"method": "GET", "url": "https://a.example/a", "headers": [{"name": ":path", "value": "/a"}, {"name": "accept", "value": "*/*"}]}},
  {"request": {"method": "GET", "url": "data:image/png;base64,AA=="}},
  {"request": {"method": "POST", "url": "https://b.example/b", "postData": {"mimeType": "text/plain", "text": "hi"}}},
  {"request": {"method": "POST", "url": "https://b.example/c", "postData": {"params": [{"name": "a", "value": "1 2"}]}}}
]}}`,
		want: []string{"GET|/a|accept=*/*", "POST|/b|Content-Type=text/plain|hi", "POST|/c||a=1+2"}, skipped: 1,
	}, {
		name: "URI ammo",
		text: "[Cookie: a=1]\n/a listing\n[cookie: a=2]\n/b\n",
		want: []string{"|/a|Cookie=a=1||listing", "|/b|cookie=a=2"},
	}, {
		name: "POST ammo", counted: true,
		text: "[A: 1]\n" + sized(" /a orders", "x\n#y") + sized(" /b", ""),
		want: []string{"POST|/a|A=1|x\n#y|orders", "POST|/b|A=1"},
	}, {
		name: "request ammo", counted: true,
		text: sized(" home", "GET / HTTP/1.0\r\nHost: a\r\n\r\n") + sized("", "PUT /b HTTP/1.1\nContent-Length: 2\n\nhi\r\n") +
			sized(" /tag", "POST /c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n") + "0\n",
		want: []string{"GET|/|Host=a||home", "PUT|/b|Content-Length=2|hi", "POST|/c|Transfer-Encoding=chunked|hi|/tag"},
	},
}

func TestFormatsAsPeopleSaveThem(t *testing.T) {
	for _, sample := range samples {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample.text)
		forms := map[string]string{"plain": sample.text, "gzip": zipped(sample.text), "BOM": "\uFEFF" + sample.text, "UTF-16": wide, "blank lines": "\n \n" + sample.text + "\n\n"}
		if !sample.counted {
			forms["CRLF"], forms["CR"] = strings.ReplaceAll(sample.text, "\n", "\r\n"), strings.ReplaceAll(sample.text, "\n", "\r")
		}
		for form, text := range forms {
			got, err := readText(text, Auto)
			if err != nil {
				t.Errorf("%s, %s: %v", sample.name, form, err)
			} else if !slices.Equal(spell(got), sample.want) || got.Skipped != sample.skipped {
				t.Errorf("%s, %s: got %q and skipped %d, want %q", sample.name, form, spell(got), got.Skipped, sample.want)
			}
		}
	}
}

func TestFormatSettlesDoubt(t *testing.T) {
	const line = `{"method":"POST","url":"http://a.example/","body":"aGk="}`
	for format, want := range map[Format]string{JSON: "aGk=", Vegeta: "hi"} {
		if got, err := readText(line, format); err != nil || got.Requests[0].Body != want {
			t.Errorf("%s: got %v, %v", format, got, err)
		}
	}
	if _, err := readText("/search?q=red shoes", URLs); err == nil {
		t.Error("a space in a URL line was taken for a tag")
	}
}

func TestBadLinesAreNamedAndNotQuoted(t *testing.T) {
	const logged = `192.0.2.1 - - [10/Oct/2025:13:55:36 +0000] "GET / HTTP/1.1" 200 5` + "\n"
	long := zipped(strings.Repeat("/a\n", 100))
	for text, want := range map[string]string{
		"":                                    "no request",
		"# only this\n":                       "no request",
		"/a\n\nSECRET words\n":                "line 3: expected a request",
		"/a\nftp://SECRET/\n":                 "line 2: expected a request",
		"/a\nhttp://u:SECRET@[bad/\n":         "line 2: the URL's host",
		"GET /a SECRET\n":                     "line 1: there is more after the URL",
		"/a\n/SECRET%zz\n":                    "line 2: the path has a %",
		"/a\n/SECRET\x00\n":                   "line 2: the URL has a control character",
		"/caf\xe9\n":                          "line 1: the URL is not in UTF-8",
		"CONNECT /a\n":                        "line 1: CONNECT",
		"GET /a\n@missing\n":                  "line 2: its body: no such file",
		"{\"url\":\"/a\"}\n{\"url\":\"SECRET": "line 2: this is not valid JSON",
		`{"url":5}`:                           `line 1: "url" cannot be a JSON number`,
		`{"token":"SECRET"}`:                  `line 1: the object has no "url"`,
		`[{"url":"/a"}]`:                      "no array",
		`{"url":"/","method":"GET /SECRET"}`:  "line 1: the method",
		`{"url":"/","headers":{"A":"SECRET\r\nB: 1"}}`: "line 1: the header A has a line break",
		logged + "SECRET\n":                            "line 2: expected a line of an access log",
		sized(" /a", "x\ny") + "9 /b\nSECRET":          "line 4: the size is 9 bytes, but only 6 follow",
		"2 /a\nx SECRET\n":                             "line 2: expected a size",
		"99999999999 /a\n":                             "line 1: a body can be at most",
		"{\"log\":{\"entries\":[\n{\"request\":{\"url\":\"/\"}},\n\n{}]}}":    "line 4: entry 2: expected a path",
		"{\"log\":{\"entries\":[\n{\"request\":{\"url\":\"/\"}},\n SECRET]}}": "line 3: this is not valid JSON",
		long[:len(long)-5]: "damaged or cut short",
	} {
		if _, err := readText(text, Auto); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tape, err := readText(text, Auto)
		if err != nil {
			return
		}
		for _, r := range tape.Requests {
			line := r.Method + Placeholder.ReplaceAllString(r.Target, "1")
			if r.Target[0] != '/' || strings.ContainsFunc(line, func(c rune) bool { return c <= ' ' || c >= 0x7f }) {
				t.Errorf("%q cannot stand in a request line", line)
			}
			for _, h := range r.Header {
				if strings.ContainsAny(h.Name+h.Value, "\r\n\x00") {
					t.Errorf("%q would break out of its line", h)
				}
			}
		}
	})
}
