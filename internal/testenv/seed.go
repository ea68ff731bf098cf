package testenv

import (
	"flag"
	"strconv"
)

// SeedProperties is for the TestMain of a package that uses rapid. Each property
// is then tried on the same cases, that many. The flag -rapid.seed=0 makes them
// random, and -rapid.checks tries more.
func SeedProperties(cases int) {
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": cases} {
		if err := flag.Set(name, strconv.Itoa(value)); err != nil {
			panic(err)
		}
	}
}
