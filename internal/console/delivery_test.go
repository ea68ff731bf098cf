package console

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestARollbackThatLeavesNoBookSaysWhy(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	url, log := testenv.Database(t), slog.New(slog.DiscardHandler)
	db, err := postgres.Open(postgres.Options{URL: url})
	must(err)
	defer db.Close()
	publisher := delivery.Publisher{DB: db}
	book, report, err := publisher.Read(t.Context(), "../starter/tariffs")
	must(err)
	for range 2 {
		_, err := publisher.Publish(t.Context(), book, report, "test", false)
		must(err)
	}
	testenv.SQL(t, url, `update evenkeel.delivery_rates set price = price + 1`)

	service := delivery.New(t.TempDir(), db, log)
	commit, _, err := service.Prepare(t.Context(), delivery.Config{Store: config.Postgres}, false)
	must(err)
	commit()
	c, w := New(Options{Log: log}), httptest.NewRecorder()
	defer c.Open(t.Context(), Services{Delivery: service})()
	c.Data().ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/console/api/delivery/rollback", nil))
	testenv.Reply{Status: w.Code, Body: w.Body.String()}.Expect(t, http.StatusOK, `"problem":"version 1 cannot be loaded`)
}
