package escapes

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/pprof/profile"
)

// locate returns the files of the tree by the names that a profile has for them.
//
// A program may have been built in any folder, or with -trimpath, so that folder
// is worked out for each module: each function whose package and file name are
// in the tree votes for one. A function's name alone would not do, since a
// library's closure that is inlined takes the name of its caller.
func (t *tree) locate(p *profile.Profile) map[string]*sourceFile {
	votes := map[string]map[string]int{} // by root here, then by root there
	for _, function := range p.Function {
		for _, file := range t.candidates(function) {
			if there, ok := strings.CutSuffix(function.Filename, "/"+file.name); ok {
				here := filepath.ToSlash(file.pkg.root())
				if votes[here] == nil {
					votes[here] = map[string]int{}
				}
				votes[here][there]++
			}
		}
	}
	found := map[string]*sourceFile{}
	for here, counts := range votes {
		there := winner(counts, here)
		for _, function := range p.Function {
			if name, ok := strings.CutPrefix(function.Filename, there+"/"); ok && t.files[here+"/"+name] != nil {
				found[function.Filename] = t.files[here+"/"+name]
			}
		}
	}
	return found
}

// winner returns the folder with the most votes. Of equals it takes the shortest,
// which makes cmd/shop/main.go of a file that could also be the root's main.go.
func winner(votes map[string]int, favourite string) (best string) {
	if votes[favourite] > 0 {
		return favourite
	}
	for folder, n := range votes {
		if n > votes[best] || n == votes[best] && (len(folder) < len(best) || len(folder) == len(best) && folder < best) {
			best = folder
		}
	}
	return best
}

// candidates returns the files that a function could be in.
func (t *tree) candidates(function *profile.Function) (files []*sourceFile) {
	add := func(p *listedPackage) {
		if file := t.fileOf(p, path.Base(function.Filename)); file != nil {
			files = append(files, file)
		}
	}
	importPath := packageOf(function.Name)
	if p := t.packages[strings.TrimSuffix(importPath, "_test")]; p != nil {
		add(p)
	} else if importPath == "main" {
		for _, p := range t.packages {
			if p.Name == "main" {
				add(p)
			}
		}
	}
	return files
}

// packageOf returns the import path in a function's name. The linker escapes any dot after the last slash.
func packageOf(function string) string {
	function = withoutTypes(function)
	slash := strings.LastIndexByte(function, '/') + 1
	last, _, _ := strings.Cut(function[slash:], ".")
	if plain, err := url.PathUnescape(last); err == nil {
		last = plain
	}
	return function[:slash] + last
}

// withoutTypes drops the type arguments from a function's name, which profiles and listings spell differently.
func withoutTypes(function string) string {
	open, end := strings.IndexByte(function, '['), strings.LastIndexByte(function, ']')
	if open < 0 || end < open {
		return function
	}
	return function[:open] + function[end+1:]
}

// shortName returns a function's name without the folders of its package.
func shortName(function string) string {
	function = withoutTypes(function)
	return strings.ReplaceAll(function[strings.LastIndexByte(function, '/')+1:], "%2e", ".")
}
