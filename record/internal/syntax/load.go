package syntax

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes    = 4 << 20 // of all files together
	maxIncludes = 10_000
)

// A source tells one file from another as flatc does, so that a file reached
// by two paths is read once.
type source struct{ base, text string }

type loader struct {
	Schema
	fsys       fs.FS
	home       string // the first file's folder
	paths      map[string]bool
	sources    map[source]bool
	attributes map[string]bool // those that the schema has declared
	bytes      int
	includes   int
}

// Load reads the file called name, and all that it includes.
func Load(fsys fs.FS, name string) (*Schema, error) {
	l := &loader{
		fsys: fsys, home: path.Dir(name),
		paths: map[string]bool{}, sources: map[source]bool{}, attributes: map[string]bool{},
	}
	text, err := l.read(name)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, Pos{File: name, Line: 1, Column: 1}.Errorf("the file is empty")
	}
	return &l.Schema, l.parse(name, text)
}

func (l *loader) read(name string) (string, error) {
	file, err := l.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(maxBytes-l.bytes+1)))
	if err != nil {
		return "", err
	}
	if l.bytes += len(text); l.bytes > maxBytes {
		return "", fmt.Errorf("%s: a schema with its includes may be at most %d MiB", name, maxBytes>>20)
	}
	l.paths[name] = true
	return string(text), nil
}

func (l *loader) parse(name, text string) error {
	id := source{path.Base(name), text}
	if l.sources[id] {
		return nil
	}
	l.sources[id] = true
	p := parser{loader: l, lexer: newLexer(name, text)}
	p.file()
	l.Root, l.BeforeRoot, l.Identifier = p.root, p.beforeRoot, p.identifier // the first file ends last
	return p.err
}

// include looks beside the including file, then beside the first, then at the root.
func (l *loader) include(name Value) error {
	if l.includes++; l.includes > maxIncludes {
		return name.Errorf("a schema may have at most %d includes", maxIncludes)
	}
	for _, dir := range []string{path.Dir(name.File), l.home, "."} {
		found := path.Join(dir, strings.ReplaceAll(name.Text, `\`, "/"))
		if l.paths[found] {
			return nil
		}
		text, err := l.read(found)
		if err == nil {
			return l.parse(found, text)
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) {
			return name.Errorf("include %q: %w", name.Text, err)
		}
	}
	return name.Errorf("cannot find the included file %q", name.Text)
}
