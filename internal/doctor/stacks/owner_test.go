package stacks

import (
	"slices"
	"strings"
	"testing"
)

// parse reads "function file" pairs, innermost first.
func parse(text string) (s Stack) {
	for pair := range slices.Chunk(strings.Fields(text), 2) {
		s = append(s, Frame{pair[0], pair[1], 1})
	}
	return s
}

func TestTheUsersInnermostFrame(t *testing.T) {
	for name, c := range map[string]struct{ module, main, stack, want string }{
		"as built": {
			main: "main.main /src/shop/main.go runtime.main /usr/local/go/src/runtime/proc.go",
			stack: `sort.Sort /usr/local/go/src/sort/sort.go x.org/y.F /home/u/go/pkg/mod/x.org/y@v1.2.3/y.go
				shop/api.Unmarshal /src/shop/api/api.pb.go shop/cart.Add /src/shop/cart/cart.go main.serve /src/shop/main.go`,
			want: "shop/cart.Add",
		},
		"trimmed": {
			main:  "main.main shop/main.go runtime.main runtime/proc.go",
			stack: "sort.Sort sort/sort.go x.org/y.F x.org/y@v1.2.3/y.go shop/cart.Add shop/cart/cart.go",
			want:  "shop/cart.Add",
		},
		"vendored": {
			main:  "main.main /src/shop/main.go runtime.main /go/src/runtime/proc.go",
			stack: "x.org/y.F /src/shop/vendor/x.org/y/y.go shop/cart.Add /src/shop/cart/cart.go",
			want:  "shop/cart.Add",
		},
		"installed at a version": {
			main:  "main.main github.com/a/shop@v1.0.0/main.go runtime.main runtime/proc.go",
			stack: "x.org/y.F x.org/y@v1.2.3/y.go github.com/a/shop/cart.Add github.com/a/shop@v1.0.0/cart/cart.go",
			want:  "github.com/a/shop/cart.Add",
		},
		"in GOPATH": {
			main:  "main.main github.com/a/shop/cmd/shop/main.go runtime.main runtime/proc.go",
			stack: "github.com/b/y.F github.com/b/y/y.go github.com/a/shop/cart.Add github.com/a/shop/cart/cart.go",
			want:  "github.com/a/shop/cart.Add",
		},
		"a main that only calls the program": {
			main:  "github.com/a/shop/cmd.Main github.com/a/shop@v2.0.0/cmd/main.go main.main build/main.go runtime.main runtime/proc.go",
			stack: "x.org/y.F x.org/y@v1.2.3/y.go github.com/a/shop/cart.Add github.com/a/shop@v2.0.0/cart/cart.go",
			want:  "github.com/a/shop/cart.Add",
		},
		"a replaced library": {
			module: "shop", main: "main.main /src/shop/main.go runtime.main /go/src/runtime/proc.go",
			stack: "x.org/y.F /src/y/y.go shop/cart.Add /src/shop/cart/cart.go",
			want:  "shop/cart.Add",
		},
		"middleware around a library's handler": {
			main:  "main.main shop/main.go runtime.main runtime/proc.go",
			stack: "net/http.serveFile net/http/fs.go net/http.(*fileHandler).ServeHTTP net/http/fs.go main.logged.func1 shop/main.go",
		},
	} {
		stack := parse(c.stack)
		owner := NewOwner(slices.Values([]Stack{parse(c.main), stack}), c.module)
		if got := owner.Own(stack).Function; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	for function, want := range map[string][2]string{
		"gopkg.in/yaml%2ev3.(*parser).node":         {"gopkg.in/yaml.v3", "yaml%2ev3.(*parser).node"},
		"a.org/b.(*Cache[go.shape.*c.org/d.T]).Get": {"a.org/b", "b.(*Cache[...]).Get"},
		"slices.Index[go.shape.[]int,go.shape.int]": {"slices", "slices.Index[...]"},
	} {
		if f := (Frame{Function: function}); f.Package() != want[0] || f.Name() != want[1] {
			t.Errorf("%s: got %q and %q", function, f.Package(), f.Name())
		}
	}
}
