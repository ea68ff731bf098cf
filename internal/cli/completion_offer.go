package cli

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// completeWord is the command that the completion scripts call, with the words up to the
// cursor. The answer is a line of "files" or "words", and then a line for each word that
// fits, with its help after a tab.
const completeWord = "__complete"

// An offer is what may stand at the cursor.
type offer struct {
	files bool
	words []offeredWord
}

type offeredWord struct{ text, help string }

func printOffer(w io.Writer, top *kong.Node, words []string) {
	typed := ""
	if last := len(words) - 1; last >= 0 {
		words, typed = words[:last], words[last]
	}
	at := cursor{command: top}
	for _, word := range words {
		at.pass(word)
	}
	o := at.offer(typed)
	fmt.Fprintln(w, map[bool]string{true: "files", false: "words"}[o.files])
	for _, word := range o.words {
		if strings.HasPrefix(word.text, typed) {
			fmt.Fprintf(w, "%s\t%s\n", word.text, strings.Join(strings.Fields(word.help), " "))
		}
	}
}

// A cursor is how far a command line has got.
type cursor struct {
	command   *kong.Node
	arguments int        // of the command, so far
	awaited   *kong.Flag // whose value is next
	literal   bool       // after "--"
}

func (c *cursor) pass(word string) {
	child := slices.IndexFunc(c.command.Children, func(n *kong.Node) bool { return n.Name == word })
	switch {
	case c.awaited != nil:
		c.awaited = nil
	case c.literal:
		c.arguments++
	case word == "--":
		c.literal = true
	case len(word) > 1 && word[0] == '-':
		if flag := c.flag(word); flag != nil && !flag.IsBool() && !flag.IsCounter() {
			c.awaited = flag
		}
	case child >= 0:
		c.command = c.command.Children[child]
	default:
		c.command = c.implied()
		c.arguments++
	}
}

// implied is the command that would run, as "load run" does for "load".
func (c *cursor) implied() *kong.Node {
	if c.command.DefaultCmd != nil {
		return c.command.DefaultCmd
	}
	return c.command
}

func (c *cursor) flags() []*kong.Flag { return slices.Concat(c.implied().AllFlags(true)...) }

func (c *cursor) flag(word string) *kong.Flag {
	for _, flag := range c.flags() {
		if slices.Contains(spellings(flag), word) {
			return flag
		}
	}
	return nil
}

// spellings are the ways to type a flag.
func spellings(flag *kong.Flag) []string {
	names := []string{"--" + flag.Name}
	for _, alias := range flag.Aliases {
		names = append(names, "--"+alias)
	}
	if flag.Tag.Negatable != "" {
		names = append(names, "--no-"+flag.Name)
	}
	if flag.Short != 0 {
		names = append(names, "-"+string(flag.Short))
	}
	return names
}

func (c *cursor) offer(typed string) (o offer) {
	name, _, hasValue := strings.Cut(typed, "=")
	switch {
	case c.awaited != nil:
		return offerValue(c.awaited.Value, "")
	case c.literal || !strings.HasPrefix(typed, "-"):
		return c.offerArgument()
	case hasValue && c.flag(name) != nil:
		return offerValue(c.flag(name).Value, name+"=")
	}
	for _, flag := range c.flags() {
		for _, spelling := range spellings(flag) {
			if strings.HasPrefix(spelling, "--") {
				o.words = append(o.words, offeredWord{spelling, flag.Help})
			}
		}
	}
	return o
}

func (c *cursor) offerArgument() (o offer) {
	if wanted := c.command.Positional; len(wanted) > 0 {
		next := wanted[min(c.arguments, len(wanted)-1)]
		if c.arguments < len(wanted) || next.IsCumulative() {
			return offerValue(next, "")
		}
	}
	for _, child := range c.command.Children {
		if !child.Hidden && c.arguments == 0 {
			o.words = append(o.words, offeredWord{child.Name, child.Help})
		}
	}
	return o
}

func offerValue(value *kong.Value, prefix string) (o offer) {
	switch {
	case value.Enum != "":
		for _, choice := range value.EnumSlice() {
			o.words = append(o.words, offeredWord{text: prefix + choice})
		}
	case value.Flag != nil:
		o.files = strings.HasPrefix(value.Flag.PlaceHolder, "FILE") || strings.HasPrefix(value.Flag.PlaceHolder, "DIR")
	default:
		o.files = value.Name != "url" && (value.IsSlice() || value.Target.Kind() == reflect.String)
	}
	return o
}
