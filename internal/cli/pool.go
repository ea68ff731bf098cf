package cli

type poolCommands struct{}
