package routing

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheIndexMissesNoRuleThatAScanFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(parts ...string) string {
		path := "/"
		for range r.IntN(5) {
			path += parts[r.IntN(len(parts))]
		}
		return path
	}
	var x index
	prefixes := make([]string, 60)
	for i := range prefixes {
		prefixes[i] = draw("a", "b", "a/", "b/")
		x.add(prefixes[i], i)
	}
	for range 2000 {
		path := draw("a", "b", "/", ";", "a/")
		found := slices.Collect(x.along(path))
		for i, prefix := range prefixes {
			if want := covers(prefix, path) || path == strings.TrimSuffix(prefix, "/"); want && !slices.Contains(found, i) {
				t.Fatalf("%s is not found along %s", prefix, path)
			}
		}
		for _, i := range found {
			if !strings.HasPrefix(path+"/", strings.TrimSuffix(prefixes[i], "/")) {
				t.Fatalf("%s is found along %s", prefixes[i], path)
			}
		}
	}
}
