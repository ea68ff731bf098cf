package importfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/table"
)

type column int

const (
	colUser column = iota
	colPhone
	colLabel
	colNumber
	colKind
	colItem
	colUntil
	colRecord
	columnCount
)

var columnsByName = map[string]column{
	"user": colUser, "user_id": colUser, "userid": colUser, "seller": colUser, "seller_id": colUser,
	"phone": colPhone, "phone_number": colPhone, "telephone": colPhone,
	"label": colLabel, "number": colNumber, "kind": colKind, "item": colItem, "item_id": colItem, "until": colUntil, "record": colRecord,
}

func isKnown(cell string) bool {
	_, ok := columnsByName[table.Key(cell)]
	return ok
}

// A layout says where each column is, from 1; 0 is nowhere.
type layout [columnCount]int

// readHeader never quotes a cell that it does not know, since a file with no
// header would have a real number there.
func readHeader(header []string) (l layout, _ error) {
	for i, cell := range header {
		if c, ok := columnsByName[table.Key(cell)]; ok && l[c] != 0 {
			return l, fmt.Errorf("the columns %q and %q mean the same; remove or rename one", header[l[c]-1], cell)
		} else if ok {
			l[c] = i + 1
		}
	}
	if l[colNumber] == 0 && l[colKind] != 0 && l[colItem] != 0 { // the kind says what the phone is
		l[colNumber], l[colPhone] = l[colPhone], 0
	}
	switch {
	case l[colUser] != 0 && l[colPhone] != 0 && l.hasLeases():
		return l, errors.New("it has both phone, as sellers do, and number, as leases do; import the two from files of their own")
	case l[colUser] != 0 && l[colPhone] != 0 && l[colUntil] != 0:
		return l, errors.New("it has an until, as leases do; name the column of leased numbers number, since phone is a seller's real one")
	case l[colUser] == 0 || l[colPhone] == 0 && !l.hasLeases():
		return l, errors.New("the header must name the columns user and phone, for sellers; or user, number and kind, for leases")
	}
	return l, nil
}

func (l *layout) hasLeases() bool { return l[colNumber] != 0 && (l[colKind] != 0 || l[colItem] != 0) }

// A row is the cells of a line.
type row struct {
	*layout
	cells []string
}

func (r row) get(c column) string {
	if r.layout[c] == 0 {
		return ""
	}
	return r.cells[r.layout[c]-1]
}

var (
	rounded = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$`)
	// mangled has 42.0, 10,042, digits of another width, and what stands for no value.
	mangled = regexp.MustCompile(`^(\d+[.,]0+|\d{1,3}([., '\x{a0}\x{202f}]\d{3})+|[０-９]+|#[A-Z/0]+[!?]?|NaN|NULL)$`)
)

// checkIDs catches what would be stored without complaint, under the wrong seller.
func (r row) checkIDs() error {
	for _, c := range []column{colUser, colLabel, colItem} {
		switch id := r.get(c); {
		case strings.Trim(id, "0123456789") == "": // most are, and patterns are slow
		case rounded.MatchString(id):
			return errors.New("an ID was rounded by a spreadsheet; format its column as text, and export it again")
		case c != colLabel && mangled.MatchString(id):
			return errors.New("an ID is spelt as a spreadsheet spells a quantity or an error, as in 42.0 or 10,042; format its column as text, and export it again")
		case strings.ContainsRune(id, 0):
			return errors.New("an ID has a control character")
		}
	}
	return nil
}
