package graphql

import (
	"math"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// appendLeaf writes a value as a scalar or an enum, converting what the
// specification allows. It reports false for one that would lose something.
func appendLeaf(dst []byte, v *value, d *ast.Definition) (_ []byte, ok bool) {
	switch {
	case d.Kind == ast.Enum:
		return appendEnum(dst, v, d)
	case !d.BuiltIn:
		return append(dst, v.text...), true
	case !v.isScalar():
		return dst, false
	}
	switch d.Name {
	case "String":
		return appendAsString(dst, v), true
	case "ID":
		if v.isString() || isDigits(v.text) {
			return appendAsString(dst, v), true
		}
		n, ok := asNumber(v)
		return appendString(dst, strconv.FormatFloat(n, 'f', 0, 64)), ok && v.isNumber() && n == math.Trunc(n)
	case "Int":
		if len(v.text) < 10 && isDigits(v.text) {
			return append(dst, v.text...), true
		}
		n, ok := asNumber(v)
		return strconv.AppendInt(dst, int64(n), 10), ok && n == math.Trunc(n) && math.MinInt32 <= n && n <= math.MaxInt32
	case "Float":
		if v.isNumber() && len(v.text) < 30 && !strings.ContainsAny(v.text, "eE") { // and so is finite
			return append(dst, v.text...), true
		}
		n, ok := asNumber(v)
		if v.isNumber() {
			return append(dst, v.text...), ok
		}
		return strconv.AppendFloat(dst, n, 'g', -1, 64), ok
	}
	n, ok := asNumber(v)
	return strconv.AppendBool(dst, n != 0), ok && !v.isString()
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 && (i > 0 || text[i] != '-') {
			return false
		}
	}
	return true
}

func appendAsString(dst []byte, v *value) []byte {
	if v.isString() {
		return append(dst, v.text...)
	}
	return append(append(append(dst, '"'), v.text...), '"')
}

func asNumber(v *value) (n float64, ok bool) {
	if v.starts('t') {
		return 1, true
	} else if v.starts('f') {
		return 0, true
	}
	n, err := strconv.ParseFloat(v.String(), 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}

// appendEnum falls back on another letter case, as back ends mostly write in lower.
func appendEnum(dst []byte, v *value, d *ast.Definition) (_ []byte, ok bool) {
	name := v.String()
	found := d.EnumValues.ForName(name)
	for i := 0; found == nil && i < len(d.EnumValues); i++ {
		if strings.EqualFold(d.EnumValues[i].Name, name) {
			found = d.EnumValues[i]
		}
	}
	if found == nil || !v.isString() {
		return dst, false
	}
	return appendString(dst, found.Name), true
}
