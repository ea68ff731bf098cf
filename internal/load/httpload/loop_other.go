//go:build !linux

package httpload

// loopService returns nil where there is no epoll.
func (*client) loopService(bool) *Service { return nil }
