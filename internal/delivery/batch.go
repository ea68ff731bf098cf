package delivery

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"github.com/valyala/fastjson"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery/reply"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Limits of a batch.
const (
	maxItems      = 200
	maxBatchBytes = 256 << 10
	maxItemID     = 64
)

// A batch is the body of a request for many shipments at once. Its fields are
// the parameters of a quote; those of a shipment stand in each item, or at the
// top for all.
type batch struct {
	shipments []tariff.Shipment
	items     []reply.Item

	parser fastjson.Parser
	text   []byte // the values that were not strings, as text; only grows in a request
}

// parse fills the batch, and r with what its items share.
func (b *batch) parse(body []byte, r *request) error {
	b.shipments, b.items, b.text = b.shipments[:0], b.items[:0], b.text[:0]
	root, err := b.parser.ParseBytes(body)
	if err != nil || root.Type() != fastjson.TypeObject {
		return &access.Problem{Status: http.StatusBadRequest, Detail: `the body is not a JSON object; send one like {"items":[…]}`}
	}
	if err := b.setAll(r, root, "items", ofShipment|ofView); err != nil {
		return err
	}
	items := root.Get("items")
	if items == nil || items.Type() != fastjson.TypeArray || len(items.GetArray()) > maxItems {
		return access.BadField("items", "must be a list of at most %d shipments", maxItems)
	}
	for i, item := range items.GetArray() {
		if item.Type() != fastjson.TypeObject {
			return access.BadField(fmt.Sprintf("items[%d]", i), "must be an object")
		}
		if err := b.add(*r, item); err != nil {
			problem, _ := errors.AsType[*access.Problem](err)
			where := fmt.Sprintf("items[%d].", i)
			problem.Field, problem.Detail = where+problem.Field, where+problem.Detail
			return problem
		}
	}
	return nil
}

// add reads an item over a copy of what all share.
func (b *batch) add(r request, item *fastjson.Value) error {
	shared := r.given
	r.given = 0
	if err := b.setAll(&r, item, "id", ofShipment); err != nil {
		return err
	}
	r.given |= shared
	if err := r.require(shipmentNeeds); err != nil {
		return err
	}
	id, ok := b.id(item.Get("id"))
	if !ok {
		return access.BadField("id", "must be a string of 1 to %d bytes, or a whole number", maxItemID)
	}
	b.shipments = append(b.shipments, r.shipment)
	b.items = append(b.items, reply.Item{ID: id, DefaultSize: r.options.DefaultSize})
	return nil
}

func (b *batch) id(v *fastjson.Value) ([]byte, bool) {
	if v == nil {
		return nil, false
	}
	id := b.textOf(v, ',')
	whole := v.Type() == fastjson.TypeNumber && len(bytes.Trim(id, "0123456789")) == 0
	return id, (whole || v.Type() == fastjson.TypeString) && len(id) > 0 && len(id) <= maxItemID
}

// setAll gives r the fields of an object, but for the one that the caller reads.
func (b *batch) setAll(r *request, object *fastjson.Value, own string, allowed params) (err error) {
	object.GetObject().Visit(func(name []byte, v *fastjson.Value) {
		if err != nil || string(name) == own {
			return
		}
		separator := byte(',')
		if bytes.HasPrefix(name, []byte("size_")) {
			separator = 'x'
		}
		text := b.textOf(v, separator)
		if len(text) == 0 {
			return
		}
		var p params
		if p, err = r.set(name, text); err == nil && p&allowed == 0 {
			err = access.BadField(string(name[:min(len(name), 80)]), "is not a field here; see /openapi.json")
		}
	})
	return err
}

// textOf spells a value as it would stand in a query string.
func (b *batch) textOf(v *fastjson.Value, separator byte) []byte {
	start := len(b.text)
	switch v.Type() {
	case fastjson.TypeString:
		return v.GetStringBytes()
	case fastjson.TypeNull:
	case fastjson.TypeArray:
		for i, element := range v.GetArray() {
			if i > 0 {
				b.text = append(b.text, separator)
			}
			if element.Type() == fastjson.TypeString {
				b.text = append(b.text, element.GetStringBytes()...)
			} else {
				b.text = element.MarshalTo(b.text)
			}
		}
	default:
		b.text = v.MarshalTo(b.text)
	}
	return b.text[start:len(b.text):len(b.text)]
}
