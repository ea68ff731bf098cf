package delivery

import (
	"net/url"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Quote returns the body that GET /v1/delivery/quotes answers for these
// parameters, with no server. A bad one gives an *access.Problem.
func Quote(book *tariff.Book, defaultSize Size, parameters map[string]string) ([]byte, error) {
	e := newEdition(book, defaultSize)
	query := url.Values{}
	for name, text := range parameters {
		query.Set(name, text)
	}
	sc, err := newScratch(e, query, shipmentNeeds|bbox)
	if err != nil {
		return nil, err
	}
	book.Quote(&sc.shipment, &sc.view, sc.limit, &sc.result)
	return e.writer.AppendQuotes(nil, &sc.result, sc.options), nil
}
