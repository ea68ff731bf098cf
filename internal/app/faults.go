package app

import "errors"

// Why a reload can fail, besides the name of a service.
const (
	causeConfig  = "config"
	causeRestart = "restart"
)

// A causeError is an error with a label for the reload gauge.
type causeError struct {
	cause string
	error
}

func (e *causeError) Unwrap() error { return e.error }

// Faults lists what an error says is wrong: the lines of its method
// Faults() []string if it has one, or else its text.
func Faults(err error) []string {
	type lister interface {
		error
		Faults() []string
	}
	faults := []string{}
	for _, err := range split(err) {
		if list, ok := errors.AsType[lister](err); ok && len(list.Faults()) > 0 {
			faults = append(faults, list.Faults()...)
		} else {
			faults = append(faults, err.Error())
		}
	}
	return faults
}

// split undoes errors.Join.
func split(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if err == nil {
		return nil
	}
	return []error{err}
}
