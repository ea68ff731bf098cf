package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody is who a server runs as when the tests are root's, since it refuses to be.
const nobody = 65534

// confine also has the server quit if the tests die.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}

// handOver gives a file to the user that servers run as.
func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
