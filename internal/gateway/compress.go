package gateway

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// leastCompressed is the size under which a reply fits one packet anyway.
const leastCompressed = 1024

var gzipWriters = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return w
}}

func takeGzip(to io.Writer) *gzip.Writer {
	w := gzipWriters.Get().(*gzip.Writer)
	w.Reset(to)
	return w
}

func returnGzip(w *gzip.Writer) {
	w.Reset(nil)
	gzipWriters.Put(w)
}

// negotiateGzip reports whether a reply is to be compressed, and changes its header to suit.
func negotiateGzip(r *http.Request, reply *message.Reply) bool {
	h := &reply.Header
	switch status := reply.Status; {
	case status == http.StatusNoContent || status == http.StatusPartialContent || status == http.StatusNotModified,
		0 <= reply.Length && reply.Length < leastCompressed,
		h.Has("Content-Encoding") || h.Lists("Cache-Control", "no-transform"),
		!isText(h.Get("Content-Type")) || reply.IsEventStream():
		return false
	}
	if !h.Lists("Vary", "Accept-Encoding") {
		h.Add("Vary", "Accept-Encoding")
	}
	if r.Method == http.MethodHead || !acceptsGzip(strings.Join(r.Header["Accept-Encoding"], ",")) {
		return false
	}
	if tag := h.Get("Etag"); strings.HasPrefix(tag, `"`) { // the bytes are no longer those that it names
		h.Set("Etag", "W/"+tag)
	}
	h.DelFunc(func(name string) bool {
		return name == "Accept-Ranges" || name == "Content-Digest" || name == "Repr-Digest" || name == "Content-Md5"
	})
	h.Add("Content-Encoding", "gzip")
	reply.Length = message.Unknown
	return true
}

func isText(contentType string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	if kind = strings.TrimSpace(kind); strings.HasPrefix(kind, "application/grpc") {
		return false
	}
	return strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml") ||
		strings.HasSuffix(kind, "javascript") || kind == "application/wasm"
}

func acceptsGzip(field string) (accepts bool) {
	for item := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(field, " ", "")), ",") {
		coding, weight, weighted := strings.Cut(item, ";q=")
		q, _ := strconv.ParseFloat(weight, 64)
		switch coding {
		case "gzip":
			return !weighted || q > 0
		case "*":
			accepts = !weighted || q > 0
		}
	}
	return accepts
}
