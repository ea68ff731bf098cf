package table

import (
	"strings"
	"testing"
)

var keyCases = map[string]string{
	"Max Weight (kg)":      "max_weight_kg",
	"max-weight_kg ":       "max_weight_kg",
	"MaxWeightKg":          "max_weight_kg",
	"MAX\nWEIGHT, KG":      "max_weight_kg",
	"\uFEFFpro\u200Bvider": "provider",
	"userID":               "user_id",
	"ZIPCode":              "zip_code",
	"IDs":                  "ids",
	"address2":             "address2",
	"Volume, cm³":          "volume_cm3",
	"Вес, кг":              "вес_кг",
	"Ｌａｔ":                  "lat",
	"Re\u0301gion":         "région",
	" # ":                  "",
}

func TestKey(t *testing.T) {
	for name, want := range keyCases {
		if got := Key(name); got != want {
			t.Errorf("Key(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzKey(f *testing.F) {
	for name := range keyCases {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		key := Key(name)
		if again := Key(key); again != key || strings.Contains("_"+key+"_", "__") && key != "" {
			t.Errorf("Key(%q) = %q, and then %q", name, key, again)
		}
	})
}
