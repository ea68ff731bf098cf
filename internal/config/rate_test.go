package config

import (
	"testing"
	"time"
)

func TestRate(t *testing.T) {
	for text, want := range map[string]Rate{
		"20/s": {20, time.Second}, "100 / Min": {100, time.Minute}, "5/10m": {5, 10 * time.Minute}, "1/7d": {1, 7 * day},
		"20": {}, "0/s": {}, "-1/s": {}, "1.5/s": {}, "1/0s": {}, "1/5": {}, "1/400d": {}, "/s": {},
	} {
		var got Rate
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == Rate{}) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func FuzzRate(f *testing.F) {
	f.Add("5/10m")
	f.Fuzz(func(t *testing.T, text string) {
		var r Rate
		if r.UnmarshalText([]byte(text)) == nil && (r.Count < 1 || r.Period < time.Millisecond) {
			t.Errorf("%+v was taken", r)
		}
	})
}
