// Package config reads YAML strictly, and holds the types that settings share.
//
// Fields are named by `yaml` tags. One that the file does not mention, or
// mentions with no value, keeps what it held, so defaults are set before
// decoding; only a pointer to a section stops being nil by a mere mention. A type
// that implements [encoding.TextUnmarshaler] takes any scalar, and so does a
// string, as it was typed. A value with a method
//
//	Validate() error
//
// has it called once all within it has decoded without fault. Each error of an
// [errors.Join] becomes a fault of its own.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Decode fills what v points to from a YAML document. Its error is [Faults].
func Decode(data []byte, v any) error {
	if faults := new(decoder).document(data, v); faults != nil {
		return faults
	}
	return nil
}

// Load is [Decode] for a file of settings. It also replaces ${NAME} in values
// with that environment variable, and makes each [Path] absolute.
func Load(path string, v any) error {
	data, err := readFile(path)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("find the folder of %s: %w", path, err)
	}
	d := decoder{dir: dir, lookupEnv: os.LookupEnv}
	if faults := d.document(data, v); faults != nil {
		return &fileError{path: path, faults: faults}
	}
	return nil
}

// readFile reads just enough to tell that a file is too large.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxSize+1))
}
