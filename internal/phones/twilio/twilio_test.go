package twilio

import (
	"net/url"
	"strings"
	"testing"
)

func TestVerify(t *testing.T) {
	const target = "https://shop.example/v1/phones/twilio/dialled?at=5"
	form := url.Values{"To": {"+13125550101"}, "Called": {"a b&c"}, "CallSid": {"CA1"}, "City": {"Köln"}, "Empty": {""}}
	// Twilio's own Python library gives these for that request.
	for _, signature := range []string{"ZpV726leGV4FXZu9ahbhVDpnxro=", "eSPAOeChXWUalwP/hDlJn+1D3Zi5Up/sFTipHoMOYRY="} {
		for change, want := range map[[2]string]bool{
			{"", ""}: true, {".example", ".example:443"}: true, {"//", "//user:password@"}: true,
			{"https", "http"}: false, {"shop", "other"}: false, {"at=5", "at=6"}: false,
		} {
			if changed := strings.Replace(target, change[0], change[1], 1); Verify("token", changed, form, signature) != want {
				t.Errorf("%s verifies: %t", changed, !want)
			}
		}
		if Verify("other", target, form, signature) || Verify("token", target, url.Values{"To": form["To"]}, signature) || Verify("token", target, form, "") {
			t.Error("a wrong signature verifies")
		}
	}
}
