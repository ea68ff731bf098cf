package app

import "github.com/evenkeel-go/evenkeel/internal/delivery"

func newDelivery(h host) *delivery.Service { return delivery.New(h.log) }
