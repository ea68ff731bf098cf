package escapes

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
)

// A sourceFile is a file of the tree. It is read when first asked about.
type sourceFile struct {
	pkg  *listedPackage
	path string
	name string // from the module's root, with forward slashes

	lines  []string
	set    *token.FileSet
	syntax *ast.File
	broken bool // so that syntax is partial
}

// A place is a line of the tree.
type place struct {
	file *sourceFile
	line int
}

func (f *sourceFile) isTest() bool { return strings.HasSuffix(f.name, "_test.go") }

// read leaves it to the compiler to report faults.
func (f *sourceFile) read() {
	if f.set != nil {
		return
	}
	text, _ := os.ReadFile(f.path)
	f.lines, f.set = strings.Split(string(text), "\n"), token.NewFileSet()
	syntax, err := parser.ParseFile(f.set, f.path, string(text), parser.SkipObjectResolution)
	f.syntax, f.broken = syntax, err != nil
}

func (p place) text() string {
	p.file.read()
	if p.line < 1 || p.line > len(p.file.lines) {
		return ""
	}
	return strings.TrimSpace(p.file.lines[p.line-1])
}

// around visits the syntax that spans the line, outermost first.
func (p place) around(visit func(ast.Node)) {
	p.file.read()
	lineOf := func(pos token.Pos) int { return p.file.set.PositionFor(pos, false).Line }
	ast.Inspect(p.file.syntax, func(node ast.Node) bool {
		spans := node != nil && lineOf(node.Pos()) <= p.line && p.line <= lineOf(node.End())
		if spans {
			visit(node)
		}
		return spans
	})
}

// function returns the name of the declaration around the line. The names in a
// profile would not do for a baseline: those of closures change with inlining.
func (p place) function() string {
	name := "init"
	p.around(func(node ast.Node) {
		if decl, ok := node.(*ast.FuncDecl); ok {
			name = decl.Name.Name
			if decl.Recv.NumFields() > 0 {
				name = strings.TrimPrefix(withoutTypes(types.ExprString(decl.Recv.List[0].Type)), "*") + "." + name
			}
		}
	})
	return name
}

// isResult reports whether a variable is a result of a function around the line.
// The compiler names those that have no name ~r0, ~r1 and so on.
func (p place) isResult(variable string) bool {
	variable = variable[strings.LastIndexByte(variable, '.')+1:]
	found := strings.HasPrefix(variable, "~r")
	p.around(func(node ast.Node) {
		var signature *ast.FuncType
		switch function := node.(type) {
		case *ast.FuncDecl:
			signature = function.Type
		case *ast.FuncLit:
			signature = function.Type
		}
		if signature == nil || signature.Results == nil {
			return
		}
		for _, field := range signature.Results.List {
			for _, name := range field.Names {
				found = found || name.Name == variable
			}
		}
	})
	return found
}

func (p place) inLoop() (found bool) {
	p.around(func(node ast.Node) {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			found = true
		}
	})
	return found
}
