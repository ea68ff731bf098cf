package gateway

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// HeaderRules are the setting request_headers or response_headers. They are applied
// in the order of the fields.
type HeaderRules struct {
	Remove []FieldName                 `yaml:"remove"`
	Set    map[FieldName]config.Secret `yaml:"set"`
	Add    map[FieldName]config.Secret `yaml:"add"`
}

// A FieldName is that of a header which a rule may touch.
type FieldName string

// UnmarshalText takes any letter case.
func (n *FieldName) UnmarshalText(text []byte) error {
	name := http.CanonicalHeaderKey(string(text))
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return fmt.Errorf("expected a header's name, such as X-Shop, but found %q", text)
	case message.IsHop(name):
		return fmt.Errorf("%s belongs to one connection, and the gateway writes it itself", name)
	}
	*n = FieldName(name)
	return nil
}

// Validate refuses a value that would not stay one.
func (h HeaderRules) Validate() error {
	for _, f := range append(fieldsOf(h.Set), fieldsOf(h.Add)...) {
		if !httpguts.ValidHeaderFieldValue(f.Value) || f.Name == "Host" && !httpguts.ValidHostHeader(f.Value) {
			return fmt.Errorf("the value of %s has a line break, or another character that it cannot carry", f.Name)
		}
	}
	if _, ok := h.Add["Host"]; ok {
		return errors.New("there is only one Host; use set")
	}
	return nil
}

func fieldsOf(values map[FieldName]config.Secret) (h message.Header) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		h.Add(string(name), values[name].Reveal())
	}
	return h
}

// An edit is rules, ready to apply.
type edit struct {
	remove []string
	add    message.Header
}

func (h HeaderRules) edit() edit {
	e := edit{add: append(fieldsOf(h.Set), fieldsOf(h.Add)...)}
	for _, name := range slices.AppendSeq(slices.Clone(h.Remove), maps.Keys(h.Set)) {
		e.remove = append(e.remove, string(name))
	}
	slices.Sort(e.remove)
	return e
}

func (e edit) clear(h *message.Header) {
	if len(e.remove) > 0 {
		h.DelFunc(func(name string) bool { return slices.Contains(e.remove, name) })
	}
}

func (e edit) apply(h *message.Header) {
	e.clear(h)
	*h = append(*h, e.add...)
}
