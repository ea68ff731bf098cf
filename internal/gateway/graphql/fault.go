package graphql

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// The codes in an error's extensions. Where Apollo has one, it is the same.
const (
	codeBadRequest  = "BAD_REQUEST"
	codeParse       = "GRAPHQL_PARSE_FAILED"
	codeValidation  = "GRAPHQL_VALIDATION_FAILED"
	codeBadInput    = "BAD_USER_INPUT"
	codeLimit       = "LIMIT_EXCEEDED"
	codeNotFound    = "PERSISTED_QUERY_NOT_FOUND"
	codeNotListed   = "PERSISTED_QUERY_NOT_IN_LIST"
	codeNoIdentity  = "UNAUTHENTICATED"
	codeForbidden   = "FORBIDDEN"
	codeBackend     = "BACKEND_FAILED"
	codeUnexpected  = "BACKEND_REPLY_INVALID"
	codeRateLimited = "RATE_LIMITED"
	codeUnavailable = "UNAVAILABLE"
	codeTimeout     = "TIMEOUT"
)

// A fault is an error of a response. It has nothing of a back end's body or address.
type fault struct {
	Message    string              `json:"message"`
	Locations  []gqlerror.Location `json:"locations,omitempty"`
	Path       []any               `json:"path,omitempty"`
	Extensions struct {
		Code   string `json:"code"`
		Status int    `json:"status,omitempty"` // of the call
	} `json:"extensions"`
}

func faultf(code, format string, args ...any) *fault {
	f := &fault{Message: fmt.Sprintf(format, args...)}
	f.Extensions.Code = code
	return f
}

// at returns a copy that says where in the query it lies.
func (f fault) at(p *ast.Position) *fault {
	f.Locations = []gqlerror.Location{{Line: p.Line, Column: p.Column}}
	return &f
}

var codesByStatus = map[int]string{
	http.StatusBadRequest: codeBadInput, http.StatusUnprocessableEntity: codeBadInput,
	http.StatusUnauthorized: codeNoIdentity, http.StatusForbidden: codeForbidden, http.StatusTooManyRequests: codeRateLimited,
	http.StatusServiceUnavailable: codeUnavailable, http.StatusGatewayTimeout: codeTimeout,
}

func callFault(status int, message string) *fault {
	f := faultf(codeBackend, "%s", message)
	if code, ok := codesByStatus[status]; ok {
		f.Extensions.Code = code
	}
	f.Extensions.Status = status
	return f
}

// faults are those of a request that is not run at all.
type faults []*fault

func (f faults) Error() string {
	lines := make([]string, len(f))
	for i, one := range f {
		if lines[i] = one.Message; len(one.Locations) > 0 {
			lines[i] = fmt.Sprintf("line %d column %d: %s", one.Locations[0].Line, one.Locations[0].Column, one.Message)
		}
	}
	return strings.Join(lines, "\n")
}
