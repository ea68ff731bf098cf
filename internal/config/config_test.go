package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(filepath.Dir(dir))
	t.Setenv("COUNT", "7")
	t.Setenv("EMPTY", "")
	t.Setenv("TRICKY", "x\nsize: 9 # ${COUNT}")
	t.Setenv("ELSEWHERE", os.TempDir())
	file := filepath.Join(filepath.Base(dir), "a.yaml")
	testenv.WriteFile(t, file, `
name: ${TRICKY}
count: ${COUNT}
folder: ./book${COUNT}
tags: ["$${COUNT}", pa$$word, $COUNT, "a${EMPTY}b"]
columns: {"${COUNT}": "${COUNT}"}
kids: [{folder: "${ELSEWHERE}"}, {folder: ""}]
`)
	var got sample
	if err := Load(file, &got); err != nil {
		t.Fatal(err)
	}
	want := sample{
		Name:    "x\nsize: 9 # ${COUNT}",
		Count:   7,
		Folder:  Path(filepath.Join(dir, "book7")),
		Tags:    []string{"${COUNT}", "pa$$word", "$COUNT", "ab"},
		Columns: map[string]string{"${COUNT}": "7"},
		Kids:    []sample{{Folder: Path(os.TempDir())}, {}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLoadFaults(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.WriteFile(t, "a.yaml", "name: ${UNSET_A}${UNSET_B}\nfolder: ${HOME:-/}")
	err := Load("a.yaml", new(sample))
	want := `a.yaml line 1: name: the environment variable UNSET_A is not set
a.yaml line 1: name: the environment variable UNSET_B is not set
a.yaml line 2: folder: "${" must start a ${NAME} of letters, digits and "_"; write "$${" for the text itself`
	if faults, _ := errors.AsType[Faults](err); len(faults) != 3 || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
	if err := Load("b.yaml", new(sample)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("a${B}c")
	f.Add("$$${{${")
	f.Fuzz(func(t *testing.T, text string) {
		lookup := func(string) (string, bool) { return text, true }
		for _, input := range []string{strings.ReplaceAll(text, "${", "$${"), "${TEXT}"} {
			if got, err := expand(input, lookup); got != text || err != nil {
				t.Errorf("expand(%q) = %q, %v; want %q", input, got, err, text)
			}
		}
	})
}

func TestNearest(t *testing.T) {
	known := []string{"id", "lat", "listen", "data_dir", "tokens", "timezone"}
	for word, want := range map[string]string{
		"lisen": "listen", "LISTEN": "listen", "dataDir": "data_dir", "token": "tokens", "time_zone": "timezone",
		"lta": "", "ID": "id", "x": "", "": "", "port": "", "gateway": "",
	} {
		if got, ok := Nearest(word, known); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %t; want %q", word, got, ok, want)
		}
	}
}
