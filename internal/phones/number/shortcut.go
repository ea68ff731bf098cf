package number

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
)

// A shortcut reads what nearly every row of an import holds: a fixed or mobile number
// of the home country, in digits and punctuation. It goes by the library's own patterns,
// but tries few of them, where the library would try every type of number, twice. It
// refuses nothing: what it is not sure of is left to the library.
type shortcut struct {
	code          string
	exit, trunk   *regexp.Regexp // what is dialled before a foreign number, and a national one
	rewrites      bool           // a match of trunk's last group changes the digits after it
	localLengths  []int32        // of numbers that lack their area code
	general       shape
	fixed, mobile shape
	leading       *regexp.Regexp // tells its numbers from those of others with its code
}

// A shape is one type of national number.
type shape struct {
	lengths []int32 // none allows any
	pattern *regexp.Regexp
}

func shapeOf(d *phonenumbers.PhoneNumberDesc) shape {
	return shape{d.GetPossibleLength(), regexp.MustCompile(`^(?:` + d.GetNationalNumberPattern() + `)$`)}
}

func (s shape) fits(national string) bool {
	return (len(s.lengths) == 0 || slices.Contains(s.lengths, int32(len(national)))) && s.pattern.MatchString(national)
}

// shortcuts has each region that the library tries first for its country code.
var shortcuts = sync.OnceValue(func() map[Region]func() *shortcut {
	byRegion := map[Region]func() *shortcut{}
	all, _ := phonenumbers.MetadataCollection() // with none, there is no shortcut
	for _, m := range all.GetMetadata() {
		if m.GetId() == phonenumbers.GetRegionCodeForCountryCode(int(m.GetCountryCode())) && phonenumbers.GetSupportedRegions()[m.GetId()] {
			byRegion[Region(m.GetId())] = sync.OnceValue(func() *shortcut { return newShortcut(m) })
		}
	}
	return byRegion
})

func newShortcut(m *phonenumbers.PhoneMetadata) *shortcut {
	prefix := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)`) }
	return &shortcut{
		code: strconv.Itoa(int(m.GetCountryCode())),
		exit: prefix(m.GetInternationalPrefix()), trunk: prefix(m.GetNationalPrefixForParsing()), leading: prefix(m.GetLeadingDigits()),
		rewrites: m.GetNationalPrefixTransformRule() != "", localLengths: m.GetGeneralDesc().GetPossibleLengthLocalOnly(),
		general: shapeOf(m.GetGeneralDesc()), fixed: shapeOf(m.GetFixedLine()), mobile: shapeOf(m.GetMobile()),
	}
}

func (r Region) parseByShortcut(text string) (Number, bool) {
	load := shortcuts()[r]
	text, hasPlus := strings.CutPrefix(text, "+")
	digits := digitsOf(text)
	if load == nil || digits == "" {
		return 0, false
	}
	s := load()
	// With no plus, digits that start as the country's code does may be that, or not.
	national, hasCode := strings.CutPrefix(digits, s.code)
	if hasCode != hasPlus || !hasPlus && s.exit.MatchString(digits) {
		return 0, false
	}
	if at := s.trunk.FindStringSubmatchIndex(national); at != nil {
		if s.rewrites && at[len(at)-1] >= 0 {
			return 0, false
		}
		national = national[at[1]:]
	}
	if !s.isInUse(national) {
		return 0, false
	}
	return FromE164("+" + s.code + national)
}

func (s *shortcut) isInUse(national string) bool {
	return !slices.Contains(s.localLengths, int32(len(national))) && s.leading.MatchString(national) &&
		s.general.fits(national) && (s.mobile.fits(national) || s.fixed.fits(national))
}

// digitsOf returns "" for a text that has more than digits and their usual punctuation.
func digitsOf(text string) string {
	digits := make([]byte, 0, maxDigits)
	for _, c := range []byte(text) {
		if '0' <= c && c <= '9' {
			digits = append(digits, c)
		} else if strings.IndexByte(" ()-.", c) < 0 {
			return ""
		}
	}
	return string(digits)
}
