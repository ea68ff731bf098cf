package escapes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/pprof/profile"
)

// Explain says why the lines in an allocation profile allocate. What a library
// allocates is put on the line that calls it. If source names packages, only
// their lines are listed.
func Explain(ctx context.Context, source Source, p *profile.Profile) (*Report, error) {
	t, err := loadTree(ctx, source)
	if err != nil {
		return nil, err
	}
	costs, err := t.origins(p)
	if err != nil {
		return nil, err
	}
	if len(p.Sample) > 0 && len(t.locate(p)) == 0 {
		return nil, fmt.Errorf("no function in the profile is from the code in %s", t.dir)
	}
	var all, elsewhere Cost
	for o, cost := range costs {
		if cost.Objects <= 0 {
			delete(costs, o)
			continue
		}
		all = all.plus(cost)
		if o.file == nil || !t.isNamed(o.file.pkg) {
			elsewhere = elsewhere.plus(cost)
			delete(costs, o)
		}
	}
	report, err := t.explain(ctx, map[string]map[origin]Cost{"": costs})
	if err != nil {
		return nil, err
	}
	report.period = max(p.Period, 1)
	if share := elsewhere.Bytes / all.Bytes; share >= 0.05 {
		report.Notes = append(report.Notes, fmt.Sprintf("%.0f%% of the profile's bytes were allocated outside these packages", 100*share))
	}
	return report, nil
}

func (t *tree) isNamed(p *listedPackage) bool {
	return slices.ContainsFunc(t.named, func(named *listedPackage) bool { return named.ImportPath == p.ImportPath })
}

// explain makes a report of the costs in each benchmark. A profile's are under "".
func (t *tree) explain(ctx context.Context, costs map[string]map[origin]Cost) (*Report, error) {
	totals, files := map[origin]Cost{}, map[*sourceFile]bool{}
	for _, ofOne := range costs {
		for o, cost := range ofOne {
			totals[o] = totals[o].plus(cost)
			if o.library == "" {
				files[o.file], files[o.outer.file], files[o.caller.file] = true, true, true
			}
		}
	}
	delete(files, nil)
	l, err := t.compile(ctx, files)
	if err != nil {
		return nil, err
	}

	report := &Report{Sites: []*Site{}, Notes: []string{}, byLine: map[position]*Site{}}
	origins := slices.SortedFunc(maps.Keys(totals), func(a, b origin) int {
		return cmp.Or(costlierFirst(totals[a], totals[b]), cmp.Compare(a.library, b.library), cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.returnTo, b.returnTo))
	})
	sites, sameCode := map[place]*Site{}, l.isOf(origins)
	for _, o := range origins {
		if sites[o.place] == nil {
			sites[o.place] = newSite(o.place)
			report.Sites = append(report.Sites, sites[o.place])
		}
		sites[o.place].addCauses(l.causes(o, sameCode))
		report.byLine[position{o.spelt, o.line}] = sites[o.place]
	}
	for benchmark, ofOne := range costs {
		for o, cost := range ofOne {
			site := sites[o.place]
			site.Benchmarks[benchmark] = site.Benchmarks[benchmark].plus(cost)
		}
	}
	for _, site := range report.Sites {
		site.settle()
	}
	if slices.ContainsFunc(report.Sites, func(s *Site) bool { return s.Reason == unexplained }) {
		report.Notes = append(report.Notes, "some lines have no reason: the source, its build tags or Go may differ from those of the program that was profiled")
	}
	report.sort()
	return report, nil
}

func newSite(at place) *Site {
	return &Site{
		Package: at.file.pkg.ImportPath, Function: at.function(), File: at.file.name, Path: at.file.path,
		Line: at.line, Source: at.text(), Benchmarks: map[string]Cost{},
	}
}

// addCauses keeps out repeats, and any cause that is unknown if another is known.
func (s *Site) addCauses(causes []Cause) {
	for _, cause := range causes {
		if !slices.Contains(s.Causes, cause) {
			s.Causes = append(s.Causes, cause)
		}
	}
	s.Causes = prefer(s.Causes, func(c Cause) bool { return c.Reason != unexplained })
}

// settle fills in what follows from the site's causes and benchmarks.
func (s *Site) settle() {
	s.Reason = s.Causes[0].Reason
	for _, benchmark := range slices.Sorted(maps.Keys(s.Benchmarks)) {
		if cost := s.Benchmarks[benchmark]; s.Cost == (Cost{}) || costlierFirst(cost, s.Cost) < 0 {
			s.Cost, s.Benchmark = cost, benchmark
		}
	}
	delete(s.Benchmarks, "")
}
