package escapes

import (
	"errors"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// alignment is what the address of every function is a multiple of.
const alignment = 16

// An origin is what a stack tells of an allocation. Its zero value stands for
// a stack with no frame in the tree.
type origin struct {
	place           // the innermost line in the tree
	spelt    string // its file, as the profile has it
	outer    place  // where the machine code is: a caller, if the line was inlined there
	caller   place  // if the code is generic, the nearest line that is not, whose package compiled it
	symbol   string // the function of the machine code
	returnTo uint64 // the address after the call into the runtime, modulo alignment
	library  string // the function outside the tree that the line calls, if that allocates
}

type frame struct {
	profile.Line
	location *profile.Location
}

// origins sums a profile by origin.
func (t *tree) origins(p *profile.Profile) (map[origin]Cost, error) {
	column := func(name string) int {
		return slices.IndexFunc(p.SampleType, func(kind *profile.ValueType) bool { return kind.Type == name })
	}
	space, objects := column("alloc_space"), column("alloc_objects")
	if space < 0 || objects < 0 {
		return nil, errors.New("not an allocation profile: take one with go test -memprofile, or from /debug/pprof/allocs")
	}
	files, costs := t.locate(p), map[origin]Cost{}
	var stack []frame
	for _, sample := range p.Sample {
		stack = stack[:0]
		for _, location := range sample.Location {
			for _, line := range location.Line {
				if line.Function != nil && (len(stack) > 0 || !isRuntime(line.Function.Name)) {
					stack = append(stack, frame{line, location})
				}
			}
		}
		from := originOf(stack, files)
		costs[from] = costs[from].plus(Cost{float64(sample.Value[space]), float64(sample.Value[objects])})
	}
	return costs, nil
}

func isRuntime(function string) bool {
	return strings.HasPrefix(function, "runtime.") || strings.HasPrefix(function, "internal/runtime/")
}

func originOf(stack []frame, files map[string]*sourceFile) origin {
	placeOf := func(line profile.Line) place {
		if line.Function == nil {
			return place{}
		}
		return place{files[line.Function.Filename], int(line.Line)}
	}
	own := slices.IndexFunc(stack, func(f frame) bool { return placeOf(f.Line).file != nil })
	if own < 0 {
		return origin{}
	}
	o := origin{place: placeOf(stack[own].Line), spelt: stack[own].Function.Filename}
	if own > 0 {
		o.library = shortName(stack[own-1].Function.Name)
		if o.library == "testing.(*M).Run" {
			return origin{}
		}
		return o
	}
	location := stack[0].location
	outermost := location.Line[len(location.Line)-1]
	o.outer, o.returnTo = placeOf(outermost), (location.Address+1)%alignment
	if outermost.Function != nil {
		o.symbol = withoutTypes(outermost.Function.Name)
	}
	if slices.ContainsFunc(location.Line, isGeneric) {
		for _, f := range stack {
			if o.caller = placeOf(f.Line); o.caller.file != nil && !isGeneric(f.Line) {
				break
			}
		}
	}
	return o
}

func isGeneric(line profile.Line) bool {
	return line.Function != nil && strings.Contains(line.Function.Name, "[")
}
