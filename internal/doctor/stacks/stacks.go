// Package stacks holds call stacks with a weight, from whichever profile or trace
// they came, and tells the user's frames from those of libraries.
package stacks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Frame is a line of code.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// String returns "file:line, in function", or nothing for the zero Frame.
func (f Frame) String() string {
	if f.File == "" {
		return f.Function
	}
	return f.File + ":" + strconv.Itoa(f.Line) + ", in " + f.Name()
}

// Name is the function's name, without the folders of its package or the shapes of its type arguments.
func (f Frame) Name() string {
	name := f.Function[f.packageStart():]
	if from, to := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); from >= 0 && to > from {
		return name[:from] + "[...]" + name[to+1:]
	}
	return name
}

// Package is the import path of the function's package.
func (f Frame) Package() string {
	start := f.packageStart()
	name, _, _ := strings.Cut(f.Function[start:], ".")
	return f.Function[:start] + strings.ReplaceAll(name, "%2e", ".")
}

func (f Frame) packageStart() int {
	plain, _, _ := strings.Cut(f.Function, "[") // type arguments have slashes of their own
	return strings.LastIndexByte(plain, '/') + 1
}

// A Stack is calls, innermost first.
type Stack []Frame

// Has reports whether the name of any of its functions starts with one of the prefixes.
func (s Stack) Has(prefixes ...string) bool { return s.Index(prefixes...) >= 0 }

// Index returns the innermost frame whose function starts with one of the prefixes, or -1.
func (s Stack) Index(prefixes ...string) int {
	return slices.IndexFunc(s, func(f Frame) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) })
	})
}

// mentions reports whether the name of any of its functions holds one of the parts.
func (s Stack) mentions(parts ...string) bool {
	return slices.ContainsFunc(s, func(f Frame) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(f.Function, part) })
	})
}

// Root is the function that its goroutine was started to run.
func (s Stack) Root() Frame {
	for _, f := range slices.Backward(s) {
		if f.Function != "runtime.goexit" && f.Function != "runtime.main" && !strings.Contains(f.Function, ".gowrap") {
			return f
		}
	}
	return Frame{}
}

// Key is equal for equal stacks.
func (s Stack) Key() string {
	var key []byte
	for _, f := range s {
		key = append(strconv.AppendInt(append(append(key, f.Function...), ':'), int64(f.Line), 10), ' ')
	}
	return string(key)
}

// A Sample is a stack that was seen Count times, for Value seconds or bytes.
type Sample struct {
	Stack        Stack
	Count, Value float64
}

// A Profile is samples.
type Profile []Sample

// Total is the sum of the values.
func (p Profile) Total() (total float64) {
	for _, s := range p {
		total += s.Value
	}
	return total
}

// Where returns the samples whose stacks pass a test.
func (p Profile) Where(test func(Stack) bool) (kept Profile) {
	for _, s := range p {
		if test(s.Stack) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Under returns the samples that have a function with one of the prefixes.
func (p Profile) Under(prefixes ...string) Profile {
	return p.Where(func(s Stack) bool { return s.Has(prefixes...) })
}

// Outside returns the samples that Under leaves.
func (p Profile) Outside(prefixes ...string) Profile {
	return p.Where(func(s Stack) bool { return !s.Has(prefixes...) })
}

// Since returns what a profile that only grows has gained.
func (p Profile) Since(earlier Profile) (gained Profile) {
	index := map[string]int{}
	for _, s := range p {
		key := s.Stack.Key()
		if _, seen := index[key]; !seen {
			index[key], gained = len(gained), append(gained, Sample{Stack: s.Stack})
		}
		gained[index[key]].Count += s.Count
		gained[index[key]].Value += s.Value
	}
	for _, s := range earlier {
		if i, seen := index[s.Stack.Key()]; seen {
			gained[i].Count -= s.Count
			gained[i].Value -= s.Value
		}
	}
	return slices.DeleteFunc(gained, func(s Sample) bool { return s.Value <= 0 })
}

// A Site is the samples that belong to one place.
type Site struct {
	Frame
	Count, Value float64
	Samples      Profile
}

// Sites groups samples by a frame of each, largest first. The zero Frame leaves a sample out.
func (p Profile) Sites(place func(Stack) Frame) (sites []Site) {
	index := map[Frame]int{}
	for _, s := range p {
		at := place(s.Stack)
		if at == (Frame{}) {
			continue
		}
		if _, seen := index[at]; !seen {
			index[at], sites = len(sites), append(sites, Site{Frame: at})
		}
		site := &sites[index[at]]
		site.Count, site.Value, site.Samples = site.Count+s.Count, site.Value+s.Value, append(site.Samples, s)
	}
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Compare(b.Value, a.Value) })
	return sites
}
