package tape

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A jsonLine has the keys of our own lines, vegeta's, Pandora's, and nginx's JSON logs.
type jsonLine struct {
	Method        string          `json:"method"`
	RequestMethod string          `json:"request_method"`
	URL           string          `json:"url"`
	Path          string          `json:"path"`
	URI           string          `json:"uri"`
	RequestURI    string          `json:"request_uri"`
	Request       string          `json:"request"`
	Headers       headerList      `json:"headers"`
	Header        headerList      `json:"header"`
	Body          json.RawMessage `json:"body"`
	BodyBase64    []byte          `json:"body_base64"`
	Route         string          `json:"route"`
	Tag           string          `json:"tag"`
}

func (r *reader) parseJSON(line string) error {
	if !utf8.ValidString(line) {
		return errors.New("the line is not in UTF-8; save the file as UTF-8")
	}
	var l jsonLine
	if err := json.Unmarshal([]byte(line), &l); err != nil {
		return jsonError(err, "one whole JSON object on each line")
	}
	request := Request{
		Method: cmp.Or(l.Method, l.RequestMethod), Target: cmp.Or(l.URL, l.RequestURI, l.Path, l.URI),
		Header: slices.Concat(l.Headers, l.Header), Body: string(l.BodyBase64), Tag: cmp.Or(l.Route, l.Tag),
	}
	switch {
	case request.Target == "" && l.Request != "":
		return r.addLogged(l.Request)
	case request.Target == "":
		return errors.New(`the object has no "url" or "path"`)
	case len(l.Body) == 0:
	case json.Unmarshal(l.Body, &request.Body) != nil: // an object, say, which is sent as it is
		request.Body = string(l.Body)
	default:
		decoded, err := base64.StdEncoding.Strict().DecodeString(request.Body)
		if err != nil && r.Format == Vegeta {
			return errors.New(`the "body" of a vegeta target must be in base64`)
		}
		if err == nil && (r.Format == Vegeta || r.Format != JSON && l.isVegeta(decoded)) {
			request.Body = string(decoded)
		}
	}
	return r.add(request)
}

// isVegeta tells whether a body that happens to be valid base64 was meant so.
func (l *jsonLine) isVegeta(decoded []byte) bool {
	isText := utf8.Valid(decoded) && !bytes.ContainsFunc(decoded, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
	return l.Method != "" && isAbsolute(l.URL) && l.Headers == nil && (l.Header != nil || isText)
}

// A headerList is an object of strings or lists of them, or a list of names and values.
type headerList []Header

func (l *headerList) UnmarshalJSON(text []byte) error {
	var pairs []Header
	if json.Unmarshal(text, &pairs) != nil {
		var object map[string]json.RawMessage
		if json.Unmarshal(text, &object) != nil {
			return errors.New(`headers are written as {"Name": "value"}`)
		}
		pairs = nil
		for _, name := range slices.Sorted(maps.Keys(object)) {
			for _, value := range headerValues(object[name]) {
				pairs = append(pairs, Header{name, value})
			}
		}
	}
	*l = headerList{}
	for _, pair := range pairs {
		if strings.HasPrefix(pair.Name, ":") { // browsers record HTTP/2's :path and its like
			continue
		}
		h, err := newHeader(pair.Name, pair.Value)
		if err != nil {
			return err
		}
		*l = append(*l, h)
	}
	return nil
}

func headerValues(text json.RawMessage) (values []string) {
	if json.Unmarshal(text, &values) == nil {
		return values
	}
	value := string(text)            // a number stays as it was written
	_ = json.Unmarshal(text, &value) // and a string loses its quotes
	return []string{value}
}

func jsonError(err error, expected string) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, strings.Fields(wrong.Value)[0])
	} else if _, broken := errors.AsType[*json.SyntaxError](err); ok || broken {
		return fmt.Errorf("this is not valid JSON; expected %s", expected)
	}
	return err
}
