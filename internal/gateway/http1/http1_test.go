package http1

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

var (
	get     = &message.Request{Method: http.MethodGet, Host: "a", Target: "/"}
	patient = Timeouts{Reply: time.Minute, Stream: time.Minute}
)

const good = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ngood"

// A recording is a connection that plays a reply, whatever is written to it.
type recording struct {
	net.Conn
	reply io.Reader
}

func (r recording) Read(p []byte) (int, error)    { return r.reply.Read(p) }
func (recording) Write(p []byte) (int, error)     { return len(p), nil }
func (recording) Close() error                    { return nil }
func (recording) SetDeadline(time.Time) error     { return nil }
func (recording) SetReadDeadline(time.Time) error { return nil }

func play(text string) (reply *message.Reply, body string, kept bool, _ error) {
	c := NewClient(func(context.Context) (net.Conn, error) { return recording{reply: strings.NewReader(text)}, nil })
	defer c.CloseIdle()
	reply, body, err := fetch(c, get)
	return reply, body, len(c.idle) == 1, err
}

func fetch(c *Client, req *message.Request) (*message.Reply, string, error) {
	reply, err := c.Send(context.Background(), req, patient)
	if err != nil {
		return nil, "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return reply, string(body), err
}

var replies = []struct {
	text, body string // a body of "!" is an error
	kept       bool
}{
	{good, "good", true},
	{good + "HTTP/1.1 200 OK\r\n\r\n", "good", false},
	{"HTTP/1.1 200\nconTENT-length:2\nContent-Length: 2\n\nok", "ok", true},
	{"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + good, "good", true},
	{"HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", "", true},
	{"HTTP/1.1 200 OK\r\nConnection: x, Close\r\nContent-Length: 0\r\n\r\n", "", false},
	{"HTTP/1.0 200 OK\r\n\r\nto the end", "to the end", false},
	{"HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n1;x=y\r\na\r\n1\r\nb\r\n0\r\nX: 1\r\n\r\n", "ab", true},
	{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Length: 9\r\n\r\n1\r\na\r\n0\r\n\r\n", "a", false},
	{"HTTP/1.1 200 OK\r\nA: " + strings.Repeat("x", 3*readBufferSize) + "\r\nContent-Length: 1\r\n\r\na", "a", true},

	{"HTTP/1.1 200 OK\r\nA: " + strings.Repeat("x", MaxHeadSize) + "\r\n\r\n", "!", false},
	{"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nfour", "!", false},
	{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", "!", false},
	{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n", "!", false},
	{"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", "!", false},
	{"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab", "!", false},
	{"HTTP/1.1 200 OK\r\nContent-Length: +1\r\n\r\na", "!", false},
	{"HTTP/1.1 200 OK\r\nA: 1\rB: 2\r\n\r\n", "!", false},
	{"HTTP/1.1 200 OK\r\nA: 1\r\n B: 2\r\n\r\n", "!", false},
	{"HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n", "!", false},
	{strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", maxInterimReplies) + good, "!", false},
	{"HTTP/1.1 2000 OK\r\n\r\n", "!", false},
	{"SSH-2.0\r\n\r\n", "!", false},
	{"", "!", false},
}

func TestReplies(t *testing.T) {
	for _, tt := range replies {
		_, body, kept, err := play(tt.text)
		if err != nil {
			body = "!"
		}
		if body != tt.body || kept != tt.kept {
			t.Errorf("%.100q: body %q, kept %t, error %v", tt.text, body, kept, err)
		}
	}
}

// Where we and net/http both take a reply, we must agree on it.
func FuzzReply(f *testing.F) {
	for _, tt := range replies {
		f.Add(tt.text[:min(len(tt.text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		reply, body, _, err := play(text)
		plain, plainErr := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), nil)
		if plainErr != nil {
			return
		}
		defer plain.Body.Close()
		plainBody, plainErr := io.ReadAll(plain.Body)
		// net/http passes over a name with a space after it, where RFC 9112 has a proxy trim it.
		if err != nil || plainErr != nil || plain.StatusCode < http.StatusOK || strings.Contains(text, " :") {
			return
		}
		if reply.Status != plain.StatusCode || body != string(plainBody) {
			t.Fatalf("%d %q, but net/http has %d %q", reply.Status, body, plain.StatusCode, plainBody)
		}
		for _, f := range reply.Header {
			if reply.Header.Joined(f.Name) != strings.Join(plain.Header[f.Name], ", ") {
				t.Fatalf("%v, but net/http has %v", reply.Header, plain.Header)
			}
		}
	})
}

// listen returns a client of a server that gives every request a good reply, and that
// server's side of each connection.
func listen(t *testing.T) (*Client, chan net.Conn) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	accepted := make(chan net.Conn, 16)
	c := NewClient(func(context.Context) (net.Conn, error) { return net.Dial("tcp", ln.Addr().String()) })
	t.Cleanup(func() { c.CloseIdle(); ln.Close() })
	go func() {
		for conn, err := ln.Accept(); err == nil; conn, err = ln.Accept() {
			accepted <- conn
			go answer(conn)
		}
	}()
	return c, accepted
}

func answer(conn net.Conn) {
	defer conn.Close()
	reply := []byte(good)
	for lines := bufio.NewScanner(conn); lines.Scan() && !strings.HasPrefix(lines.Text(), "GET /hang"); {
		if len(lines.Bytes()) == 0 {
			_, _ = conn.Write(reply)
		}
	}
	_, _ = io.Copy(io.Discard, conn)
}

func TestNewsOnAnIdleConnectionIsNoReply(t *testing.T) {
	c, accepted := listen(t)
	post := &message.Request{Method: http.MethodPost, Host: "a", Target: "/"}
	for _, spoil := range []func(net.Conn){
		func(conn net.Conn) { conn.Close() },
		func(conn net.Conn) { _, _ = io.WriteString(conn, strings.Replace(good, "good", "evil", 1)) },
		func(net.Conn) {},
	} {
		for range 3 {
			if _, body, err := fetch(c, post); body != "good" {
				t.Fatal(body, err)
			}
		}
		if len(accepted) != 1 {
			t.Fatalf("three requests took %d connections", len(accepted))
		}
		spoil(<-accepted)
		time.Sleep(50 * time.Millisecond) // loopback delivers within the call, on most systems
	}
}

func TestACallEndsWithItsTimeOrItsContext(t *testing.T) {
	c, _ := listen(t)
	hang := &message.Request{Method: http.MethodGet, Host: "a", Target: "/hang"}
	if _, _, err := fetch(c, get); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Send(t.Context(), hang, Timeouts{Reply: time.Millisecond}); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("with a timeout: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, cancel)
	if _, err := c.Send(ctx, hang, patient); !errors.Is(err, context.Canceled) || len(c.idle) > 0 {
		t.Errorf("when cancelled: %v, with %d connections kept", err, len(c.idle))
	}
}

func TestAllocations(t *testing.T) {
	c, _ := listen(t)
	buffer := make([]byte, 16)
	n := testing.AllocsPerRun(200, func() {
		reply, err := c.Send(t.Context(), get, patient)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = reply.Body.Read(buffer)
		reply.Body.Close()
	})
	if n > 8 { // three of them the server's
		t.Errorf("an exchange takes %v", n)
	}
}
