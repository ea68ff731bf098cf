package access

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"time"
)

// A Problem is an error that is safe to show to a client, as RFC 9457 JSON.
type Problem struct {
	Status     int
	Field      string        // the parameter at fault, if one is
	Detail     string        // what is wrong, and the mend
	Faults     []string      // the particulars, when there are several
	RetryAfter time.Duration // sent in whole seconds, rounded up
	Code       string        // if set, sent as "code", with Detail again as "message", for clients that need those
}

// BadField is a 400 whose detail starts with the field's name:
//
//	BadField("limit", "must be at most %d", 5000) // limit must be at most 5000
func BadField(field, format string, args ...any) *Problem {
	return &Problem{Status: http.StatusBadRequest, Field: field, Detail: field + " " + fmt.Sprintf(format, args...)}
}

// NotFound is a 404.
func NotFound(format string, args ...any) *Problem {
	return &Problem{Status: http.StatusNotFound, Detail: fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Detail }

// Headers yields the headers that go with the problem.
func (p *Problem) Headers() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if !yield("Content-Type", "application/problem+json") {
			return
		}
		if p.Status == http.StatusUnauthorized && !yield("WWW-Authenticate", "Bearer") {
			return
		}
		if p.RetryAfter > 0 {
			yield("Retry-After", strconv.Itoa(int((p.RetryAfter+time.Second-1)/time.Second)))
		}
	}
}

// JSON returns the body of the reply.
func (p *Problem) JSON() []byte {
	var message string
	if p.Code != "" {
		message = p.Detail
	}
	body, _ := json.Marshal(struct { // strings and an int cannot fail
		Type   string   `json:"type"`
		Title  string   `json:"title"`
		Status int      `json:"status"`
		Detail string   `json:"detail"`
		Field  string   `json:"field,omitempty"`
		Faults []string `json:"faults,omitempty"`

		Code    string `json:"code,omitempty"`
		Message string `json:"message,omitempty"`
	}{"about:blank", http.StatusText(p.Status), p.Status, p.Detail, p.Field, p.Faults, p.Code, message})
	return append(body, '\n')
}

// Write sends the problem from a net/http handler.
func (p *Problem) Write(w http.ResponseWriter) {
	for name, value := range p.Headers() {
		w.Header().Set(name, value)
	}
	w.WriteHeader(p.Status)
	_, _ = w.Write(p.JSON()) // a client that has gone cannot be told
}
