package cli

import (
	"embed"
	"io"
)

// completionScripts ask the binary at each Tab, so they are never out of date.
//
//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `It completes commands, flags, their choices and files. The .deb installs all three.

Examples:

  source <(evenkeel completion bash)   # in ~/.bashrc
  source <(evenkeel completion zsh)    # in ~/.zshrc, after compinit
  evenkeel completion fish > ~/.config/fish/completions/evenkeel.fish`
}

func (c *completionCommand) Run(out *output) error {
	script, err := completionScripts.ReadFile("completion/evenkeel." + c.Shell)
	if err != nil {
		return err
	}
	return out.result(map[string]string{"shell": c.Shell, "script": string(script)}, func(w io.Writer) {
		_, _ = w.Write(script) // result reports a failure
	})
}
