package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// NeedRestart names the settings that differ, of those that a running service cannot
// change. Both maps spell them by name.
func NeedRestart(was, is map[string]string) error {
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(was)), func(name string) bool { return is[name] == was[name] })
	if len(changed) > 0 {
		return fmt.Errorf("a change to %s needs a restart", strings.Join(changed, ", "))
	}
	return nil
}
