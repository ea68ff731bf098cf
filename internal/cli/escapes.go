package cli

type escapesCommand struct{}
