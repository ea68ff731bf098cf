//go:build linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// TestManual runs each page's commands, configs and SQL as they are printed. A script in
// testdata/manual, named for the page, takes them in turn: it supplies what the prose
// tells a reader to have, and checks what they print. A block that it leaves out fails.
func TestManual(t *testing.T) {
	testenv.Need(t, "a network of its own", isolated(t.Context(), "ip link set lo up").Run(), "allow user namespaces, and install iproute2")
	repo, _ := filepath.Abs("..")
	for _, page := range manualPages(t) {
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			blocks, bin := t.TempDir(), t.TempDir()
			writeBlocks(t, page, blocks)
			if err := os.Symlink(testenv.Binary(t), filepath.Join(bin, "evenkeel")); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			reader := isolated(ctx, `. "$REPO/e2e/testdata/manual/reader.bash"`)
			reader.Dir = t.TempDir()
			reader.Env = append(os.Environ(), "REPO="+repo, "PAGE="+name, "BLOCKS="+blocks, "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+t.TempDir())
			out, err := reader.CombinedOutput()
			if exit := reader.ProcessState.ExitCode(); exit == 69 {
				testenv.Need(t, "a program", fmt.Errorf("%s", out), "see .ci/run")
			} else if err != nil {
				t.Errorf("%s: %v\n%s", page, err, out)
			}
		})
	}
}

func manualPages(t *testing.T) []string {
	pages, _ := filepath.Glob("../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("no pages")
	}
	return append(pages, "../README.md", "../CONTRIBUTING.md", "../SECURITY.md")
}

// isolated gives a script its own loopback, so that the manual's ports are free and nothing
// else can be reached; and its own processes, which all end with it.
func isolated(ctx context.Context, script string) *exec.Cmd {
	const nobody, capNetAdmin = 65534, 12 // PostgreSQL will not run as root
	cmd := exec.CommandContext(ctx, "bash", "-c", "PATH=$PATH:/usr/sbin; "+script)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{capNetAdmin},
	}
	return cmd
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// writeBlocks makes a file of each block, named for its line and its language.
func writeBlocks(t *testing.T, page, dir string) {
	text := readFile(t, page)
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		name := fmt.Sprintf("%04d.%s", 1+strings.Count(text[:at[0]], "\n"), text[at[2]:at[3]])
		testenv.WriteFile(t, filepath.Join(dir, name), text[at[4]:at[5]])
	}
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualLinks(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):\s]+)\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	dropped := regexp.MustCompile(`[^\w -]`)
	prose := func(page string) string { return fence.ReplaceAllString(readFile(t, page), "") }
	for _, page := range manualPages(t) {
	links:
		for _, found := range link.FindAllStringSubmatch(prose(page), -1) {
			file, anchor, _ := strings.Cut(found[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err == nil && anchor == "" {
				continue
			} else if err == nil {
				for _, h := range heading.FindAllStringSubmatch(prose(target), -1) {
					if strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor {
						continue links
					}
				}
			}
			t.Errorf("%s links to %s, which is not there", page, found[1])
		}
	}
}
