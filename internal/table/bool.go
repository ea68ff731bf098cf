package table

// ParseBool reads yes and no as people and localised spreadsheets write them.
// An empty cell is an error: its meaning is the caller's to choose.
func ParseBool(cell string) (bool, error) {
	value, ok := boolWords[foldWords(cell)]
	if !ok {
		return false, badValue(cell, "is neither yes nor no", "write yes or no")
	}
	return value == 1, nil
}
