//go:build unix

package e2e

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/phones/twilio"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestConsolePhonesShowNoRealNumber(t *testing.T) {
	server := testenv.Serve(t, phonesConfig(t))
	call := func(method, path, body string) {
		testenv.Do(t, method, server.URL+"/v1/phones/"+path, body, phonesToken).Expect(t, 200)
	}
	var numbers []string
	for i := range 250 {
		numbers = append(numbers, fmt.Sprintf(`"+1%d55501%02d"`, []int{312, 415, 617}[i/100], i%100))
	}
	call("POST", "pools/tracking", `{"numbers":[`+strings.Join(numbers, ",")+"]}")
	seller := url.PathEscape(markup)
	call("PUT", "users/"+seller, `{"phone":"+12025550143"}`)
	call("PUT", "users/"+seller+"/tracking", `{}`)
	for i := range 120 {
		call("POST", "reveal", fmt.Sprintf(`{"viewer":"viewer-%d","items":[{"item":"7","user":%q,"category":"books"}]}`, i, markup))
	}
	form := url.Values{"CallSid": {"1"}, "From": {"+16465550177"}, "To": {"+13125550100"}, "DialCallStatus": {"completed"}, "DialCallDuration": {"42"}}
	testenv.Do(t, "POST", server.URL+"/v1/phones/twilio/dialled", form.Encode(), "Content-Type: application/x-www-form-urlencoded",
		"X-Twilio-Signature: "+twilio.Sign(sha256.New, phonesSecret, "https://shop.example/v1/phones/twilio/dialled", form)).Expect(t, 200)

	c := openConsole(t, server.AdminURL)
	c.Eval(`(original => (window.replies = "", window.fetch = (...call) => original(...call).then(async r => (replies += await r.clone().text(), r))))(fetch)`)
	c.visit("phones", "250 numbers", "+13125550199", markup)
	c.Press(".next", "\r")
	c.shows("+14155550199")
	c.Press(".previous", "\r")
	c.shows(markup)
	c.Press("td a", "\r")
	c.shows("…43", "+13125550100")
	c.Press(`small a[href*="audit"]`, "\r")
	c.shows("viewer-99")
	c.Press(".next", "\r")
	c.shows("viewer-119")
	c.Press("#viewer", "nobody\r")
	c.shows("No number was asked for")
	c.visit("phones/calls?user="+url.QueryEscape(markup), "…77", "42\u00a0s", "100%")
	c.visit("phones/calls?from=2030-01-02&to=2030-01-01", "is after to")

	if replies := c.Eval("replies"); !strings.Contains(replies, "masked") || strings.Contains(replies, "202555") || strings.Contains(replies, "646555") {
		t.Errorf("the page was sent %s", replies)
	}
}

func TestConsoleEventsAndDeadLetters(t *testing.T) {
	t.Parallel()
	broker := testenv.Kafka(t)
	if err := broker.CreateTopic("console", 1, map[string]*string{"max.message.bytes": new("100000")}); err != nil {
		t.Fatal(err)
	}
	r := serveCollector(t, fmt.Sprintf("sinks: [{kafka: {brokers: [%q], topic: console}}]", broker.Addr))
	send := func(body string) { testenv.Do(t, "POST", r.URL+"/v1/events", body).Expect(t, 204) }
	c := openConsole(t, r.AdminURL)
	c.visit("events", "caught up")

	send("[" + strings.Repeat(`{"event":"flood"},`, 499) + fmt.Sprintf(`{"event":%q,"n":12345678901234567890}]`, markup))
	c.Await("#tail details", "id=made")
	c.Press("#tail summary", "\r")
	c.shows(`"n": 12345678901234567890`)
	if n := c.count("#tail details"); n != "100" {
		t.Errorf("the tail has %s events", n)
	}

	large := make([]byte, 100_000)
	rand.Read(large)
	send(fmt.Sprintf(`{"pad":"%x"}`, large))
	c.Press(".letters", "\r")
	c.Await("#letters", "MESSAGE_TOO_LARGE")
	c.Press("#letters summary", "\r")
	c.shows("cut short")
	c.Press("#replay", "\r")
	c.shows("being sent again")
	r.awaitMetric(`sink_events_total{result="refused",sink="kafka"}`, 2)

	broker.Kill()
	send("{}")
	c.shows("paused")
}
