// Package twilio speaks the little of Twilio's voice webhooks that forwarding a call needs.
package twilio

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"hash"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Sign returns the X-Twilio-Signature of a form that is posted to a URL.
func Sign(algorithm func() hash.Hash, secret, target string, form url.Values) string {
	mac := hmac.New(algorithm, []byte(secret))
	_, _ = io.WriteString(mac, target)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			_, _ = io.WriteString(mac, name+value)
		}
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Verify tries the URL with its port and without, since Twilio signs either. It
// never signs a URL's user and password.
//
// The secret is the account's auth token, with SHA-1; or a shared key, which may
// be set to use SHA-256. The signature's length tells which.
func Verify(secret, target string, form url.Values, signature string) bool {
	algorithm := sha1.New
	if len(signature) == base64.StdEncoding.EncodedLen(sha256.Size) {
		algorithm = sha256.New
	}
	u, err := url.Parse(target)
	if err != nil {
		return false
	}
	u.User = nil
	host, port := strings.TrimSuffix(u.Host, ":"+u.Port()), u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	for _, u.Host = range []string{host, host + ":" + port} {
		if hmac.Equal([]byte(Sign(algorithm, secret, u.String(), form)), []byte(signature)) {
			return true
		}
	}
	return false
}

// A Response is a TwiML document.
type Response struct {
	Say    string `xml:",omitempty"`
	Dial   *Dial
	Reject *struct{}
	Hangup *struct{}
}

// A Dial connects the caller to a number, and then posts the outcome to Action.
type Dial struct {
	Action string `xml:"action,attr"`
	Record string `xml:"record,attr,omitempty"`
	Number string
}

// RecordFromAnswer is the Record of a call that is recorded.
const RecordFromAnswer = "record-from-answer"

// Append appends the document.
func (r Response) Append(dst []byte) []byte {
	text, _ := xml.Marshal(r) // strings cannot fail
	return append(append(dst, xml.Header...), text...)
}
