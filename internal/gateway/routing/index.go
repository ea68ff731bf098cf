package routing

import (
	"iter"
	"strings"
)

// An index finds rules by their paths, and looks at none whose path lies elsewhere.
type index struct {
	rules   map[string][]int // by path, less any last slash
	longest int
}

func (x *index) add(path string, rule int) {
	if x.rules == nil {
		x.rules = make(map[string][]int)
	}
	path = strings.TrimSuffix(path, "/")
	x.rules[path], x.longest = append(x.rules[path], rule), max(x.longest, len(path))
}

// along yields each rule whose path, less any last slash, is whole segments that start this one.
func (x *index) along(path string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for end := range min(len(path), x.longest) + 1 {
			if end < len(path) && path[end] != '/' && path[end] != ';' {
				continue
			}
			for _, rule := range x.rules[path[:end]] {
				if !yield(rule) {
					return
				}
			}
		}
	}
}
