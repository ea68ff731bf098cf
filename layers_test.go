// Package evenkeel holds the test of the module's layering, and no code.
package evenkeel

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/evenkeel-go/evenkeel/"

var (
	services = []string{"internal/delivery", "internal/phones", "internal/collector", "internal/gateway"}
	kit      = []string{"cache", "gctune", "shed", "record", "flight"}

	// layers has a place for every folder, built or not, which its sub-packages
	// share. Imports point down, so the folders of one row never import each other.
	layers = [][]string{
		{"e2e"},
		{"cmd/evenkeel"},
		{"internal/cli"},
		{"internal/demo", "internal/starter"},
		{"internal/app"},
		{"internal/console"},
		services,
		{"internal/pool"},
		{"internal/doctor"},
		{"internal/load"},
		{"internal/httpd"},
		{"internal/admin"},
		{"internal/access"},
		{"internal/config"},
		{"internal/table"},
		{"internal/report"},
		{"internal/capture"},
		{"internal/journal"},
		{"internal/durable"},
		{"internal/postgres"},
		{"internal/metric"},
		{"internal/prefetch"},
		kit,
		{testenv},
	}

	// models know nothing of HTTP, SQL or files.
	models      = []string{"internal/delivery/tariff", "internal/phones/lookup", "internal/phones/number", "internal/phones/quota", "internal/collector/event", "internal/collector/rawjson"}
	notInModels = []string{"net/http", "os", "database/sql", fasthttp, module + "internal/table", module + "internal/httpd"}
)

const (
	testenv  = "internal/testenv"
	fasthttp = "github.com/valyala/fasthttp"
)

func TestLayers(t *testing.T) {
	root, files := os.DirFS("."), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && isOutsideModule(root, name):
			return fs.SkipDir
		case path.Ext(name) == ".go" && name != "layers_test.go":
			files++
			for _, breach := range breaches(name, importsOf(t, name)) {
				t.Errorf("%s: %s", name, breach)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestLayersCatchBreaches(t *testing.T) {
	for _, tt := range []struct{ file, imports, want string }{
		{"internal/app/a.go", module + "internal/delivery/tariff", ""},
		{"internal/delivery/handler_quotes.go", fasthttp, ""},
		{"cache/a.go", "golang.org/x/sys/unix", ""},
		{"cache/a_test.go", "pgregory.net/rapid", ""},
		{"internal/config/a.go", module + "internal/access", "not below"},
		{"internal/phones/store/a_test.go", module + "internal/delivery", "not below"},
		{"internal/load/a.go", module + "internal/gateway", "not below"},
		{"shed/a.go", module + "cache", "not below"},
		{"cache/a.go", "github.com/cespare/xxhash/v2", "stands alone"},
		{"internal/delivery/service.go", fasthttp, "handler"},
		{"internal/app/handler.go", fasthttp + "/fasthttputil", "handler"},
		{"internal/delivery/tariff/a.go", "os", "model"},
		{"internal/app/a.go", module + testenv, "only tests"},
		{"internal/delivery/util/a.go", "fmt", "name a package for its job"},
		{"internal/cachex/a.go", "fmt", "no place"},
	} {
		got := strings.Join(breaches(tt.file, []string{tt.imports}), "; ")
		if !strings.Contains(got, tt.want) || tt.want == "" && got != "" {
			t.Errorf("%s imports %s: got %q, want %q", tt.file, tt.imports, got, tt.want)
		}
	}
}

func breaches(file string, imports []string) (found []string) {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains([]string{"util", "utils", "common", "pkg"}, folder) {
			return []string{"name a package for its job, not " + folder}
		}
	}
	if _, row := placeOf(file); row < 0 {
		return []string{"its package has no place in layers"}
	}
	for _, imported := range imports {
		if why := forbids(file, imported); why != "" {
			found = append(found, fmt.Sprintf("imports %s, but %s", imported, why))
		}
	}
	return found
}

// forbids says why file may not import a package. Tests keep to the order of
// the layers, but may use any library.
func forbids(file, imported string) string {
	home, row := placeOf(file)
	local, isLocal := strings.CutPrefix(imported, module)
	target, targetRow := placeOf(local)
	isHandler := slices.Contains(services, home) && strings.HasPrefix(path.Base(file), "handler")

	switch {
	case isLocal && target == home:
		return ""
	case isLocal && targetRow <= row:
		return "that is not below " + home
	case strings.HasSuffix(file, "_test.go"):
		return ""
	case isLocal && target == testenv:
		return "only tests may"
	case slices.Contains(kit, home) && !isStandard(imported) && !within(imported, "golang.org/x"):
		return "a kit package stands alone, on the standard library and golang.org/x"
	case slices.Contains(models, path.Dir(file)) && within(imported, notInModels...):
		return "a model knows nothing of HTTP, SQL or files"
	case within(imported, fasthttp) && home != "internal/httpd" && !isHandler:
		return "only httpd and a service's handler*.go may"
	}
	return ""
}

func placeOf(name string) (folder string, row int) {
	for row, folders := range layers {
		for _, folder := range folders {
			if within(name, folder) {
				return folder, row
			}
		}
	}
	return "", -1
}

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

func isStandard(imported string) bool {
	first, _, _ := strings.Cut(imported, "/")
	return !strings.Contains(first, ".")
}

func isOutsideModule(root fs.FS, dir string) bool {
	_, err := fs.Stat(root, dir+"/go.mod")
	return err == nil || path.Base(dir) == "testdata" || strings.HasPrefix(path.Base(dir), ".")
}

// importsOf ignores build constraints, so that every platform's files are held to the rules.
func importsOf(t *testing.T, name string) (imports []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		imports = append(imports, imported)
	}
	return imports
}
