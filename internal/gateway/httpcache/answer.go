package httpcache

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// spareFields is room for those that are added on the way out.
const spareFields = 4

// answer makes of an entry what the request asked for: all, a part, or a 304.
func (c *Cache) answer(r *Request, e *entry, how Result) *message.Reply {
	header := append(make(message.Header, 0, len(e.header)+spareFields), e.header...)
	if how != Miss {
		header.Set("Age", strconv.FormatInt(int64((c.now()-e.born)/time.Second), 10))
	}
	status, body := e.status, e.body
	if status == http.StatusOK {
		if isUnchanged(r.Header, e.header) {
			status, body = http.StatusNotModified, nil
		} else if from, to, ok := rangeOf(r, e); ok {
			header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", from, to-1, len(body)))
			status, body = http.StatusPartialContent, body[from:to]
		}
	}
	reply := message.NewReply(status, header, body)
	if r.Method == http.MethodHead {
		reply.Body = http.NoBody
	}
	return c.label(reply, how)
}

// isUnchanged reports whether the client holds this reply already (RFC 9111, section 4.3.2).
func isUnchanged(request, stored message.Header) bool {
	if request.Has("If-None-Match") {
		own := tagOf(stored)
		for list := request.Joined("If-None-Match"); list != ""; {
			var tag string
			if tag, list = cutItem(list); tag == "*" || own != "" && strings.TrimPrefix(tag, "W/") == own {
				return true
			}
		}
		return false
	}
	if !request.Has("If-Modified-Since") {
		return false
	}
	since, sinceErr := http.ParseTime(request.Joined("If-Modified-Since"))
	modified, err := http.ParseTime(cmp.Or(stored.Get("Last-Modified"), stored.Get("Date")))
	return sinceErr == nil && err == nil && !modified.After(since)
}

// tagOf returns a reply's ETag, for a weak comparison.
func tagOf(h message.Header) string { return strings.TrimPrefix(h.Get("Etag"), "W/") }

// rangeOf knows one range that can be satisfied. Any other gets the whole reply, as
// RFC 9110 allows.
func rangeOf(r *Request, e *entry) (from, to int, ok bool) {
	spec, ok := strings.CutPrefix(r.Header.Joined("Range"), "bytes=")
	if !ok || r.Method != http.MethodGet {
		return 0, 0, false
	}
	if tag := r.Header.Get("If-Range"); tag != "" && (tag[0] != '"' || tag != e.header.Get("Etag")) {
		return 0, 0, false
	}
	left, right, hasDash := strings.Cut(spec, "-")
	first, firstErr := strconv.ParseUint(left, 10, 30)
	last, lastErr := strconv.ParseUint(right, 10, 30)
	switch size := len(e.body); {
	case left == "" && lastErr == nil:
		from, to = max(size-int(last), 0), size
	case firstErr == nil && right == "":
		from, to = int(first), size
	case firstErr == nil && lastErr == nil:
		from, to = int(first), min(int(last)+1, size)
	}
	return from, to, hasDash && from < to
}

// asking returns the request that fetches a reply for all to use: without the
// client's own conditions, and with those that can confirm old, if there is one.
func asking(req *message.Request, old *entry) *message.Request {
	ask := *req
	ask.Header = slices.Clone(req.Header)
	ask.Header.DelFunc(func(name string) bool { return name == "If-None-Match" || name == "If-Modified-Since" })
	if old != nil {
		if tag := old.header.Get("Etag"); tag != "" {
			ask.Header.Add("If-None-Match", tag)
		}
		if modified := old.header.Get("Last-Modified"); modified != "" {
			ask.Header.Add("If-Modified-Since", modified)
		}
	}
	return &ask
}
