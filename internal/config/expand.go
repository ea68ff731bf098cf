package config

import (
	"errors"
	"fmt"
	"regexp"
)

// reference matches the escape "$${", a "${NAME}", or a "${" that is neither.
var reference = regexp.MustCompile(`\$\$\{|\$\{(?:[A-Za-z_][A-Za-z0-9_]*\})?`)

// expand replaces each ${NAME} in one parsed value, so what a variable holds
// is never read as YAML, nor expanded in its turn.
func expand(text string, lookupEnv func(string) (string, bool)) (string, error) {
	var errs []error
	text = reference.ReplaceAllStringFunc(text, func(match string) string {
		switch match {
		case "$${":
			return "${"
		case "${":
			errs = append(errs, errors.New(`"${" must start a ${NAME} of letters, digits and "_"; write "$${" for the text itself`))
			return ""
		}
		name := match[len("${") : len(match)-len("}")]
		value, ok := lookupEnv(name)
		if !ok {
			errs = append(errs, fmt.Errorf("the environment variable %s is not set", name))
		}
		return value
	})
	return text, errors.Join(errs...)
}
