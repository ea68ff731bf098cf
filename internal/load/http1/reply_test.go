package http1

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type reading struct {
	status       int
	body         string
	whole, close bool
	err          error
}

// read gives a reply its text so many bytes at a time, and then the end of the connection.
func read(text string, head bool, size int) (got reading) {
	var r Reply
	r.Reset(head)
	for data := range slices.Chunk([]byte(text), size) {
		for len(data) > 0 && !r.Whole() {
			var body []byte
			if body, data, got.err = r.Next(data); got.err != nil {
				return reading{err: got.err}
			}
			got.body += string(body)
		}
	}
	if !r.Whole() {
		r.Closed()
	}
	got.status, got.whole, got.close = r.Status, r.Whole(), r.Close
	return got
}

const ok = "HTTP/1.1 200 OK\r\n"

var replies = map[string]reading{
	ok + "Content-Length: 2\r\n\r\nhi":                                                 {200, "hi", true, false, nil},
	"HTTP/1.1 200\ncontent-length:2\nCONNECTION: te, Close\n\nhi":                      {200, "hi", true, true, nil},
	"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n":                                     {200, "", true, true, nil},
	"HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 0\r\n\r\n":           {200, "", true, false, nil},
	ok + "\r\nuntil it closes":                                                         {200, "until it closes", true, true, nil},
	ok + "Transfer-Encoding: gzip, chunked\r\n\r\n2;a=b\r\nhi\r\n0\r\nT: 1\r\n\r\n":    {200, "hi", true, false, nil},
	ok + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n": {200, "hi", true, false, nil},
	"HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n":       {204, "", true, false, nil},
	"HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n":                           {304, "", true, false, nil},
	"HTTP/1.1 101 Switching Protocols\r\n\r\n":                                         {101, "", true, true, nil},
	ok + "Content-Length: 3\r\n\r\nhi":                                                 {200, "hi", false, true, nil},
	ok + "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n":                               {200, "hi", false, true, nil},

	"SSH-2.0":                     {err: errStatusLine},
	"HTTP/1.1 20 OK\r\n":          {err: errStatusLine},
	"HTTP/1.1 2000\r\n":           {err: errStatusLine},
	ok + "nonsense\r\n":           {err: errHeader},
	ok + "Content-Length: -1\r\n": {err: errLength},
	ok + "Content-Length: 99999999999999999999\r\n":          {err: errLength},
	ok + "Content-Length: 1\r\nContent-Length: 2\r\n":        {err: errLength},
	ok + "Transfer-Encoding: chunked\r\n\r\nz\r\n":           {err: errChunk},
	ok + "Transfer-Encoding: chunked\r\n\r\n1\r\nlonger\r\n": {err: errChunk},
}

func TestReplies(t *testing.T) {
	for text, want := range replies {
		for size := 1; size <= len(text); size++ {
			if got := read(text, false, size); got != want {
				t.Fatalf("%q, %d bytes at a time: got %+v, want %+v", text, size, got, want)
			}
		}
	}
	if got := read(ok+"Content-Length: 9\r\n\r\n", true, 99); !got.whole || got.close {
		t.Errorf("the reply to a HEAD: got %+v", got)
	}
}

func TestEndlessHeads(t *testing.T) {
	for _, text := range []string{ok + strings.Repeat("x", maxHead), ok + strings.Repeat("A: b\r\n", maxHead/5), strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", maxHead/20)} {
		if got := read(text, false, 4096); got != (reading{err: errLongHead}) {
			t.Errorf("%.30q: got %+v", text, got)
		}
	}
}

func TestAgreesWithNetHTTP(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := bytes.NewBufferString(fmt.Sprintf("HTTP/1.1 %d Words\r\nX-Filler: %s\r\n",
			rapid.IntRange(200, 599).Draw(t, "status"), strings.Repeat("x", rapid.IntRange(0, 300).Draw(t, "filler"))))
		text.WriteString(rapid.SampledFrom([]string{"", "Connection: close\r\n", "connection: Keep-Alive\r\n"}).Draw(t, "connection"))
		chunks := rapid.SliceOf(rapid.String()).Draw(t, "chunks")
		switch body := strings.Join(chunks, ""); rapid.IntRange(0, 2).Draw(t, "framing") {
		case 0:
			fmt.Fprintf(text, "Content-Length: %d\r\n\r\n%s", len(body), body)
		case 1:
			text.WriteString("\r\n" + body)
		default:
			text.WriteString("Transfer-Encoding: chunked\r\n\r\n")
			for _, chunk := range chunks {
				_, _ = io.WriteString(httputil.NewChunkedWriter(text), chunk)
			}
			text.WriteString("0\r\n\r\n")
		}
		got := read(text.String(), false, rapid.IntRange(1, 200).Draw(t, "size"))
		reply, err := http.ReadResponse(bufio.NewReader(text), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if want := (reading{reply.StatusCode, string(body), true, reply.Close, err}); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func FuzzReply(f *testing.F) {
	for text := range replies {
		f.Add(text, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		atOnce, inPieces := read(text, false, len(text)+1), read(text, false, int(size)+1)
		if atOnce != inPieces || atOnce.status > 999 {
			t.Errorf("got %+v at once, and %+v in pieces", atOnce, inPieces)
		}
	})
}
