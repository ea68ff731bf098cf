package gctune

import (
	"path"
	"slices"
	"strings"
)

// A hierarchy is how one version of cgroups names things.
type hierarchy struct {
	filesystem string
	usualMount string
	limits     []string // files
	inherited  string   // in memory.stat: the least limit above, even of cgroups out of sight
	held       []string // in memory.stat: what is charged, and the kernel cannot drop
}

var (
	v1 = &hierarchy{
		filesystem: "cgroup",
		usualMount: "/sys/fs/cgroup/memory",
		limits:     []string{"memory.limit_in_bytes"},
		inherited:  "hierarchical_memory_limit",
		held:       []string{"total_rss", "total_shmem"},
	}
	v2 = &hierarchy{
		filesystem: "cgroup2",
		usualMount: "/sys/fs/cgroup",
		limits:     []string{"memory.max", "memory.high"}, // above high, the kernel stalls the process
		held:       []string{"anon", "shmem", "sock", "kernel_stack", "pagetables", "slab_unreclaimable"},
	}
)

// cgroups are the process's memory cgroup and those above it.
type cgroups struct {
	membership string // proc/self/cgroup when they were found
	hierarchy  *hierarchy
	levels     []level
}

// A level is the files of one cgroup.
type level struct {
	limits []string
	stat   string
}

// tightest returns the budget of the cgroup that leaves the least to a process
// that holds so much of it.
func (c *cgroups) tightest(f *files, own int64) (least budget) {
	if membership := f.read("proc/self/cgroup"); string(membership) != c.membership {
		c.membership = string(membership)
		if c.locate(string(f.read("proc/self/mountinfo"))); f.starved {
			c.membership = "" // to look again
		}
	}
	for i, level := range c.levels {
		var b budget
		for _, name := range level.limits {
			b.tighten(budget{limit: number(f.read(name))})
		}
		inherits := i == 0 && c.hierarchy.inherited != ""
		if b.limit == 0 && !inherits {
			continue
		}
		stat := f.read(level.stat)
		if inherits {
			b.tighten(budget{limit: field(stat, c.hierarchy.inherited)})
		}
		var held int64
		for _, name := range c.hierarchy.held {
			held += field(stat, name)
		}
		least.tighten(budget{b.limit, max(held-own, 0), sourceCgroup})
	}
	return least
}

func (c *cgroups) locate(mountinfo string) {
	var group string
	c.levels = nil
	if c.hierarchy, group = memoryCgroup(c.membership); c.hierarchy == nil {
		return
	}
	mount, below := c.hierarchy.find(group, mountinfo)
	for ; ; below = path.Dir(below) {
		file := func(name string) string { return strings.TrimPrefix(path.Join(mount, below, name), "/") }
		l := level{stat: file("memory.stat")}
		for _, name := range c.hierarchy.limits {
			l.limits = append(l.limits, file(name))
		}
		c.levels = append(c.levels, l)
		if below == "/" {
			return
		}
	}
}

// memoryCgroup reads lines of ID:CONTROLLERS:PATH. Where both versions are
// mounted, memory is v2's only if v1 does not list it.
func memoryCgroup(membership string) (h *hierarchy, group string) {
	for line := range strings.SplitSeq(membership, "\n") {
		switch parts := strings.SplitN(line, ":", 3); {
		case len(parts) < 3:
		case listsMemory(parts[1]):
			return v1, parts[2]
		case parts[1] == "":
			h, group = v2, parts[2]
		}
	}
	return h, group
}

// find returns where the hierarchy is mounted, and the group's path below that.
// A container may be shown only a branch, and be told a path that is not in it.
func (h *hierarchy) find(group, mountinfo string) (mount, below string) {
	mount, below = h.usualMount, pathBelow("/", group)
	found := false
	for line := range strings.Lines(mountinfo) {
		// ID PARENT DEVICE ROOT MOUNT OPTIONS [TAGS…] - FILESYSTEM SOURCE OPTIONS
		before, after, _ := strings.Cut(line, " - ")
		place, kind := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(kind) < 2 || kind[0] != h.filesystem || h == v1 && !listsMemory(kind[len(kind)-1]) {
			continue
		}
		// Of several mounts, the best shows the most levels, and a later one hides an
		// earlier one in the same place.
		at, rest := unescape.Replace(place[4]), pathBelow(unescape.Replace(place[3]), group)
		if !found || at == mount || len(rest) > len(below) {
			mount, below, found = at, rest, true
		}
	}
	return mount, path.Join("/", below)
}

// pathBelow returns "" if group is not within root.
func pathBelow(root, group string) string {
	rest, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(root, "/")+"/")
	if !ok || slices.Contains(strings.Split(rest, "/"), "..") {
		return ""
	}
	return "/" + rest
}

func listsMemory(list string) bool { return slices.Contains(strings.Split(list, ","), "memory") }

var unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
