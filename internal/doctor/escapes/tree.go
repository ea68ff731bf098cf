package escapes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A tree is the user's own code: the packages of the main modules, and any others that were named.
type tree struct {
	goTool
	named    []*listedPackage          // or all of the main modules'
	packages map[string]*listedPackage // by import path
	files    map[string]*sourceFile    // by path on this machine, with forward slashes
}

type listedModule struct{ Path, Dir string }

type listedPackage struct {
	ImportPath, Name, Dir                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Module                                       *listedModule
	Error                                        *struct{ Err string }
}

func (p *listedPackage) hasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

// root returns the folder of the package's module. A standard or vendored package is its own root.
func (p *listedPackage) root() string {
	if p.Module == nil || p.Module.Dir == "" {
		return p.Dir
	}
	return p.Module.Dir
}

func loadTree(ctx context.Context, source Source) (*tree, error) {
	dir, patterns, err := source.resolve()
	if err != nil {
		return nil, err
	}
	t := &tree{goTool: goTool{dir: dir}, packages: map[string]*listedPackage{}, files: map[string]*sourceFile{}}
	if source.Tags != "" {
		t.flags = []string{"-tags=" + source.Tags}
	}
	modules, err := decodeAll[listedModule](t.command(ctx, "list", "-m", "-json=Path,Dir"))
	if err != nil {
		return nil, err
	}
	if len(modules) == 0 || modules[0].Dir == "" {
		return nil, fmt.Errorf("%s is not in a Go module: there is no go.mod in it or above it", dir)
	}
	var everything []string
	for _, module := range modules {
		everything = append(everything, filepath.Join(module.Dir, "..."))
	}
	if t.named, err = t.list(ctx, everything); err != nil {
		return nil, err
	}
	if len(patterns) > 0 {
		if t.named, err = t.listNamed(ctx, patterns); err != nil {
			return nil, err
		}
	}
	// The build cache keeps the compiler's remarks with paths from the folder of the
	// first run, so every run is from the same one.
	t.dir = modules[0].Dir
	return t, nil
}

// resolve returns the folder to start in. If the packages are named by their
// folders, it is the first of those, which may be in another module.
func (s Source) resolve() (dir string, patterns []string, err error) {
	base, err := filepath.Abs(s.Dir)
	if err != nil {
		return "", nil, err
	}
	if !isFolder(base) {
		return "", nil, fmt.Errorf("%s is not a folder", s.Dir)
	}
	for _, pattern := range s.Packages {
		local := pattern
		if !filepath.IsAbs(local) {
			local = filepath.Join(base, pattern)
		}
		folder := strings.TrimSuffix(local, string(filepath.Separator)+"...")
		switch {
		case isFolder(folder):
			dir, pattern = cmp.Or(dir, folder), local
		case strings.HasSuffix(pattern, ".go"):
			return "", nil, fmt.Errorf("%s is a file: name its package's folder", pattern)
		case strings.HasPrefix(pattern, ".") || filepath.IsAbs(pattern):
			return "", nil, fmt.Errorf("%s is not a folder", pattern)
		}
		patterns = append(patterns, pattern)
	}
	return cmp.Or(dir, base), patterns, nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (t *tree) listNamed(ctx context.Context, patterns []string) ([]*listedPackage, error) {
	named, err := t.list(ctx, patterns)
	if err == nil && len(named) == 0 {
		return nil, fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	}
	for _, p := range named {
		if p.Error != nil {
			return nil, errors.New(p.Error.Err)
		}
	}
	return named, err
}

// list adds packages to the tree. One that is broken does no harm until it is needed.
func (t *tree) list(ctx context.Context, patterns []string) ([]*listedPackage, error) {
	const fields = "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Module,Error"
	packages, err := decodeAll[listedPackage](t.build(ctx, "list", append([]string{"-e", "-find", fields, "--"}, patterns...)...))
	for _, p := range packages {
		t.packages[p.ImportPath] = p
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles) {
			file := &sourceFile{pkg: p, path: filepath.Join(p.Dir, name)}
			file.name = strings.TrimPrefix(filepath.ToSlash(file.path), filepath.ToSlash(p.root())+"/")
			t.files[filepath.ToSlash(file.path)] = file
		}
	}
	return packages, err
}

func (t *tree) fileOf(p *listedPackage, name string) *sourceFile {
	return t.files[filepath.ToSlash(filepath.Join(p.Dir, name))]
}

// reported returns the file that the go command means by a path in its output, or nil.
func (t *tree) reported(name string) *sourceFile {
	if !filepath.IsAbs(name) {
		// Under GOFLAGS=-trimpath, the listing has import paths.
		if p := t.packages[path.Dir(name)]; p != nil {
			return t.fileOf(p, path.Base(name))
		}
		name = filepath.Join(t.dir, name)
	}
	return t.files[filepath.ToSlash(name)]
}
