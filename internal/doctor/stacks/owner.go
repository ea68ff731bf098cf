package stacks

import (
	"iter"
	"slices"
	"strings"
)

// An Owner tells the user's code from that of Go and of libraries. pprof serves no
// build information, so it goes by the paths of files:
//
//	                 as built                        with -trimpath
//	Go               /usr/local/go/src/net/net.go    net/net.go
//	a library        …/pkg/mod/x.org/y@v1.2.3/y.go   x.org/y@v1.2.3/y.go
//	a vendored one   /src/shop/vendor/x.org/y/y.go   x.org/y@v1.2.3/y.go
//	the user's       /src/shop/cart/cart.go          shop/cart/cart.go
type Owner struct {
	goroot string // with "/src/", or empty under -trimpath
	home   string // packages under this path are the user's, wherever their files are
	only   bool   // and no others, but main
}

// NewOwner learns from a program's stacks. module is the path of its module, if that is known.
func NewOwner(all iter.Seq[Stack], module string) *Owner {
	var s survey
	for stack := range all {
		s.add(stack)
	}
	o := &Owner{goroot: s.goroot}
	var inModule, hasOwn, versioned bool
	for f := range s.frames {
		inModule = inModule || module != "" && (within(f.Package(), module) || f.Package() == "main")
		hasOwn = hasOwn || o.Owns(f) && f.Function != "main.main" && !strings.HasPrefix(f.Function, "main.init")
		versioned = versioned || strings.Contains(f.File, "@v")
	}
	mainPath := importPathIn(s.main.File)
	switch {
	case inModule:
		o.home, o.only = module, true
	case mainPath != "":
		// Where no file has a version, as in GOPATH, libraries are known only by their paths.
		o.home, o.only = repository(mainPath), !versioned
	case !hasOwn && s.called.Function != "" && !o.isGo(s.called):
		o.home = repository(s.called.Package()) // main only calls the real program, as Caddy's and etcd's do
	}
	return o
}

type survey struct {
	frames       map[Frame]bool
	goroot       string
	main, called Frame // a frame of package main, and what main.main calls
}

func (s *survey) add(stack Stack) {
	if s.frames == nil {
		s.frames = map[Frame]bool{}
	}
	for i, f := range stack {
		if f.Function == "main.main" && i > 0 {
			s.called = stack[i-1]
		}
		if f.Line = 0; s.frames[f] {
			continue
		}
		s.frames[f] = true
		pkg := f.Package()
		if f.Function == "main.main" {
			s.main = f
		}
		if at := strings.LastIndex(f.File, "/src/"+pkg+"/"); at >= 0 && slices.Contains([]string{"runtime", "net/http", "runtime/pprof"}, pkg) {
			s.goroot = f.File[:at+len("/src/")]
		}
	}
}

// importPathIn returns the part of a file's path that is an import path with a host, if any is.
func importPathIn(file string) string {
	if _, cached, found := strings.Cut(file, "/pkg/mod/"); found {
		file = cached
	} else if _, inGOPATH, found := strings.Cut(file, "/src/"); found && strings.HasPrefix(file, "/") {
		file = inGOPATH
	}
	file, _, _ = strings.Cut(file, "@")
	if host, _, found := strings.Cut(file, "/"); !found || !strings.Contains(strings.Trim(host, "."), ".") {
		return ""
	}
	return file
}

// repository cuts an import path to the part that the modules of one project share.
func repository(path string) string {
	parts, keep := strings.Split(path, "/"), 2
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"}, parts[0]) {
		keep = 3
	}
	return strings.Join(parts[:min(keep, len(parts))], "/")
}

func within(pkg, path string) bool { return strings.HasPrefix(pkg+"/", path+"/") }

var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding
	errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp
	runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique unsafe vendor weak`)

// isGo goes by the file, since an inlined closure takes its name from its caller.
func (o *Owner) isGo(f Frame) bool {
	if o.goroot != "" {
		return strings.HasPrefix(f.File, o.goroot)
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(f.File, "$GOROOT/src/"), "/")
	if first == "" { // a full path, and no frame has shown where Go is
		first, _, _ = strings.Cut(f.Package(), "/")
	}
	return slices.Contains(standardRoots, first)
}

// Owns reports whether a frame is of code that the user wrote.
func (o *Owner) Owns(f Frame) bool {
	if !strings.HasSuffix(f.File, ".go") || strings.HasSuffix(f.File, ".pb.go") || strings.HasSuffix(f.File, "_cgo_gotypes.go") || o.isGo(f) {
		return false
	}
	pkg := f.Package()
	fetched := strings.Contains(f.File, "@v") || strings.Contains(f.File, "/vendor/") && !strings.Contains(pkg+"/", "/vendor/") || strings.HasPrefix(f.File, "vendor/")
	switch {
	case o.home != "" && within(pkg, o.home):
		return true
	case pkg == "main":
		return !fetched || f.Function == "main.main" || o.home != "" && strings.Contains(f.File, o.home)
	}
	return !fetched && !o.only
}

// Innermost returns the index of the user's innermost frame, or -1. A frame that
// only hands over to a server or to the next handler does not answer for what that does.
func (o *Owner) Innermost(s Stack) int {
	i := slices.IndexFunc(s, o.Owns)
	if i > 0 && (strings.HasSuffix(s[i-1].Function, ".ServeHTTP") && !s[:i].Has("net/http/httputil.") ||
		s[i-1:i].mentions(".ListenAndServe", ".Serve") && s[:i].Has("net/http.(*Server).Serve")) {
		return -1
	}
	return i
}

// Own returns the user's innermost frame, or the zero Frame.
func (o *Owner) Own(s Stack) Frame {
	if i := o.Innermost(s); i >= 0 {
		return s[i]
	}
	return Frame{}
}

// Place returns the user's innermost frame, or failing that a library's, or the
// innermost that is not the runtime's.
func (o *Owner) Place(s Stack) Frame {
	if i := o.Innermost(s); i >= 0 {
		return s[i]
	}
	if i := slices.IndexFunc(s, func(f Frame) bool { return !o.isGo(f) }); i >= 0 && !o.Owns(s[i]) {
		return s[i]
	}
	for _, f := range s {
		if pkg := f.Package(); pkg != "runtime" && pkg != "sync" && !within(pkg, "internal") {
			return f
		}
	}
	return Frame{}
}
