// Package graphql answers GraphQL queries from JSON back ends, by a schema whose
// directives say where each field comes from.
//
// A query is held to its limits (gauge.go), validated and kept (document.go), and
// turned into a plan (plan.go). A run then makes the plan's calls, side by side and
// in batches (fetch.go, batch.go), and copies their replies into the response
// (write.go). It builds no tree of results, and starts no goroutine for a field.
package graphql

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"log/slog"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/auth"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// Options are a route's setting queries, as docs/graphql.md describes it.
type Options struct {
	Known         config.Path `yaml:"known"`
	Introspection *bool       `yaml:"introspection"`
	MaxDepth      uint8       `yaml:"max_depth"`
	MaxFields     uint16      `yaml:"max_fields"`
	MaxAliases    uint16      `yaml:"max_aliases"`
	MaxCalls      uint16      `yaml:"max_calls"`
}

func (o Options) introspects() bool { return o.Introspection == nil || *o.Introspection }
func (o Options) maxDepth() int     { return int(cmp.Or(o.MaxDepth, 20)) }
func (o Options) maxFields() int    { return int(cmp.Or(o.MaxFields, 2000)) }
func (o Options) maxAliases() int   { return int(cmp.Or(o.MaxAliases, 100)) }
func (o Options) maxCalls() int     { return int(cmp.Or(o.MaxCalls, 200)) }

// A Setting is what an endpoint stands in.
type Setting struct {
	Options
	Routes  map[string]Route // by name
	HasAuth bool             // whether a client can have an identity
	Timeout time.Duration    // of a whole query
	Log     *slog.Logger
}

// An Endpoint serves one schema. It is safe for concurrent use.
type Endpoint struct {
	Setting
	schema *schema
	known  *known // nil if any query may be sent
	shelf  shelf
}

// Open reads a schema from a file or a folder of them. Its error lists every fault.
func Open(path string, s Setting) (*Endpoint, error) {
	sources, err := readSources(path, ".graphql", ".graphqls", ".gql")
	if err != nil {
		return nil, err
	}
	e := &Endpoint{Setting: s}
	if e.schema, err = readSchema(sources, s); err == nil && s.Known != "" {
		e.known, err = e.readKnown(string(s.Known))
	}
	return e, err
}

// A Client is whoever sent a query.
type Client struct {
	Header   message.Header
	Identity *auth.Identity // nil for a guest
	Address  string
	// Call sends a request by a route, as that client. Its problem is safe to show.
	Call func(context.Context, Call) (*message.Reply, *access.Problem)
}

// A Call is a request for the back ends of a route.
type Call struct {
	Route  string // a name; the route may be internal
	Method string
	Target string // the whole path and query on the back end, escaped
	Header message.Header
	Body   []byte
	// Pattern is the path as the schema has it, with "-" for each placeholder. It is empty if there is none.
	Pattern string
}

// A job is a request that is fit to run.
type job struct {
	*plan
	mutates   bool
	variables *value
}

func (e *Endpoint) prepare(r *request) (job, faults) {
	d, errs := e.documentOf(r)
	if errs != nil {
		return job{}, errs
	}
	op, fault := d.operation(r.operationName)
	if fault != nil {
		return job{}, faults{fault}
	}
	j := job{mutates: op.Operation == ast.Mutation}
	if j.variables, fault = e.schema.coerceVariables(op, r.variables); fault == nil {
		j.plan, fault = e.plan(d, op, j.variables)
	}
	if fault != nil {
		return j, faults{fault}
	}
	return j, nil
}

// errNotPersisted is in the words that clients look for, before they send the text.
var errNotPersisted = faultf(codeNotFound, "PersistedQueryNotFound")

func (e *Endpoint) documentOf(r *request) (*document, faults) {
	if e.known != nil {
		return e.known.find(r)
	}
	h, isHash := hashOf(r.id)
	if r.query != "" {
		if sum := sha256.Sum256([]byte(r.query)); r.id == "" || isHash && sum == h {
			h = sum
		} else {
			return nil, faults{faultf(codeBadRequest, "the hash is not the SHA-256 of the query")}
		}
	}
	if d := e.shelf.get(h); d != nil {
		return d, nil
	} else if r.query == "" {
		return nil, faults{errNotPersisted}
	}
	d, errs := e.parse(r.query)
	if errs == nil {
		e.shelf.put(h, d)
	}
	return d, errs
}

// execute returns a response, which lasts until it is closed.
func (e *Endpoint) execute(ctx context.Context, j job, client *Client) ([]byte, io.Closer) {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	r := runs.Get().(*run)
	r.Endpoint, r.ctx, r.client, r.variables = e, ctx, client, j.variables
	return r.execute(j.plan, j.mutates), r
}
