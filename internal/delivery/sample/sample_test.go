package sample

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

func write(t *testing.T, spec Spec) (dir string, book *tariff.Book) {
	dir = t.TempDir()
	if err := New(spec).WriteBook(dir); err != nil {
		t.Fatal(err)
	}
	book, report, err := bookfile.Load(t.Context(), dir, bookfile.Options{Timezone: time.UTC})
	if err != nil || report.WarningCount > 0 {
		t.Fatal(err, report)
	}
	return dir, book
}

func TestTheSeedAloneDecidesTheBook(t *testing.T) {
	matrix, reseeded := Small, Small
	matrix.Matrix, reseeded.Seed = true, 2
	dir, book := write(t, Small)
	matrixDir, asMatrix := write(t, matrix)
	_, other := write(t, reseeded)
	if asMatrix.ID() != book.ID() || other.ID() == book.ID() {
		t.Errorf("book %s is %s as a matrix, and %s with another seed", book.ID(), asMatrix.ID(), other.ID())
	}
	first, _ := os.ReadFile(filepath.Join(dir, "points.csv"))
	second, _ := os.ReadFile(filepath.Join(matrixDir, "points.csv"))
	if len(first) == 0 || !bytes.Equal(first, second) {
		t.Error("points.csv differs from one run to the next")
	}
}

func TestTheLargeCountryHasItsSize(t *testing.T) {
	c := New(Large)
	names := map[string]bool{}
	for _, p := range c.points {
		names[c.areas[p.area].name] = true
	}
	if len(c.points) != 40_000 || len(c.areas) != 4000 || len(names) != 4000 || len(plans) != 4 {
		t.Errorf("%d points in %d of %d areas, and %d tariffs", len(c.points), len(names), len(c.areas), len(plans))
	}
}
