package graphql

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const (
	maxRequestBytes = 1 << 20

	plainType    = "application/json"
	responseType = "application/graphql-response+json"
)

// Serve answers a request as "GraphQL over HTTP" describes.
func (e *Endpoint) Serve(ctx context.Context, req *message.Request, client *Client) *message.Reply {
	kind := negotiate(req.Header)
	if kind == "" {
		return refuse(plainType, &refusal{http.StatusNotAcceptable, "", "this answers in " + responseType + " or " + plainType})
	}
	r, refused := readRequest(req)
	if refused != nil {
		return refuse(kind, refused)
	}
	j, errs := e.prepare(r)
	switch {
	case j.mutates && req.Method == http.MethodGet:
		return refuse(kind, &refusal{http.StatusMethodNotAllowed, "POST", "a mutation must be sent by POST"})
	case errs == nil:
		body, memory := e.execute(ctx, j, client)
		answer := reply(http.StatusOK, kind, body)
		answer.Body = &borrowedBody{answer.Body, memory}
		return answer
	case errs[0].Extensions.Code == codeBadRequest || kind == responseType && errs[0] != errNotPersisted:
		return replyWithErrors(http.StatusBadRequest, kind, errs)
	}
	return replyWithErrors(http.StatusOK, kind, errs) // older clients read no other
}

// A borrowedBody gives its memory back when it is first closed.
type borrowedBody struct {
	io.Reader
	memory io.Closer
}

func (b *borrowedBody) Close() (err error) {
	if b.memory != nil {
		err, b.Reader, b.memory = b.memory.Close(), http.NoBody, nil
	}
	return err
}

// negotiate returns "" if the client takes neither type.
func negotiate(h message.Header) (best string) {
	if h.Get("Accept") == "" {
		return plainType
	}
	bestWeight := 0.0
	for item := range h.Items("Accept") {
		kind, parameters, _ := mime.ParseMediaType(item)
		weight, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			weight = 1
		}
		if kind == "*/*" || kind == "application/*" {
			kind, weight = plainType, weight*0.999 // a type that is named wins a tie
		}
		if (kind == plainType || kind == responseType) && weight > bestWeight {
			best, bestWeight = kind, weight
		}
	}
	return best
}

// A refusal is of what is no GraphQL request at all.
type refusal struct {
	status        int
	allow, reason string
}

func badRequest(reason string) *refusal {
	return &refusal{status: http.StatusBadRequest, reason: reason}
}

func refuse(kind string, r *refusal) *message.Reply {
	reply := replyWithErrors(r.status, kind, faults{faultf(codeBadRequest, "%s", r.reason)})
	if r.allow != "" {
		reply.Header.Add("Allow", r.allow)
	}
	return reply
}

func replyWithErrors(status int, kind string, errs faults) *message.Reply {
	return reply(status, kind, append(errs.appendJSON([]byte{'{'}), '}'))
}

func reply(status int, kind string, body []byte) *message.Reply {
	header := append(make(message.Header, 0, 8), message.Field{Name: "Content-Type", Value: kind + "; charset=utf-8"})
	header.Add("Cache-Control", "no-store")
	return message.NewReply(status, header, body)
}

// A request is the parameters of one.
type request struct {
	query, operationName string
	id                   string // of a persisted query
	variables            *value
}

func readRequest(req *message.Request) (*request, *refusal) {
	read := map[string]func(*message.Request) (*value, *refusal){http.MethodGet: readQueryString, http.MethodPost: readBody}[req.Method]
	if read == nil {
		return nil, &refusal{http.StatusMethodNotAllowed, "GET, POST", "a query is sent by GET or POST"}
	}
	parameters, refused := read(req)
	get := func(name, what string, is func(*value) bool) *value {
		v := parameters.at(trailOf(name))
		if v.isNull() {
			return nil
		} else if !is(v) && refused == nil {
			refused = badRequest(name + " must be " + what)
		}
		return v
	}
	text := func(name string) string { return get(name, "a string", (*value).isString).String() }
	r := &request{text("query"), text("operationName"), text("documentId"), get("variables", "an object", (*value).isObject)}
	if get("extensions", "an object", (*value).isObject) != nil && r.id == "" {
		r.id = text("extensions.persistedQuery.sha256Hash")
	}
	if refused == nil && r.query == "" && r.id == "" {
		refused = badRequest(`there is no query; send such as {"query":"{ __typename }"}`)
	}
	return r, refused
}

func readQueryString(req *message.Request) (*value, *refusal) {
	_, query, _ := strings.Cut(req.Target, "?")
	values, _ := url.ParseQuery(query) // what cannot be read is missing
	parameters := &value{text: "{"}
	for _, name := range []string{"query", "operationName", "documentId", "variables", "extensions"} {
		text := values.Get(name)
		if text == "" {
			continue
		}
		v := stringValue(text)
		if name == "variables" || name == "extensions" {
			if v = parseJSON([]byte(text)); v == nil {
				return nil, badRequest(name + " is not JSON")
			}
		}
		parameters.items = append(parameters.items, value{name, v.text, v.items})
	}
	return parameters, nil
}

// readBody takes only JSON, which another site's form cannot send.
func readBody(req *message.Request) (*value, *refusal) {
	kind, parameters, _ := mime.ParseMediaType(req.Header.Get("Content-Type"))
	if charset := parameters["charset"]; kind != plainType || charset != "" && !strings.EqualFold(charset, "utf-8") {
		return nil, &refusal{status: http.StatusUnsupportedMediaType, reason: "send the header Content-Type: " + plainType}
	}
	tooLarge := &refusal{status: http.StatusRequestEntityTooLarge, reason: "the body is over " + strconv.Itoa(maxRequestBytes) + " bytes"}
	body := req.Body
	if req.Upload != nil {
		if req.Upload.Length > maxRequestBytes {
			return nil, tooLarge
		}
		var err error
		body, err = io.ReadAll(io.LimitReader(req.Upload, maxRequestBytes+1))
		if problem, ok := errors.AsType[*access.Problem](err); ok {
			return nil, &refusal{status: problem.Status, reason: problem.Detail}
		}
	}
	if len(body) > maxRequestBytes {
		return nil, tooLarge
	}
	if v := parseJSON(body); v.isObject() {
		return v, nil
	}
	return nil, badRequest("the body must be one JSON object")
}

func hashOf(id string) (h hash, ok bool) {
	decoded, err := hex.DecodeString(strings.TrimPrefix(id, "sha256:"))
	copy(h[:], decoded)
	return h, err == nil && len(decoded) == len(h)
}
