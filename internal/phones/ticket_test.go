package phones

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestTickets(t *testing.T) { onBoth(t, testTickets) }

func testTickets(t *testing.T) {
	secret := strings.Repeat("s", 32)
	s := newShop(t, "viewer_quota: 1\ntickets: {secret: "+secret+"}").stock(2)
	s.leaseItem("7", "1", time.Hour).Expect(t, 200)
	sign := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
		claims := jwt.MapClaims{"viewer": "v", "item": 7, "user": "1", "category": "cars", "exp": time.Now().Add(time.Minute).Unix(), "iss": "shop"}
		maps.Copy(claims, changes)
		ticket, err := jwt.NewWithClaims(method, claims).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return `{"ticket":"` + ticket + `"}`
	}
	with := func(changes jwt.MapClaims) string { return sign(jwt.SigningMethodHS256, []byte(secret), changes) }

	s.token = "none"
	s.expect("POST ticket", with(nil), 200, `{"item":"7","kind":"anonymous","phone":"+14155550101","display":"(415) 555-0101"}`)
	s.expect("POST ticket", with(jwt.MapClaims{"item": "8", "user": "2"}), 200, `{"item":"8","error":"quota"}`)
	s.expect("POST ticket", strings.Replace(with(nil), "{", `{"category":"bikes",`, 1), 400, `"field":"category"`)
	s.expect("POST ticket", with(jwt.MapClaims{"category": nil}), 400, `"field":"ticket.category"`)

	lie := strings.Split(with(jwt.MapClaims{"category": "bikes"}), ".")
	lie[2] = strings.Split(with(nil), ".")[2]
	for body, why := range map[string]string{
		`{}`:                   "is not a JWT",
		strings.Join(lie, "."): "is not a JWT",
		sign(jwt.SigningMethodHS256, []byte("another"), nil):                "is not a JWT",
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil):  "is not a JWT",
		with(jwt.MapClaims{"exp": nil}):                                     "has no",
		with(jwt.MapClaims{"exp": time.Now().Add(-time.Second).Unix()}):     "has expired",
		with(jwt.MapClaims{"exp": time.Now().Add(2 * time.Hour).Unix()}):    "more than 1h0m0s away",
		with(jwt.MapClaims{"exp": time.Now().Add(time.Minute).UnixMilli()}): "more than 1h0m0s away",
	} {
		s.expect("POST ticket", body, 401, why)
	}
	s.token = "all"
	s.expect("GET audit?user=1", "", 200, `"via":"ticket","viewer":"v","user":"1","item":"7","kind":"anonymous"`)

	newShop(t, "").expect("POST ticket", with(nil), 404, "tickets are off")
}
