// Package sample makes up tariff books, and requests to put to them.
package sample

import (
	"bufio"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A Spec describes a book. Equal specs give equal files.
type Spec struct {
	Seed                 uint64
	Towns, Areas, Points int
	Land                 tariff.Box
	// Matrix writes routes with a column for each area, not a row for each pair.
	Matrix bool
	// Closed is the share of routes that are.
	Closed float64
}

// The two scales. Large has 160 million pairs of an area and a point.
var (
	Small = Spec{Seed: 1, Towns: 30, Areas: 60, Points: 2000, Land: tariff.Box{West: 24.6, South: 57.6, East: 27.4, North: 59.4}, Closed: 0.01}
	Large = Spec{Seed: 1, Towns: 2500, Areas: 4000, Points: 40_000, Land: tariff.Box{West: 12, South: 45, East: 42, North: 58}, Closed: 0.01, Matrix: true}
)

// TapeFile is the name of the file that [Country.WriteTape] writes.
const TapeFile = "tape.txt"

// Files lists all that this package writes into a folder.
var Files = []string{"points.csv", "tariffs.csv", "routes.csv", "rates.csv", "fees.csv", TapeFile}

// WriteBook writes the five tables into dir, which it creates.
func (c *Country) WriteBook(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for i, write := range []func(*bufio.Writer){c.writePoints, writeTariffs, c.writeRoutes, writeRates, writeFees} {
		if err := writeFile(filepath.Join(dir, Files[i]), write); err != nil {
			return err
		}
	}
	return nil
}

// writeFile lets write ignore errors, since a bufio.Writer keeps its first.
func writeFile(path string, write func(*bufio.Writer)) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 1<<20)
	write(w)
	return errors.Join(w.Flush(), f.Close())
}

// random gives each file its own stream, so that none depends on another.
func (s *Spec) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(s.Seed, stream)) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }
