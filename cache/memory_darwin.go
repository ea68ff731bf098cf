//go:build !race

package cache

import "golang.org/x/sys/unix"

const (
	adviceRelease = unix.MADV_FREE
	adviceSparse  = unix.MADV_NORMAL
)

func (*shard) useHugePages(bool) {}
