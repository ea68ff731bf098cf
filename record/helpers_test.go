package record_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/evenkeel-go/evenkeel/record"
)

var (
	all     = must(record.ParseSchema(os.DirFS("testdata"), "all.fbs"))
	allJSON = strings.TrimSpace(string(must(os.ReadFile("testdata/all.json"))))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// files takes names and contents in turn.
func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return fsys
}

func parse(text string) (*record.Schema, error) {
	return record.ParseSchema(files("a.fbs", text), "a.fbs")
}

// tableT returns the table T of a schema.
func tableT(text string) *record.Table { return must(must(parse(text)).Table("T")) }

func field[T record.Value](t *record.Table, path string) record.Handle[T] {
	return must(record.Field[T](t, path))
}

func vector[T record.Value](t *record.Table, path string) record.VectorHandle[T] {
	return must(record.Vector[T](t, path))
}

func encode(t *record.Table, text string) []byte { return must(t.AppendFromJSON(nil, []byte(text))) }

func open(t *record.Table, text string) record.Record { return must(t.Open(encode(t, text))) }

func jsonOf(r record.Record) string { return string(r.AppendJSON(nil)) }

func finish(t *record.Table, b *record.Builder, options ...record.Option) string {
	return jsonOf(must(t.Open(must(b.Finish(nil, options...)))))
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

// sameJSON compares numbers by their exact values.
func sameJSON(t *testing.T, what string, got, want []byte) {
	t.Helper()
	exactly := cmp.Comparer(func(a, b json.Number) bool {
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		return x.Cmp(y) == 0
	})
	if diff := cmp.Diff(decodeJSON(want), decodeJSON(got), exactly); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func decodeJSON(text []byte) (v any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return v
}
