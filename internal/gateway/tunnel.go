package gateway

import (
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// asksForWebSocket allows no other upgrade: after one to h2c, a client could ask the
// back end for any path, unseen.
func asksForWebSocket(r *http.Request) bool {
	return lists(r.Header, "Upgrade", "websocket") && lists(r.Header, "Connection", "upgrade") &&
		r.Method == http.MethodGet && r.ContentLength == 0 && r.ProtoMajor == 1
}

func lists(h http.Header, name, item string) bool {
	return httpguts.HeaderValuesContainsToken(h[name], item)
}

// tunnel passes on a 101, and then bytes both ways, until either side ends, both are
// silent for the route's stream_timeout, or a drain starts.
func (x *exchange) tunnel(reply *message.Reply) {
	server := reply.Body.(io.ReadWriteCloser)
	client, buffered, err := http.NewResponseController(x.w).Hijack()
	if x.cut = err != nil; x.cut {
		return
	}
	hangUp := func() {
		client.Close()
		server.Close()
	}
	defer hangUp()
	defer context.AfterFunc(x.edition.service.draining, hangUp)()
	silence := time.AfterFunc(x.route.timeouts.Stream, hangUp)
	defer silence.Stop()

	header := http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
	reply.Header.AddTo(header)
	_, _ = buffered.WriteString("HTTP/1.1 101 Switching Protocols\r\n") // Flush reports it
	_ = header.Write(buffered)
	_, _ = buffered.WriteString("\r\n")
	if buffered.Flush() != nil {
		return
	}

	pump := func(to io.Writer, from io.Reader) (sent int64) {
		defer hangUp()
		for buffer := make([]byte, 8<<10); ; {
			n, err := from.Read(buffer)
			silence.Reset(x.route.timeouts.Stream)
			sent += int64(n)
			if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
				return sent
			}
		}
	}
	down := make(chan int64)
	go func() { down <- pump(client, server) }()
	pump(server, buffered)
	x.sent = <-down
}
