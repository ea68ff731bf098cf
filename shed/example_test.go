package shed_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/evenkeel-go/evenkeel/shed"
)

func ExampleLimiter_Handler() {
	limiter, err := shed.New(shed.Options{
		Classify: func(r *http.Request) shed.Request {
			request := shed.Request{Client: r.Header.Get("X-Tenant")}
			if strings.HasPrefix(r.URL.Path, "/checkout/") {
				request.Priority = shed.High
			}
			return request
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	shop := limiter.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "paid")
	}))

	reply := httptest.NewRecorder()
	shop.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/checkout/pay", nil))
	fmt.Println(reply.Code, reply.Body)
	// Output: 200 paid
}

func ExampleLimiter_Acquire() {
	limiter, err := shed.New(shed.Options{})
	if err != nil {
		log.Fatal(err)
	}
	search := func(ctx context.Context, user string, query func(context.Context) error) error {
		ticket, err := limiter.Acquire(ctx, shed.Request{Client: user})
		if err != nil {
			return err // answer 503, with limiter.RetryAfter()
		}
		defer ticket.Done(shed.Failed) // only the first Done counts
		if err := query(ctx); err != nil {
			return err
		}
		ticket.Done(shed.Served)
		return nil
	}

	err = search(context.Background(), "u42", func(context.Context) error { return nil })
	fmt.Println(err, limiter.Stats().Admitted)
	// Output: <nil> 1
}
