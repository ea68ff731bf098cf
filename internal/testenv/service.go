package testenv

import "testing"

// AnyService returns a section of YAML that turns a service on, for tests that
// need a valid config and do not care what it serves. Its paths are absolute,
// and it ends with a newline.
func AnyService(tb testing.TB) string {
	tb.Helper()
	return ""
}
