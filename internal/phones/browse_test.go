package phones

import (
	"encoding/json"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
)

func TestBrowsingMasksRealNumbers(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(1)
		s.expect("PUT users/1?label=work", `{"phone":"2025550111"}`, 200)
		s.expect("PUT users/1/tracking", `{"label":"work"}`, 200)
		s.expect("PUT items/a/anonymous", `{"user":"1","until":"2001-01-01T00:00:00Z"}`, 200)
		s.expect("PUT items/b/anonymous", `{"user":"1","until":"2001-01-01T00:00:00Z"}`, 200)
		s.expect("DELETE items/b/anonymous", "", 204)

		seller, err := s.Seller(t.Context(), "1")
		got, _ := json.Marshal(seller)
		want := `{"user":"1","numbers":[{"masked":"+…01"},{"label":"work","masked":"+…11"}],"leases":[` +
			`{"kind":"tracking","phone":"+13125550101","user":"1","label":"work"},` +
			`{"kind":"anonymous","phone":"+14155550101","user":"1","item":"a","until":"2001-01-01T00:00:00Z"}]}`
		if err != nil || string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
		if o, err := s.Overview(t.Context()); err != nil || o.Store != s.cfg.Store.String() || o.Pools[1] != (PoolCounts{"anonymous", 0, 1, 1, true}) {
			t.Errorf("got %+v, %v", o, err)
		}

		_, err = s.Seller(t.Context(), "\x00")
		expectError(t, err, "control character")
		_, err = s.Audit(t.Context(), audit.Query{Viewer: "\xff"})
		expectError(t, err, "UTF-8")
		_, err = s.Pool(t.Context(), PoolQuery{Pool: "tracking", Limit: -1})
		expectError(t, err, "from 1 to 1000")
	})
}
