package cli

type eventsCommands struct{}
