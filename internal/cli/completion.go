package cli

type completionCommand struct{}
