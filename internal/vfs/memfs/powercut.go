package memfs

import (
	"maps"
	"slices"
)

// node is a file, or a directory when names is not nil.
type node struct {
	data        []byte
	syncedBytes int
	locked      bool

	names, syncedNames map[string]*node
	unsynced           []change
}

// change is one atomic edit of a directory: a new name, a lost name, or both for a rename.
type change struct {
	from, to string
	node     *node
}

func newDirectory() *node {
	return &node{names: map[string]*node{}, syncedNames: map[string]*node{}}
}

func (n *node) isDir() bool { return n.names != nil }

func (n *node) size() int {
	total := len(n.data)
	for _, child := range n.names {
		total += child.size()
	}
	return total
}

func (n *node) change(c change) {
	c.apply(n.names)
	n.unsynced = append(n.unsynced, c)
}

func (c change) apply(names map[string]*node) {
	if names[c.from] == c.node {
		delete(names, c.from)
	}
	if c.to != "" {
		names[c.to] = c.node
	}
}

// PowerCut returns a new filesystem as a power cut now might leave this one, which carries on.
// survives is asked about each unsynced change to a directory, so they can reach the disk in any
// order, and about each half of a file's unsynced bytes. A lost first half reads as zeros.
func (m *FS) PowerCut(survives func() bool) *FS {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return &FS{root: m.root.afterPowerCut(survives), capacity: -1}
}

func (n *node) afterPowerCut(survives func() bool) *node {
	if !n.isDir() {
		data := slices.Clone(n.data)
		if unsynced := data[n.syncedBytes:]; len(unsynced) > 0 {
			half := len(unsynced) / 2
			if first, second := survives(), survives(); !first && !second {
				data = data[:n.syncedBytes]
			} else if !second {
				data = data[:n.syncedBytes+half]
			} else if !first {
				clear(unsynced[:half])
			}
		}
		return &node{data: data, syncedBytes: len(data)}
	}
	names := maps.Clone(n.syncedNames)
	for _, c := range n.unsynced {
		if survives() {
			c.apply(names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		names[name] = names[name].afterPowerCut(survives)
	}
	return &node{names: names, syncedNames: maps.Clone(names)}
}

// Kill returns a new filesystem as the death of the process now would leave this one: nothing is
// lost and no lock is held, but what was unsynced still is.
func (m *FS) Kill() *FS {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return &FS{root: m.root.clone(map[*node]*node{}), capacity: -1}
}

func (n *node) clone(clones map[*node]*node) *node {
	if clone := clones[n]; clone != nil {
		return clone
	}
	clone := &node{data: slices.Clone(n.data), syncedBytes: n.syncedBytes}
	clones[n] = clone
	cloneNames := func(names map[string]*node) map[string]*node {
		names = maps.Clone(names)
		for name, child := range names {
			names[name] = child.clone(clones)
		}
		return names
	}
	clone.names, clone.syncedNames = cloneNames(n.names), cloneNames(n.syncedNames)
	for _, c := range n.unsynced {
		clone.unsynced = append(clone.unsynced, change{c.from, c.to, c.node.clone(clones)})
	}
	return clone
}
