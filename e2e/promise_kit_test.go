package e2e

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const modulePath = "github.com/evenkeel-go/evenkeel/"

func goList(t *testing.T, env []string, args ...string) []string {
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	return strings.Fields(string(out))
}

// publicPackages are those that another module can import.
func publicPackages(t *testing.T) []string {
	all := goList(t, nil, "-e", "-find", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "../...")
	public := slices.DeleteFunc(all, func(path string) bool { return strings.Contains(path, "/internal/") })
	if len(public) == 0 {
		t.Fatal("there is no public package")
	}
	return public
}

func TestKitPackagesCompileAlone(t *testing.T) {
	for _, path := range publicPackages(t) {
		for _, system := range []string{"linux", "darwin", "windows"} {
			for _, compiled := range goList(t, []string{"GOOS=" + system}, "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", path) {
				if !strings.HasPrefix(compiled+"/", path+"/") && !strings.HasPrefix(compiled, "golang.org/x/") {
					t.Errorf("on %s, to import %s compiles %s", system, path, compiled)
				}
			}
		}
	}
}

func TestPromisedKit(t *testing.T) {
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.Join(goList(t, nil, "-export", "-f", "{{.Export}}", path), " "))
	})
	var facts []string
	for _, path := range publicPackages(t) {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, fact := range declared(object) {
					facts = append(facts, strings.TrimPrefix(path, modulePath)+": "+strings.ReplaceAll(fact, path+".", ""))
				}
			}
		}
	}
	testenv.Promise(t, "../api/kit.txt", facts)
}

func declared(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", object.Name(), object.Type(), object.Val().ExactString())}
	case *types.Func:
		return []string{"func " + object.Name() + signatureOf(object.Signature())}
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			return declaredType(named)
		}
	}
	return []string{object.String()}
}

// declaredType gives an interface one line, since to add to it is a break too.
func declaredType(named *types.Named) (facts []string) {
	name := named.Obj().Name()
	if fields, ok := named.Underlying().(*types.Struct); ok {
		facts = append(facts, fmt.Sprintf("type %s struct", named))
		for field := range fields.Fields() {
			if field.Exported() {
				facts = append(facts, fmt.Sprintf("type %s has %s %s", name, field.Name(), field.Type()))
			}
		}
		if types.Comparable(named) {
			facts = append(facts, "type "+name+" is comparable")
		}
	} else {
		facts = append(facts, fmt.Sprintf("type %s %s", named, named.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if f := method.Obj().(*types.Func); f.Exported() {
			receiver := name
			if types.NewMethodSet(named).Lookup(f.Pkg(), f.Name()) == nil {
				receiver = "*" + name
			}
			facts = append(facts, fmt.Sprintf("func (%s) %s%s", receiver, f.Name(), signatureOf(f.Signature())))
		}
	}
	return facts
}

// signatureOf leaves out the names of parameters, which no caller depends on.
func signatureOf(s *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	var generic []string
	for param := range s.TypeParams().TypeParams() {
		generic = append(generic, fmt.Sprint(param, " ", param.Constraint()))
	}
	text := strings.TrimPrefix(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic()).String(), "func")
	if generic != nil {
		return "[" + strings.Join(generic, ", ") + "]" + text
	}
	return text
}
