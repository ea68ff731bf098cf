package crashfs

import (
	"io/fs"
	"os"
	"syscall"
)

// node is a file or a folder: as it looks, as it is stored, and the unsynced
// changes that lead from the one to the other.
type node struct {
	data, storedData []byte
	edits            []edit
	lockedBy         *file

	entries, storedEntries map[string]*node
	relinks                []relink
}

func newFolder() *node {
	return &node{entries: map[string]*node{}, storedEntries: map[string]*node{}}
}

func (n *node) isFolder() bool { return n.entries != nil }

func (n *node) size() int64 {
	size := int64(len(n.data))
	for _, child := range n.entries {
		size += child.size()
	}
	return size
}

func (n *node) open(name string, flag int) (*node, error) {
	child := n.entries[name]
	switch {
	case child == nil && flag&os.O_CREATE == 0:
		return nil, fs.ErrNotExist
	case child == nil:
		child = new(node)
		n.relink(relink{add: name, node: child})
	case flag&os.O_EXCL != 0:
		return nil, fs.ErrExist
	case child.isFolder():
		return nil, syscall.EISDIR
	case flag&os.O_TRUNC != 0:
		child.edit(edit{})
	}
	return child, nil
}

// edit writes data at offset or, with no data, sets the size to offset.
type edit struct {
	offset int
	data   []byte
}

func (n *node) edit(e edit) { n.data, n.edits = e.apply(n.data), append(n.edits, e) }

func (e edit) apply(b []byte) []byte {
	b = append(b, make([]byte, max(0, e.offset+len(e.data)-len(b)))...)
	if e.data == nil {
		return b[:e.offset]
	}
	copy(b[e.offset:], e.data)
	return b
}

// relink removes a name, adds one, or does both at once.
type relink struct {
	remove, add string
	node        *node
}

func (n *node) relink(r relink) {
	r.apply(n.entries)
	n.relinks = append(n.relinks, r)
}

func (r relink) apply(entries map[string]*node) {
	delete(entries, r.remove)
	if r.node != nil {
		entries[r.add] = r.node
	}
}
