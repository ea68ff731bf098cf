package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A clock is a time of day.
type clock struct {
	sinceMidnight time.Duration
	zone          *time.Location // nil when no offset is given
}

var (
	clockPattern = regexp.MustCompile(`(?:^|[\s,_日]|(?P<keep>\d)t)` +
		`(?P<hour>\d\d?)` +
		`(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?(?:\s*(?P<half>[ap])\.?\s?m\b\.?)?|\s*(?P<hourHalf>[ap])\.?m\b\.?)` +
		`\s*(?P<utc>(?:z|utc|gmt)\b)?` +
		`(?:\s*(?P<sign>[+-])(?P<zoneHour>\d\d?)(?::?(?P<zoneMinute>\d\d))?\b` +
		`(?:\s+[a-z]{3,5}$|\s*\([\pL ]+\)$|\[[\w/+-]+\]$)?)?`) // an offset makes the zone's name needless

	dottedClock = regexp.MustCompile(`(\d{4}\S* \d\d?)\.(\d\d)(?:\.(\d\d))?$`)

	badClock = &flaw{"has a time of day that does not exist", "write one such as 09:30 or 23:59:59"}
	badZone  = &flaw{"has an offset that does not exist", "write one such as +02:00"}
)

// cutClock takes the time of day, if any, out of a folded cell.
func cutClock(s string) (date string, c clock, f *flaw) {
	if m := dottedClock.FindStringSubmatch(s); m != nil {
		s = strings.TrimSuffix(s, m[0]) + strings.TrimSuffix(m[1]+":"+m[2]+":"+m[3], ":")
	}
	m := clockPattern.FindStringSubmatch(s)
	if m == nil {
		return s, clock{}, nil
	}
	part := func(name string) string { return m[clockPattern.SubexpIndex(name)] }

	hour, ok := hourOfDay(atoi(part("hour")), part("half")+part("hourHalf"))
	minute, second := atoi(part("minute")), atoi(part("second"))
	c.sinceMidnight = time.Duration(hour*3600+minute*60+second)*time.Second +
		time.Duration(atoi((part("fraction") + "000000000")[:9]))
	if !ok || minute > 59 || second > 59 || c.sinceMidnight > 24*time.Hour {
		return "", clock{}, badClock
	}

	switch hours, minutes := atoi(part("zoneHour")), atoi(part("zoneMinute")); {
	case hours > 14 || minutes > 59:
		return "", clock{}, badZone
	case hours+minutes > 0:
		c.zone = time.FixedZone("", atoi(part("sign")+"1")*(hours*3600+minutes*60))
	case part("utc")+part("sign") != "":
		c.zone = time.UTC
	}
	return strings.Replace(s, m[0], part("keep")+" ", 1), c, nil
}

// hourOfDay applies half, which is "a" for AM, "p" for PM, or empty.
func hourOfDay(hour int, half string) (int, bool) {
	switch half {
	case "a":
		return hour % 12, hour <= 12
	case "p":
		return hour%12 + 12, hour > 0 && hour < 24
	}
	return hour, true
}

// atoi reads digits that a pattern has matched, or 0 where it matched none.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
