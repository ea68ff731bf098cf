package graphql

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 16 << 20

// fileFaults each name a file and a line.
type fileFaults []string

func (f fileFaults) Error() string    { return strings.Join(f, "\n") }
func (f fileFaults) Faults() []string { return f }

func (f fileFaults) orNil() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// readSources reads a file, or those in and below a folder that have one of the endings.
func readSources(path string, endings ...string) (sources []*ast.Source, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	read := func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		text, err := ReadText(file)
		if sources = append(sources, &ast.Source{Name: path, Input: text}); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	if !info.IsDir() {
		err = read(path)
		return sources, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err == nil && hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden || entry.IsDir() || !slices.Contains(endings, strings.ToLower(filepath.Ext(name))):
			return err
		}
		return read(filepath.Join(path, name))
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("%s has no file that ends in %s", path, strings.Join(endings, " or "))
	}
	return sources, err
}

// ReadText reads a schema or a query, in UTF-8 or with a byte order mark.
func ReadText(from io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(text) > maxFileBytes {
		err = fmt.Errorf("it is over %d bytes", maxFileBytes)
	}
	return string(text), err
}
