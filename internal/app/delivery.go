package app

import (
	"fmt"
	"log/slog"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
)

func newDelivery(h host) *delivery.Service {
	s := delivery.New(h.dir, h.db, h.log)
	s.SpareMemory = h.spareMemory
	return s
}

// DeliveryPublisher reads from a config file where tariff books are published. The
// file's own store may still be embedded, so that a book can be there before the
// replicas switch. The caller closes the publisher's DB.
func DeliveryPublisher(configFile string) (p delivery.Publisher, _ error) {
	s, err := loadSettings(configFile, nil)
	if err != nil {
		return p, err
	}
	if s.Postgres == nil {
		return p, fmt.Errorf("%s names no database; add `postgres: {url: \"${DATABASE_URL}\"}`, and `store: postgres` to its delivery section", configFile)
	}
	if s.Delivery != nil {
		p.Config = *s.Delivery
	}
	p.DB, err = s.openPool(slog.New(slog.DiscardHandler))
	return p, err
}
