package config

import "path/filepath"

// A Path names a file or folder. [Load] makes it absolute, against the folder
// of the file that names it.
type Path string

func (p Path) against(dir string) Path {
	if p == "" || filepath.IsAbs(string(p)) {
		return p
	}
	return Path(filepath.Join(dir, string(p)))
}
