package tape

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxHAR = 512 << 20

type harEntry struct {
	Request struct {
		Method, URL string
		Headers     headerList
		PostData    struct {
			MimeType, Text, Encoding string
			Params                   []Header
		}
	}
}

// readHAR reads the requests of an HTTP Archive, as browsers export it.
func (r *reader) readHAR() error {
	r.line = 1
	text, err := io.ReadAll(io.LimitReader(r.text, maxHAR+1))
	if err != nil {
		return readError(err)
	}
	if len(text) > maxHAR {
		return errors.New("a HAR file can be at most 512 MiB; export it without content")
	}
	counted := 0
	moveTo := func(offset int64) {
		end := len(text) - len(bytes.TrimLeft(text[offset:], ", \t\r\n"))
		r.line, counted = r.line+bytes.Count(text[counted:end], []byte{r.newline}), end
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
		moveTo(max(broken.Offset-1, 0))
		return jsonError(broken, "a whole HAR file")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if !enter(decoder, "log") || !enter(decoder, "entries") || !opens(decoder, '[') {
		return errors.New("a HAR file has its requests in log.entries, and this has none")
	}
	for n := 1; decoder.More(); n++ {
		moveTo(decoder.InputOffset())
		var entry harEntry
		if err = decoder.Decode(&entry); err == nil {
			err = r.addHAR(&entry)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", n, jsonError(err, "an object"))
		}
	}
	return nil
}

// enter moves to the value of a key of the object that comes next.
func enter(decoder *json.Decoder, key string) bool {
	for more := opens(decoder, '{'); more && decoder.More(); more = decoder.Decode(new(json.RawMessage)) == nil {
		if name, _ := decoder.Token(); name == key {
			return true
		}
	}
	return false
}

func opens(decoder *json.Decoder, bracket json.Delim) bool {
	token, _ := decoder.Token()
	return token == bracket
}

func (r *reader) addHAR(entry *harEntry) error {
	from, data := &entry.Request, &entry.Request.PostData
	if strings.Contains(from.URL, ":") && !isTarget(from.URL) || from.Method == http.MethodConnect {
		r.Skipped++
		return nil
	}
	request := Request{Method: from.Method, Target: from.URL, Header: from.Headers, Body: data.Text}
	if data.Encoding == "base64" {
		body, err := base64.StdEncoding.DecodeString(data.Text)
		if err != nil {
			return errors.New("its postData is not valid base64")
		}
		request.Body = string(body)
	}
	if request.Body == "" {
		pairs := make([]string, len(data.Params))
		for i, p := range data.Params {
			pairs[i] = url.QueryEscape(p.Name) + "=" + url.QueryEscape(p.Value)
		}
		request.Body = strings.Join(pairs, "&")
	}
	if data.MimeType != "" && !slices.ContainsFunc(request.Header, func(h Header) bool { return strings.EqualFold(h.Name, "Content-Type") }) {
		h, err := newHeader("Content-Type", data.MimeType)
		if err != nil {
			return err
		}
		request.Header = append(request.Header, h)
	}
	return r.add(request)
}
