package number

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

// A Region is the country, such as US, of numbers that are typed with no
// country code. With none, every number needs one.
type Region string

// UnmarshalText takes an ISO 3166 code in either case.
func (r *Region) UnmarshalText(text []byte) error {
	code := strings.ToUpper(string(text))
	if !phonenumbers.GetSupportedRegions()[code] {
		return fmt.Errorf("expected a country's two letters, such as US or GB, but found %q", text)
	}
	*r = Region(code)
	return nil
}

const maxTyped = 250

// Each error of Parse follows the name of a field.
var (
	errEmpty     = errors.New("is empty")
	errNoNumber  = errors.New("is not a phone number")
	errRounded   = errors.New("was rounded by a spreadsheet, and its last digits are lost; format the column as text, and export it again")
	errSeveral   = errors.New("holds more than one number; give each its own label")
	errWords     = errors.New("has words in it; give only the number")
	errNoCountry = errors.New("has no country code; start it with + and the code, or set phones.region")
	errCountry   = errors.New("starts with a code that no country has")
	errShort     = errors.New("has too few digits; is the area code missing?")
	errLong      = errors.New("has too many digits; a foreign number starts with +")
	errUnused    = errors.New("is not a number that its country uses; check its length and its first digits")

	scientific = regexp.MustCompile(`^\+?\d([.,]\d+)?[eE]\+?\d+$`)
	wholeFloat = regexp.MustCompile(`^(\+?\d{7,})[.,]0$`) // as a data frame writes a column with gaps
	several    = regexp.MustCompile(`(\d\D*){7}([,;/|\n]|\bor\b)(\D*\d){7}`)
	words      = regexp.MustCompile(`\d.*\pL{3}`)
)

// Parse reads a number as a person typed or pasted it, and drops any extension.
// One that has no [shortcut] takes tens of microseconds.
func (r Region) Parse(typed string) (Number, error) {
	if len(typed) > maxTyped {
		return 0, errLong
	}
	text := strings.TrimSpace(strings.Map(plain, typed))
	if strings.ContainsAny(text, ".,eE") {
		if scientific.MatchString(text) {
			return 0, errRounded
		}
		text = wholeFloat.ReplaceAllString(text, "$1")
	}
	if n, ok := r.parseByShortcut(text); ok {
		return n, nil
	}
	return r.parseByLibrary(text)
}

func (r Region) parseByLibrary(text string) (Number, error) {
	parts, err := phonenumbers.Parse(text, string(r))
	// The library would take the first of two numbers, or the second for an extension.
	if strings.ContainsAny(text, ",;/|\no") && several.MatchString(text) && !strings.Contains(text, "phone-context") {
		return 0, errSeveral
	}
	if err != nil || !phonenumbers.IsValidNumber(parts) {
		return 0, r.explain(text, parts, err)
	}
	n, ok := FromE164(phonenumbers.Format(parts, phonenumbers.E164))
	if !ok {
		return 0, errLong
	}
	return n, nil
}

// plain drops the invisible marks that phones add to a number when it is copied.
func plain(r rune) rune {
	switch {
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.Is(unicode.Zs, r) || r == '\t':
		return ' '
	}
	return r
}

func (r Region) explain(text string, parts *phonenumbers.PhoneNumber, err error) error {
	switch {
	case text == "":
		return errEmpty
	case words.MatchString(text) && (err != nil || parts.GetExtension() == ""):
		return errWords
	case errors.Is(err, phonenumbers.ErrInvalidCountryCode) && r == "" && !strings.Contains(text, "+"):
		return errNoCountry
	case errors.Is(err, phonenumbers.ErrInvalidCountryCode):
		return errCountry
	case errors.Is(err, phonenumbers.ErrNumTooLong):
		return errLong
	case errors.Is(err, phonenumbers.ErrTooShortNSN), errors.Is(err, phonenumbers.ErrTooShortAfterIDD):
		return errShort
	case err != nil:
		return errNoNumber
	}
	switch phonenumbers.IsPossibleNumberWithReason(parts) {
	case phonenumbers.TOO_SHORT, phonenumbers.IS_POSSIBLE_LOCAL_ONLY:
		return errShort
	case phonenumbers.TOO_LONG:
		return errLong
	default:
		return errUnused
	}
}
