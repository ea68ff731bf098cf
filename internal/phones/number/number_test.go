package number

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

var typed = []struct {
	region Region
	text   string
	want   Number
	err    error
}{
	{"US", "(202) 555-0188", 12025550188, nil},
	{"US", " 202.555.0188\n", 12025550188, nil},
	{"US", "12025550188", 12025550188, nil},
	{"US", "12025550188.0", 12025550188, nil},
	{"US", "'+12025550188", 12025550188, nil},
	{"US", "202\u202f555\u00a00188", 12025550188, nil},
	{"US", "202\u2011555\u20110188", 12025550188, nil},
	{"US", "\u202d+1 (202) 555-0188\u202c", 12025550188, nil},
	{"US", "Phone: 202 555 0188 ext. 4", 12025550188, nil},
	{"US", "tel:+1-202-555-0188", 12025550188, nil},
	{"US", "２０２－５５５－０１８８", 12025550188, nil},
	{"US", "+44 (0)20 7946 0001", 442079460001, nil},
	{"DE", "030/23125 001", 493023125001, nil},
	{"IT", "06 1234 5678", 390612345678, nil},
	{"", "+1 202 555 0188", 12025550188, nil},
	{"", "202 555 0188", 0, errNoCountry},
	{"US", "", 0, errEmpty},
	{"US", "\u200e ", 0, errEmpty},
	{"US", "none", 0, errNoNumber},
	{"US", "1.20256E+10", 0, errRounded},
	{"US", "202 555 0188, 202 555 0189", 0, errSeveral},
	{"US", "202 555 0188,2025550189", 0, errSeveral},
	{"US", "202 555 0188 or 202 555 0189", 0, errSeveral},
	{"US", "202 555 0188 evenings", 0, errWords},
	{"US", "555-0188", 0, errShort},
	{"US", "202 555 01889", 0, errLong},
	{"US", strings.Repeat("1", 300), 0, errLong},
	{"US", "+999 202 555 0188", 0, errCountry},
	{"US", "099 555 0188", 0, errUnused},
}

func TestParse(t *testing.T) {
	for _, tt := range typed {
		if got, err := tt.region.Parse(tt.text); got != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("%s %q: got %d, %v; want %d, %v", tt.region, tt.text, got, err, tt.want, tt.err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, tt := range typed {
		f.Add(tt.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const region Region = "US"
		n, err := region.Parse(text)
		if err != nil {
			return
		}
		for _, spelling := range []string{n.E164(), region.Display(n).String()} {
			if again, err := region.Parse(spelling); again != n {
				t.Errorf("%q is %d, but %q is %d, %v", text, n, spelling, again, err)
			}
		}
	})
}

func TestDisplay(t *testing.T) {
	for _, tt := range []struct {
		region Region
		number Number
		want   string
	}{
		{"US", 12025550188, "(202) 555-0188"},
		{"CA", 12025550188, "(202) 555-0188"},
		{"GB", 12025550188, "+1 202-555-0188"},
		{"IT", 390612345678, "06 1234 5678"},
		{"AR", 5491123456789, "+54 9 11 2345-6789"},
		{"US", 9990001234, "+9990001234"},
	} {
		if got := tt.region.Display(tt.number).String(); got != tt.want {
			t.Errorf("from %s: got %s, want %s", tt.region, got, tt.want)
		}
	}
}

func TestWhatIsDisplayedDialsTheNumberInEveryRegion(t *testing.T) {
	for code := range phonenumbers.GetSupportedRegions() {
		for _, kind := range []phonenumbers.PhoneNumberType{phonenumbers.FIXED_LINE, phonenumbers.MOBILE} {
			example := phonenumbers.GetExampleNumberForType(code, kind)
			if example == nil {
				continue
			}
			n, _ := FromE164(phonenumbers.Format(example, phonenumbers.E164))
			for _, region := range []Region{Region(code), ""} {
				if got, err := region.Parse(region.Display(n).String()); got != n || err != nil {
					t.Errorf("%d from %q is shown as %s, which is %d, %v", n, region, region.Display(n), got, err)
				}
			}
		}
	}
}

func TestANumberHidesFromLogs(t *testing.T) {
	var log bytes.Buffer
	n := Number(12025550188)
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "number", n, "text", fmt.Sprint(n))
	if strings.Contains(log.String(), "2025550") || strings.Count(log.String(), "+…88") != 2 {
		t.Error(log.String())
	}
}
