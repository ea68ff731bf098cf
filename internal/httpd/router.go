package httpd

import (
	"net/http"
	"slices"
	"strings"
)

// A router finds the resource for a path. It does not change once built.
type router struct {
	fixed    map[string]*resource
	patterns []*resource // those with parameters, the most specific first
}

// A resource is all the routes of one path.
type resource struct {
	path      string
	pattern   pattern
	hasParams bool
	endpoints []*endpoint
	origins   func(origin []byte) bool // or nil
}

// An endpoint is a route with its counters.
type endpoint struct {
	Route
	*meter
}

func newRouter(routes []Route, metrics *metrics) *router {
	var resources []*resource
	for _, route := range routes {
		p := parsePattern(route.Path)
		i, found := slices.BinarySearchFunc(resources, p, func(r *resource, p pattern) int { return r.pattern.compare(p) })
		if !found {
			resources = slices.Insert(resources, i, &resource{path: route.Path, pattern: p, hasParams: p.hasParams()})
		}
		resources[i].add(&endpoint{route, metrics.newMeter(route)})
	}
	r := &router{fixed: make(map[string]*resource)}
	for _, res := range resources {
		if res.hasParams {
			r.patterns = append(r.patterns, res)
		} else {
			r.fixed[res.path] = res
		}
	}
	return r
}

// find returns a nil resource for an unknown path, and a nil endpoint unless
// the method is known too.
func (r *router) find(method, path []byte) (*resource, *endpoint) {
	if res := r.fixed[string(path)]; res != nil {
		return res, res.endpoint(method)
	}
	for _, res := range r.patterns {
		if res.pattern.matches(path) {
			return res, res.endpoint(method)
		}
	}
	return nil, nil
}

func (r *resource) add(e *endpoint) {
	if e.Path != r.path || r.endpoint([]byte(e.Method)) != nil {
		panic("httpd: route " + e.Method + " " + e.Path + " conflicts with " + r.path)
	}
	if r.endpoints = append(r.endpoints, e); e.Origins != nil {
		r.origins = e.Origins
	}
}

func (r *resource) endpoint(method []byte) *endpoint {
	for _, e := range r.endpoints {
		if e.Method == string(method) || e.Method == http.MethodGet && string(method) == http.MethodHead {
			return e
		}
	}
	return nil
}

// allow returns the value of an Allow header.
func (r *resource) allow() string {
	var methods []string
	for _, e := range r.endpoints {
		methods = append(methods, e.Method)
		if e.Method == http.MethodGet {
			methods = append(methods, http.MethodHead)
		}
	}
	return strings.Join(append(methods, http.MethodOptions), ", ")
}
