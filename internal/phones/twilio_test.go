package phones

import (
	"crypto/sha1"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/twilio"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const twilioSettings = `timezone: America/New_York
twilio: {public_url: "https://shop.example/api", auth_token: token, recording_notice: "This call is recorded <&>"}`

// webhook posts a form, as Twilio signs it for that site.
func (s *shop) webhook(site, path, form string) testenv.Reply {
	values, _ := url.ParseQuery(form)
	signature := twilio.Sign(sha1.New, "token", site+"/v1/phones/twilio/"+path, values)
	return s.do("POST twilio/"+path, form, "X-Twilio-Signature: "+signature, "Host: other.example")
}

func TestTwilioForwardsCallsAndKeepsThem(t *testing.T) {
	onBoth(t, func(t *testing.T) { // it is 19:00 on the last day of 1999 in New York
		const site, call = "https://shop.example/api", "From=%2B12025550177&To=%2B14155550101"
		s := newShop(t, twilioSettings).stock(2)
		s.leaseItem("a", "1", 6*time.Hour).Expect(t, 200)
		s.expect("PUT users/2/tracking", `{"record":true}`, 200)
		time.Sleep(time.Until(time.UnixMilli(946684801000)))

		s.webhook(site, "voice", call).Expect(t, 200,
			`<Response><Dial action="https://shop.example/api/v1/phones/twilio/dialled?at=946684801000"><Number>+12025550101</Number></Dial></Response>`)
		s.webhook(site, "voice", "To=%2B13125550101").Expect(t, 200, `<Say>This call is recorded &lt;&amp;&gt;</Say>`, `record="record-from-answer"`)
		s.webhook(site, "voice", "To=%2B13125550102").Expect(t, 200, "<Response><Reject></Reject></Response>")
		s.webhook("http://other.example", "voice", call).Expect(t, 403)
		s.expect("POST twilio/voice", call, 403)

		for range 2 { // Twilio may send it again
			s.webhook(site, "dialled?at=946684801000", call+"&CallSid=CA1&DialCallStatus=completed&DialCallDuration=40").Expect(t, 200, "<Hangup>")
		}
		s.webhook(site, "dialled?at=946684801500", call+"&CallSid=CA2&DialCallStatus=busy").Expect(t, 200)
		s.sleep(7 * time.Hour) // the lease ends during the call
		s.webhook(site, "dialled?at=946706000000", call+"&CallSid=CA3&DialCallStatus=completed&DialCallDuration=5").Expect(t, 200)

		s.expect("GET users/1/calls", "", 200, `"from":"+12025550177"`,
			`"days":[{"day":"1999-12-31","calls":2,"answered":1,"missed":1,"seconds":40},{"day":"2000-01-01","calls":1,"answered":1,"missed":0,"seconds":5}]`)
		s.expect("GET users/1/calls?from=2000-01-01", "", 200, `"calls":[{"id":"CA3"`)
		s.expect("GET users/2/calls", "", 200, `"days":[]`)
		for user, want := range map[string]string{"1": "+…77 ×3", "": " ×0"} {
			report, err := s.Calls(t.Context(), CallQuery{User: user})
			got := fmt.Sprint(report.Days, append(report.Calls, ListedCall{})[0].From, " ×", len(report.Calls))
			if err != nil || got != "[{1999-12-31 2 1 1 40} {2000-01-01 1 1 0 5}]"+want {
				t.Errorf("the calls of %q are %s, %v", user, got, err)
			}
		}
		s.token = "manage"
		if reply := s.expect("GET users/1/calls", "", 200, "CA1"); strings.Contains(reply.Body, realDigits) {
			t.Errorf("a token without phones:real sees callers: %s", reply.Body)
		}

		s.expect("DELETE users/1", "", 204)
		s.webhook(site, "dialled?at=946684802000", call+"&CallSid=CA4&DialCallStatus=completed").Expect(t, 200)
		s.expect("GET users/1/calls", "", 200, `"days":[],"calls":[]`)
	})
}
