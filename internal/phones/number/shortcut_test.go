package number

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

// mistype changes, adds and drops a few characters.
func mistype(random *rand.Rand, text string) string {
	const characters = "01234567890123456789 ()-.+x"
	b := []byte(text)
	for range random.IntN(4) {
		at, c := random.IntN(len(b)), characters[random.IntN(len(characters))]
		switch random.IntN(4) {
		case 0:
			b = slices.Insert(b, at, c)
		case 1:
			b = slices.Delete(b, at, at+1)
		default:
			b[at] = c
		}
	}
	return string(b)
}

func TestTheShortcutAgreesWithTheLibrary(t *testing.T) {
	random, tried, taken := rand.New(rand.NewPCG(1, 1)), 0, 0
	for _, code := range slices.Sorted(maps.Keys(phonenumbers.GetSupportedRegions())) {
		region, country := Region(code), strconv.Itoa(phonenumbers.GetCountryCodeForRegion(code))
		trunk := phonenumbers.GetNddPrefixForRegion(code, true)
		for _, kind := range []phonenumbers.PhoneNumberType{phonenumbers.FIXED_LINE, phonenumbers.MOBILE} {
			example := phonenumbers.GetExampleNumberForType(code, kind)
			if example == nil {
				continue
			}
			spellings := []string{phonenumbers.Format(example, phonenumbers.NATIONAL), phonenumbers.Format(example, phonenumbers.INTERNATIONAL)}
			for _, start := range []string{"", trunk, "00", country, "00" + country, "+" + country, "+" + country + trunk} {
				spellings = append(spellings, start+phonenumbers.GetNationalSignificantNumber(example))
			}
			for i := range 30 * len(spellings) {
				text := mistype(random, spellings[i%len(spellings)])
				tried++
				if got, ok := region.parseByShortcut(text); ok {
					taken++
					if want, err := region.parseByLibrary(text); got != want {
						t.Errorf("%s %q: got %d; want %d, %v", region, text, got, want, err)
					}
				}
			}
		}
	}
	if taken < tried/10 {
		t.Errorf("the shortcut read only %d of %d", taken, tried)
	}
}

func BenchmarkParse(b *testing.B) {
	for region, text := range map[Region]string{"US": "(312) 555-0188", "GB": "07400 123456", "DE": "+4915123456789"} {
		for name, parse := range map[string]func(string) (Number, error){"shortcut": region.Parse, "library": region.parseByLibrary} {
			b.Run(string(region)+"/"+name, func(b *testing.B) {
				for b.Loop() {
					if _, err := parse(text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
