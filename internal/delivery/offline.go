package delivery

import (
	"maps"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Quote returns the body that GET /v1/delivery/quotes answers for these
// parameters, with no server. A bad one gives an *access.Problem.
func Quote(book *tariff.Book, defaultSize Size, parameters map[string]string) ([]byte, error) {
	e := newEdition(book, defaultSize)
	var sc scratch
	sc.reset(e, time.Now())
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if text := parameters[name]; text != "" {
			if _, err := sc.set([]byte(name), []byte(text)); err != nil {
				return nil, err
			}
		}
	}
	if err := sc.require(shipmentNeeds | bbox); err != nil {
		return nil, err
	}
	book.Quote(&sc.shipment, &sc.view, sc.limit, &sc.result)
	return e.writer.AppendQuotes(nil, &sc.result, sc.options), nil
}
