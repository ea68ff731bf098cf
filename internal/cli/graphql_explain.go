package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/gateway/graphql"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

type graphqlCommands struct {
	Explain graphqlExplainCommand `cmd:"" help:"Print the calls that a query would make."`
}

type graphqlExplainCommand struct {
	Query     string `arg:"" default:"-" help:"The query, or a file that holds it (standard input)."`
	Variables string `placeholder:"JSON" help:"Its variables. Without them, every @skip and @include lets its field in."`
	Operation string `placeholder:"NAME" help:"The one to explain, if it has several."`
	Route     string `placeholder:"NAME" help:"The name or path of the GraphQL route, if there are several."`
	configFlag
}

func (*graphqlExplainCommand) Help() string {
	return `It makes no call. Those of one round go side by side. It exits 1 if the query is not valid.

Examples:

  evenkeel graphql explain '{ listing(id: 7) { title seller { name } } }'
  evenkeel graphql explain page.graphql --variables '{"id":7}' --config evenkeel.yaml`
}

func (c *graphqlExplainCommand) Run(out *output) error {
	endpoint, err := app.GraphQL(c.Config, c.Route)
	if err != nil {
		return err
	}
	query := c.Query
	if !strings.Contains(query, "{") {
		if query, err = readInput(query, out.stdin, graphql.ReadText); err != nil {
			return err
		}
	}
	steps, err := endpoint.Explain(query, c.Operation, c.Variables)
	if err != nil {
		return err
	}
	return out.result(map[string]any{"calls": steps}, func(w io.Writer) {
		t := report.Table{Columns: []report.Column{{Name: "ROUND"}, {Name: "FIELD"}, {Name: "ROUTE"}, {Name: "REQUEST"}, {Name: "CALLS"}}}
		for _, s := range steps {
			t.Rows = append(t.Rows, []string{fmt.Sprint(s.Round), s.Field, s.Route, s.Method + " " + s.Path, describeCalls(s)})
		}
		t.WriteText(w)
	})
}

func describeCalls(s graphql.Step) string {
	switch {
	case s.Each == "":
		return "1"
	case s.Batch > 0:
		return fmt.Sprintf("1 for up to %d of %s", s.Batch, s.Each)
	}
	return "1 for each of " + s.Each
}
