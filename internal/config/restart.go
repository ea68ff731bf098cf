package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// NeedRestart names the settings that differ, of those that a running service cannot
// change. Both maps hold them by name. No value is shown, since one may be a secret.
func NeedRestart[V comparable](was, is map[string]V) error {
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(was)), func(name string) bool { return is[name] == was[name] })
	if len(changed) > 0 {
		return fmt.Errorf("a change to %s needs a restart", strings.Join(changed, ", "))
	}
	return nil
}
