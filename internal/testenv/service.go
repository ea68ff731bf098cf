package testenv

import (
	"fmt"
	"path/filepath"
	"testing"
)

// AnyService returns a section of YAML that turns a service on, for tests that
// need a valid config and do not care what it serves. Its paths are absolute,
// and it ends with a newline.
func AnyService(tb testing.TB) string {
	tb.Helper()
	return fmt.Sprintf("delivery: {tariffs: %q}\n", Folder(tb, map[string]string{
		"points.csv":  "provider,id,lat,lon,area\nkite,1,59.43,24.75,\n",
		"tariffs.csv": "provider,tariff,currency\nkite,standard,EUR\n",
		"routes.csv":  "provider,tariff,from_area,to_area,zone,min_days,max_days\nkite,standard,*,*,A,1,2\n",
		"rates.csv":   "provider,tariff,zone,up_to_kg,price\nkite,standard,A,20,3.49\n",
	}))
}

// Folder returns a new folder that holds the files, by name.
func Folder(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, text := range files {
		WriteFile(tb, filepath.Join(dir, name), text)
	}
	return dir
}
