package table

import (
	"strings"
	"testing"
)

func TestParseBool(t *testing.T) {
	for want, cells := range map[bool]string{
		true:  "yes Y TRUE 1 1.0 x X + ✓ Да есть ИСТИНА WAHR VRAI ja oui sí Si\u0301 VERDADERO 'true",
		false: "no N False 0 - — нет ЛОЖЬ FALSCH FAUX nein non FALSO",
	} {
		for cell := range strings.FieldsSeq(cells) {
			if got, err := ParseBool(cell); got != want || err != nil {
				t.Errorf("ParseBool(%q) = %v, %v; want %v", cell, got, err, want)
			}
		}
	}
	for _, cell := range []string{"", "2", "maybe", "yes no", "n/a"} {
		_, err := ParseBool(cell)
		wantRefusal(t, cell, err, "neither yes nor no")
	}
}

func FuzzParseBool(f *testing.F) {
	f.Add("Да")
	f.Fuzz(func(t *testing.T, cell string) {
		want, wantErr := ParseBool(cell)
		if got, err := ParseBool(" " + cell + "\u00A0"); got != want || (err == nil) != (wantErr == nil) {
			t.Errorf("spaces change %q from %v, %v to %v, %v", cell, want, wantErr, got, err)
		}
	})
}
