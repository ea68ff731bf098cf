package escapes

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// noPacking rewrites the runtime's tests for whether to pack an object into a shared block.
var noPacking = strings.NewReplacer(
	"if size < maxTinySize && ", "if false && ",
	"if size < maxTinySize {", "if false {",
	"size <= maxTinySize && c.tiny != 0 {", "size <= maxTinySize && false {",
)

// unpackTiny makes later builds give every object a block of its own, and reports whether it could.
//
// The runtime packs objects under 16 bytes that hold no pointer, and a profile sees
// only the one that opens a block. Of two lines that take turns, one is never seen.
// No setting turns that off, so an overlay does, in the scratch folder.
func (t *tree) unpackTiny(ctx context.Context, scratch string) (bool, error) {
	env, err := decodeAll[struct{ GOROOT, GOMODCACHE, GOFLAGS string }](t.command(ctx, "env", "-json", "GOROOT", "GOMODCACHE", "GOFLAGS"))
	if err != nil || len(env) == 0 {
		return false, err
	}
	// The go command takes one overlay, and none for a toolchain that it has downloaded.
	root := env[0].GOROOT
	if strings.Contains(env[0].GOFLAGS, "-overlay") || strings.HasPrefix(root, env[0].GOMODCACHE+string(filepath.Separator)) {
		return false, nil
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for _, name := range []string{"malloc.go", "malloc_generated.go"} {
		original, changed := filepath.Join(root, "src", "runtime", name), filepath.Join(scratch, name)
		text, _ := os.ReadFile(original) // not every version has both
		if unpacked := noPacking.Replace(string(text)); unpacked != string(text) {
			if err := os.WriteFile(changed, []byte(unpacked), 0o600); err != nil {
				return false, err
			}
			overlay.Replace[original] = changed
		}
	}
	if len(overlay.Replace) == 0 {
		return false, nil
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return false, err
	}
	name := filepath.Join(scratch, "overlay.json")
	t.flags = append(t.flags, "-overlay="+name)
	return true, os.WriteFile(name, text, 0o600)
}
