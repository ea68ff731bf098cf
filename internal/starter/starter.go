// Package starter writes a folder in which "evenkeel serve" works at once.
package starter

import (
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

// What [Write] makes.
const (
	ConfigFile = "evenkeel.yaml"
	BookFolder = "tariffs"
	KeyFile    = "phones.key"
)

// Example is a request that the book answers.
const Example = "/v1/delivery/quotes?from_lat=59.437&from_lon=24.745&bbox=26.6,58.3,26.8,58.4&weight_kg=1.5"

var (
	//go:embed tariffs
	book embed.FS
	//go:embed evenkeel.yaml.tmpl
	settings string
)

// Write makes dir if need be. It replaces no file, and if it fails, it leaves none of its own.
func Write(dir string) (err error) {
	config, folder, key := filepath.Join(dir, ConfigFile), filepath.Join(dir, BookFolder), filepath.Join(dir, KeyFile)
	if err := refuseTaken(config, folder, key); err != nil {
		return err
	}
	if err := durable.MkdirAllWith(durable.OS, dir, 0o755); err != nil {
		return err
	}
	// Of two that run at once, only one makes the key, and the other removes nothing.
	if _, err := keyring.Generate(key); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(folder), os.Remove(key))
		}
	}()
	if err := os.CopyFS(dir, book); err != nil {
		return err
	}
	return durable.WriteFile(durable.OS, config, 0o600, func(w io.Writer) error {
		return template.Must(template.New("").Funcs(template.FuncMap{"secret": rand.Text}).Parse(settings)).Execute(w, nil)
	})
}

func refuseTaken(paths ...string) error {
	var taken []string
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			taken = append(taken, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(taken) > 0 {
		return fmt.Errorf("nothing was written, since that would replace %s; name another folder", strings.Join(taken, ", "))
	}
	return nil
}
