package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

func (d *decoder) scalar(text string, v reflect.Value) (err error) {
	if d.lookupEnv != nil {
		if text, err = expand(text, d.lookupEnv); err != nil {
			return err
		}
	}
	if d.dir != "" && v.Type() == reflect.TypeFor[Path]() {
		if scheme, _, isURL := strings.Cut(text, "://"); isURL && len(scheme) > 1 { // C://x is Windows'
			return fmt.Errorf("expected a path on this machine, but found a URL that starts %.12q; mount or copy what it names", scheme+"://")
		}
		text = string(Path(text).against(d.dir))
	}
	return setScalar(text, v)
}

// setScalar lets the Go type say what text means. YAML's own guess would turn
// the id 007 into 7, and the country NO into false.
func setScalar(text string, v reflect.Value) error {
	if u, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return u.UnmarshalText([]byte(text))
	}
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
		return nil
	case v.Kind() == reflect.Bool:
		return setBool(text, v)
	case v.CanInt():
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(n)
		return numberError(err, "a whole number", text)
	case v.CanUint():
		n, err := strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(n)
		return numberError(err, "a whole number, 0 or more", text)
	case v.CanFloat():
		n, err := strconv.ParseFloat(text, v.Type().Bits())
		if math.IsNaN(n) || math.IsInf(n, 0) {
			err = strconv.ErrRange
		}
		v.SetFloat(n)
		return numberError(err, "a number such as 2.5", text)
	}
	panic("config: cannot decode into " + v.Type().String())
}

func setBool(text string, v reflect.Value) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return fmt.Errorf("expected true or false, but found %q", text)
	}
	return nil
}

func numberError(err error, want, text string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%s is out of range", text)
	default:
		return fmt.Errorf("expected %s, but found %q", want, text)
	}
}
