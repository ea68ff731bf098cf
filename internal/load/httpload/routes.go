package httpload

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

const (
	maxRoutes    = 100
	longestRoute = 120
	anyID        = "{id}"
)

// routeName returns the likes of "GET /items/{id}". It holds no query, and nothing that could be a token.
func routeName(method, target string) string {
	name := method + " " + maskSegments(target, isID)
	return name[:min(len(name), longestRoute)]
}

func tagName(tag string) string {
	tag = strings.ToValidUTF8(tag[:min(len(tag), longestRoute)], "")
	return strings.Join(strings.FieldsFunc(tag, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
}

// maskSegments returns a target's path, less parameters such as ;jsessionid=.
func maskSegments(target string, masked func(segment string) bool) string {
	path, _, _ := strings.Cut(target, "?")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segments[i], _, _ = strings.Cut(segment, ";"); masked(segments[i]) {
			segments[i] = anyID
		}
	}
	return strings.Join(segments, "/")
}

func isID(segment string) bool {
	digits := countFunc(segment, unicode.IsDigit)
	return digits > 0 && digits == len(segment) || digits >= 4 || strings.Contains(segment, "{{") || isToken(segment)
}

func isToken(segment string) bool {
	mixed := countFunc(segment, unicode.IsDigit) > 0 || countFunc(segment, unicode.IsUpper) > len(segment)/4
	return len(segment) >= 16 && mixed && !strings.Contains(segment, "{{") || strings.ContainsAny(segment, "=@")
}

func countFunc(text string, is func(rune) bool) (n int) {
	for _, r := range text {
		if is(r) {
			n++
		}
	}
	return n
}

// nameRoutes gives each request its route. The rarest share one.
func (s *script) nameRoutes(names []string) {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	folded, totals := foldSlugs(counts), map[string]int{}
	for name, n := range counts {
		totals[folded[name]] += n
	}
	s.routes = slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) })
	if len(s.routes) > maxRoutes {
		s.routes = append(s.routes[:maxRoutes-1:maxRoutes-1], "other")
	}
	places := map[string]int{}
	for i, route := range s.routes {
		places[route] = i + 1
	}
	for i, name := range names {
		s.requests[i].route = uint8(cmp.Or(places[folded[name]], maxRoutes) - 1)
	}
}

// foldSlugs finds the IDs that look like words, as in /sellers/anna: they are
// rare among many siblings. It maps each name to its route.
func foldSlugs(counts map[string]int) map[string]string {
	const deepest, manySiblings, rare = 8, 30, 50
	type branch struct{ parent, segment string }
	folded, rests := make(map[string]string, len(counts)), make(map[string]string, len(counts))
	for name := range counts {
		i := strings.IndexByte(name+"/", '/')
		folded[name], rests[name] = name[:i], name[i:]
	}
	next := func(name string) branch {
		segment, _, _ := strings.Cut(rests[name][1:], "/")
		return branch{folded[name], segment}
	}
	for range deepest {
		maps.DeleteFunc(rests, func(_, rest string) bool { return rest == "" })
		requests, siblings, totals := map[branch]int{}, map[string]int{}, map[string]int{}
		for name := range rests {
			b := next(name)
			if requests[b] == 0 {
				siblings[b.parent]++
			}
			requests[b] += counts[name]
			totals[b.parent] += counts[name]
		}
		for name, rest := range rests {
			b := next(name)
			rests[name] = rest[1+len(b.segment):]
			if siblings[b.parent] > manySiblings && requests[b] <= max(totals[b.parent]/rare, 1) {
				b.segment = anyID
			}
			folded[name] += "/" + b.segment
		}
	}
	for name, rest := range rests {
		folded[name] += rest
	}
	return folded
}
