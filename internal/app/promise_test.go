package app

import (
	"encoding"
	"reflect"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestPromisedSettings(t *testing.T) {
	testenv.Promise(t, "../../api/settings.txt", keysOf("", reflect.TypeFor[settings]()))
}

// keysOf lists each key under a section, and what may be written for it.
func keysOf(prefix string, section reflect.Type) (facts []string) {
	for _, field := range reflect.VisibleFields(section) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
			facts = append(facts, formsOf(prefix+key, field.Type)...)
		}
	}
	return facts
}

func formsOf(key string, t reflect.Type) (facts []string) {
	if t.Kind() == reflect.Struct {
		facts = keysOf(key+".", t) // a type that is written as a word may have keys too
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return formsOf(key, t.Elem())
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()), kind == reflect.String:
		return append(facts, key+": text")
	case kind == reflect.Struct:
		return append(facts, key+": section")
	case kind == reflect.Slice:
		return formsOf(key+"[]", t.Elem())
	case kind == reflect.Map:
		return formsOf(key+".*", t.Elem())
	case kind == reflect.Bool:
		return []string{key + ": true or false"}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return []string{key + ": whole number", key + ": fraction"}
	}
	return []string{key + ": whole number"}
}
