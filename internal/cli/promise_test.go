package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestPromisedCommands(t *testing.T) {
	testenv.Promise(t, "../../api/commands.txt", factsOf(newParser(new(root), io.Discard, io.Discard, func(int) {}).Model.Node))
}

// factsOf puts all that a command requires on one line, so that to require more is a break.
func factsOf(command *kong.Node) (facts []string) {
	path := command.FullPath()
	var required []string
	for i, argument := range command.Positional {
		name := fmt.Sprint("ARG", i+1)
		facts = append(facts, factsOfValue(path+" "+name, argument)...)
		if argument.Required {
			required = append(required, name)
		}
	}
	for _, flag := range command.Flags {
		for _, spelling := range spellings(flag) {
			facts = append(facts, factsOfValue(path+" "+spelling, flag.Value)...)
		}
		if flag.Required {
			required = append(required, "--"+flag.Name)
		}
	}
	if slices.Sort(required); required != nil {
		facts = append(facts, path+" requires "+strings.Join(required, " "))
	} else if command.Leaf() {
		facts = append(facts, path+" requires nothing")
	}
	if command.DefaultCmd != nil {
		facts = append(facts, path+" means "+command.DefaultCmd.Name)
	}
	for _, child := range command.Children {
		facts = append(facts, factsOf(child)...)
	}
	return facts
}

func factsOfValue(name string, value *kong.Value) []string {
	facts := []string{name + " takes a value"}
	if value.IsBool() {
		facts = []string{name + " is a switch"}
	}
	if value.IsCumulative() {
		facts = append(facts, name+" may repeat")
	}
	if value.Default != "" {
		facts = append(facts, name+" defaults to "+value.Default)
	}
	for choice := range value.EnumMap() {
		if choice != "" {
			facts = append(facts, name+" may be "+choice)
		}
	}
	return facts
}
