package httpd

import (
	"bytes"
	"slices"
	"strings"
)

// A pattern is a route's path, split at its slashes.
type pattern []segment

type segment struct {
	text    string // the parameter's name, or the bytes to match
	isParam bool
}

func parsePattern(path string) pattern {
	rest, ok := strings.CutPrefix(path, "/")
	if !ok {
		panic("httpd: path " + path + " does not start with a slash")
	}
	var p pattern
	for text := range strings.SplitSeq(rest, "/") {
		isParam := strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}")
		if isParam {
			text = text[1 : len(text)-1]
		}
		p = append(p, segment{text, isParam})
	}
	return p
}

func (p pattern) hasParams() bool {
	return slices.ContainsFunc(p, func(s segment) bool { return s.isParam })
}

func (p pattern) matches(path []byte) bool {
	for _, segment := range p {
		if len(path) == 0 || path[0] != '/' {
			return false
		}
		var text []byte
		if text, path = nextSegment(path); !segment.matches(text) {
			return false
		}
	}
	return len(path) == 0
}

func (s segment) matches(text []byte) bool {
	if s.isParam {
		return len(text) > 0
	}
	return s.text == string(text)
}

// compare puts fixed segments before parameters. Patterns that compare equal
// match the same paths.
func (p pattern) compare(q pattern) int {
	return slices.CompareFunc(p, q, func(a, b segment) int {
		switch {
		case a.isParam && b.isParam:
			return 0
		case a.isParam:
			return 1
		case b.isParam:
			return -1
		}
		return strings.Compare(a.text, b.text)
	})
}

// nextSegment splits "/a/b/c" into "a" and "/b/c".
func nextSegment(path []byte) (text, rest []byte) {
	path = path[1:]
	if i := bytes.IndexByte(path, '/'); i >= 0 {
		return path[:i], path[i:]
	}
	return path, nil
}
