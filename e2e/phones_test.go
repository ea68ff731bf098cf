//go:build unix

package e2e

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/twilio"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const (
	phonesSecret = "a-secret-that-has-32-characters!"
	phonesToken  = "Authorization: Bearer " + phonesSecret
)

func phonesConfig(t *testing.T) string {
	dir := t.TempDir()
	if out, err := exec.Command(testenv.Binary(t), "phones", "keygen", filepath.Join(dir, "key")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return fmt.Sprintf(`data_dir: %s
tokens: [{name: shop, secret: %q, scopes: ["phones:reveal", "phones:manage", "phones:route", "phones:real"]}]
phones:
  key_file: %[1]s/key
  region: US
  anonymous_categories: [cars]
  tickets: {secret: %[2]q}
  twilio: {public_url: "https://shop.example", auth_token: %[2]q}
`, dir, phonesSecret)
}

func TestPhonesRepliesAreAsOpenAPIDescribes(t *testing.T) {
	server := testenv.Serve(t, phonesConfig(t))
	api := describedAPI(t, server.URL)
	try := func(method, path, body string, status int) {
		t.Helper()
		api.try(method+" /v1/phones/"+path, body, status, phonesToken)
	}
	ticket, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"viewer": "v", "item": "7", "user": "42", "category": "cars", "exp": time.Now().Add(time.Hour / 2).Unix(),
	}).SignedString([]byte(phonesSecret))

	try("PUT", "users/42", `{"phone":"(202) 555-0143"}`, 200)
	try("PUT", "users/42", `{"phone":"555"}`, 400)
	try("POST", "import", `{"sellers":[{"user":"43","phone":"2025550144"},{"user":"44","phone":"5"}]}`, 200)
	try("PUT", "users/43/tracking", `{}`, 409)
	try("POST", "pools/tracking", `{"numbers":["+13125550101","+13125550102"]}`, 200)
	try("POST", "pools/anonymous", `{"numbers":["+14155550101"]}`, 200)
	try("PUT", "users/43/tracking", `{"record":true}`, 200)
	try("PUT", "items/7/anonymous", `{"user":"42","until":"2999-03-01T00:00:00Z"}`, 200)
	try("POST", "reveal", `{"viewer":"v","items":[{"item":7,"user":42,"category":"cars"},{"item":"8","user":"9","category":"cars"}]}`, 200)
	try("POST", "ticket", `{"ticket":"`+ticket+`"}`, 200)
	try("POST", "ticket", `{"ticket":"x"}`, 401)
	try("GET", "forward?number=%2B13125550101", "", 200)
	try("GET", "forward?number=%2B13125550102", "", 404)
	form := url.Values{"From": {"+12025550177"}, "To": {"+14155550101"}, "CallSid": {"CA1"}, "DialCallStatus": {"busy"}}
	for _, path := range []string{"/v1/phones/twilio/voice", "/v1/phones/twilio/dialled"} {
		api.try("POST "+path, form.Encode(), 200, "Content-Type: application/x-www-form-urlencoded",
			"X-Twilio-Signature: "+twilio.Sign(sha1.New, phonesSecret, "https://shop.example"+path, form))
	}
	for _, path := range []string{"users/42", "users/42/calls", "pools/anonymous", "audit?user=42&limit=1", "cache/snapshot", "backup"} {
		try("GET", path, "", 200)
	}
	for _, path := range []string{"cache/users/42", "cache/items/7", "items/7/anonymous", "users/43/tracking", "pools/tracking/+13125550102", "users/42"} {
		try("DELETE", path, "", 204)
	}
	try("GET", "pools/tracking", "", 200)
	api.expectAllTried()

	metrics := testenv.Get(t, server.AdminURL+"/metrics").Expect(t, 200, `evenkeel_phones_reveals_total{outcome="anonymous"} 2`).Body
	if strings.Contains(metrics+server.Log.String(), "20255501") {
		t.Error("a real number is in the metrics or the log")
	}
}

func TestAcknowledgedLeasesOutliveAKill(t *testing.T) {
	config := phonesConfig(t)
	for round := range 3 {
		server := testenv.Serve(t, config)
		do := func(method, path, body string) testenv.Reply {
			return testenv.Do(t, method, server.URL+"/v1/phones/"+path, body, phonesToken)
		}
		do(http.MethodPost, "pools/tracking", `{"numbers":["+13125550100","+13125550101","+13125550102"]}`).Expect(t, 200, fmt.Sprintf(`"leased":%d`, round))
		do(http.MethodPut, fmt.Sprint("users/", round), `{"phone":"2025550143"}`).Expect(t, 200)
		do(http.MethodPut, fmt.Sprintf("users/%d/tracking", round), "{}").Expect(t, 200, fmt.Sprint("+1312555010", round))
		do(http.MethodPost, "reveal", `{"viewer":"v","items":[{"item":"7","user":"0","category":"cars"}]}`).Expect(t, 200, "+13125550100")
		server.Signal(t, syscall.SIGKILL)
		server.Wait(t)
	}
}
