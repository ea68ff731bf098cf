package cli

type loadCommands struct{}
