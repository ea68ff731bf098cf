package collector

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
)

// unreadable is the refusal of a body that no retry could mend.
func unreadable(format string, args ...any) *access.Problem {
	return &access.Problem{Status: http.StatusBadRequest, Field: "body", Detail: fmt.Sprintf(format, args...)}
}

// inflaters are few, so that however many bombs come at once, few are being unpacked.
type inflaters chan *inflater

type inflater struct {
	zipped bytes.Reader
	zip    gzip.Reader
	out    []byte
}

func newInflaters() inflaters {
	pool := make(inflaters, runtime.GOMAXPROCS(0))
	for range cap(pool) {
		pool <- new(inflater)
	}
	return pool
}

// isGzip also goes by the bytes, since a beacon can set no header.
func isGzip(body, encoding []byte) (bool, error) {
	switch {
	case bytes.HasPrefix(body, []byte("\x1f\x8b")), equalsAny(encoding, "gzip", "x-gzip") && len(body) > 0:
		return true, nil
	case len(body) == 0 || equalsAny(encoding, "", "identity"):
		return false, nil
	}
	return false, unreadable("the Content-Encoding %.40q is not supported; send gzip, or none", encoding)
}

// inflate returns bytes that are good until the next call.
func (f *inflater) inflate(body []byte, limit int) ([]byte, error) {
	f.zipped.Reset(body)
	defer f.zipped.Reset(nil)
	f.out = slices.Grow(f.out[:0], limit+1)[:limit+1]
	n, err := 0, f.zip.Reset(&f.zipped)
	for err == nil && n <= limit {
		var read int
		read, err = f.zip.Read(f.out[n:])
		n += read
	}
	switch {
	case n > limit:
		return nil, unreadable("the body is over %d bytes once it is unpacked", limit)
	case !errors.Is(err, io.EOF):
		return nil, unreadable("the body is not whole gzip: %v", err)
	}
	return f.out[:n], nil
}

func equalsAny(text []byte, words ...string) bool {
	for _, word := range words {
		if len(text) == len(word) && strings.EqualFold(string(text), word) {
			return true
		}
	}
	return false
}

// trimBody drops what editors and shells put around a file's text.
func trimBody(body []byte) ([]byte, error) {
	if bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) || len(body) > 1 && (body[0] == 0 || body[1] == 0) {
		return nil, unreadable("the body is in UTF-16; send UTF-8")
	}
	return bytes.Trim(bytes.TrimPrefix(body, []byte("\xef\xbb\xbf")), " \t\r\n"), nil
}

// layoutOf goes by the body before the label: curl calls JSON a form, and a beacon
// calls everything text.
func layoutOf(mediaType, body []byte) (event.Layout, error) {
	firstName, _, hasValue := bytes.Cut(body, []byte("="))
	switch {
	case equalsAny(mediaType, "application/x-ndjson", "application/ndjson", "application/jsonl", "application/jsonlines", "application/x-jsonlines"):
		return event.Lines, nil
	case rawjson.IsArray(body):
		return event.Array, nil
	case equalsAny(mediaType, "application/json"):
		return event.Object, nil
	case rawjson.IsObject(body):
		return event.Lines, nil
	case bytes.ContainsRune(firstName, '\n'): // JSON after a comment, say
	case equalsAny(mediaType, "application/x-www-form-urlencoded"), equalsAny(mediaType, "text/plain", "") && hasValue:
		return event.Params, nil
	}
	return 0, unreadable("the body is neither JSON nor a form: it starts %.20q, and its Content-Type is %.60q", body, mediaType)
}

// fromMultipart turns a form as a beacon sends FormData into a query string.
func fromMultipart(contentType, body []byte, limit int) (query []byte, _ error) {
	_, params, _ := mime.ParseMediaType(string(contentType)) // the reader says that there is no boundary
	parts := multipart.NewReader(bytes.NewReader(body), params["boundary"])
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short wraps it
			return query, nil
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		if err != nil {
			return nil, unreadable("the body is not a whole multipart form: %.200v", err)
		}
		if query = fmt.Appendf(query, "%s=%s&", url.QueryEscape(part.FormName()), url.QueryEscape(string(value))); len(query) > limit {
			return nil, unreadable("the form is over %d bytes once it is URL-encoded", limit)
		}
	}
}
