package config

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A Path names a file or folder. [Load] makes it absolute, against the folder
// of the file that names it.
type Path string

func (p Path) against(dir string) Path {
	if p == "" || filepath.IsAbs(string(p)) {
		return p
	}
	return Path(filepath.Join(dir, string(p)))
}

// AnyFile is the [fs.FS] that opens paths as they are typed, so that errors name them so.
// Unlike [os.DirFS] it allows "..", which a schema's includes often have.
type AnyFile struct{}

// Open implements [fs.FS].
func (AnyFile) Open(name string) (fs.File, error) { return os.Open(filepath.FromSlash(name)) }
