//go:build !linux

package testenv

import "os/exec"

func confine(*exec.Cmd) {}

func handOver(string) error { return nil }
