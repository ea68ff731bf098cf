package phones

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

// Limits of a reveal. The body has room for IDs that are escaped throughout.
const (
	maxItems       = 500
	maxRevealBytes = 1 << 20
)

// parse fills the scratch with the viewer and the items, which last as long as the
// body does, and until the next parse.
func (sc *scratch) parse(body []byte, anonymous categories) error {
	if sc.scan(body, anonymous) {
		return nil
	}
	return sc.read(body, anonymous)
}

func (sc *scratch) read(body []byte, anonymous categories) error {
	sc.Items = sc.Items[:0]
	root := sc.in.parse(body)
	root.allow("viewer", "items")
	sc.viewer = root.id("viewer")
	for i, value := range root.list("items", maxItems) {
		item := sc.in.object(value)
		item.allow("item", "user", "category", "label")
		sc.Items = append(sc.Items, lookup.Item{
			ID: item.id("item"), User: item.id("user"), Label: item.optionalID("label"),
			MayBeAnonymous: anonymous.has(item.id("category")),
		})
		if sc.in.problem != nil {
			return within(fmt.Sprintf("items[%d]", i), sc.in.problem)
		}
	}
	return sc.in.err()
}
