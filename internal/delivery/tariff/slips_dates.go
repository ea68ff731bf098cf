package tariff

import "slices"

// warnOfDates looks for times at which prices silently vanish.
func (b *Builder) warnOfDates(now Instant) {
	for _, plan := range b.book.plans {
		warnOfGaps(b, plan.versions, now)
		for _, z := range plan.zones {
			warnOfGaps(b, z.rates, now)
			expired := !slices.ContainsFunc(z.rates, func(r *Rate) bool { return r.Period.Until >= now })
			if len(z.rates) > 0 && expired && plan.version(now) != nil && plan.routesTo(z, now) {
				b.Warnf(z.rates[0].Place, "every rate of zone %q of tariff %q has expired, so its routes are not served; add the new ones", z.text, plan.text)
			}
		}
	}
	if len(b.tariffs) > 0 && !slices.ContainsFunc(b.book.plans, func(p *plan) bool { return p.version(now) != nil }) {
		b.Warnf(b.tariffs[0].Place, "no tariff is active now, so nothing is quoted; check the dates")
	}
}

func (p *plan) routesTo(z *zone, at Instant) bool {
	return slices.ContainsFunc(p.timelines, func(t timeline) bool { return t.at(at) != nil && t.at(at).zone == z })
}

// warnOfGaps takes rows in order of key, then time. It passes over gaps that are past.
func warnOfGaps[R row](b *Builder, rows []R, now Instant) {
	for i := 1; i < len(rows); i++ {
		before, after := rows[i-1].when(), rows[i].when()
		if after.From > now && before.Until < after.From-1 && rows[i-1].key() == rows[i].key() {
			gap := Period{before.Until + 1, after.From - 1}
			b.Warnf(rows[i].where(), "no row gives the %s%s, between %v and this one; move one of the dates if that is not meant",
				rows[i].key(), gap.phrase(b.book.timezone), rows[i-1].where())
		}
	}
}
