package config

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that word is most like, if it is like enough
// to be a slip: in letter case, or in about a third of its letters.
func Nearest(word string, known []string) (string, bool) {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	nearest, least := "", min((length+2)/3, length-1, 3)+1
	for _, candidate := range known {
		if length-utf8.RuneCountInString(candidate) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest, nearest != ""
}

// Unknown says that word is not one of the known things of its kind, and offers
// the nearest, or else all of them.
func Unknown(kind, word string, known []string) error {
	if nearest, ok := Nearest(word, known); ok {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, word, nearest)
	}
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q; none belongs here", kind, word)
	}
	return fmt.Errorf("unknown %s %q; expected one of: %s", kind, word, strings.Join(known, ", "))
}
