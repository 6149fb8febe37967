package aggregate

// Open is the limit that every gate passes.
const Open byte = 255

// Limits holds, for each group, the highest gate that can still change its state. The engine may
// skip a row whose gate is above its group's limit. Limits are immutable once in use.
type Limits struct {
	ByGroup []byte
	Others  byte // for groups past the end of ByGroup
}

// Of returns a group's limit. Nil limits are all Open.
func (l *Limits) Of(group uint32) byte {
	switch {
	case l == nil:
		return Open
	case int(group) < len(l.ByGroup):
		return l.ByGroup[group]
	}
	return l.Others
}

// Guesser lets a scan skip most rows of a large union and still get exactly the full merge.
//
// A large union depends only on its rarest entries. The engine first runs a pilot scan under one
// tight limit, which is cheap and samples each group's distinct ids. From that sample the guesser
// picks a limit for each group, and after the real scan it proves that nothing above the limit could
// have mattered. If it cannot, the scan runs again. Streams that cannot be replayed never guess.
type Guesser interface {
	// Pilot returns the pilot's limit for a scan of about this many entries, or Open when guessing
	// would not pay. groups is a rough count: 1 only when the query has no keys.
	Pilot(entries int64, groups int) byte
	// Guess returns limits from the pilot's accumulator. Their Others is Open.
	Guess(pilot Accumulator) (*Limits, error)
	// Confirm returns nil when every state in the accumulator equals that of the full merge, and
	// otherwise the limits to scan again with, wider for each group that was in doubt.
	Confirm(scanned Accumulator) (*Limits, error)
}

// Ranker is a Guesser that serves a query for the n groups of highest estimate. A group that is not
// full under some limit cannot have an estimate above a bound, so once n groups are known to beat
// that bound, no other needs finishing.
type Ranker interface {
	Guesser
	// Cut lowers the limits that Guess returned, Others too, to one under which n groups should be
	// full. It returns nil when the pilot saw too few large groups.
	Cut(pilot Accumulator, guessed *Limits, n int) *Limits
	// Leaders returns groups whose states equal those of the full merge, n of which have an estimate
	// more than 1 above that of any group left out. It returns nil if the limits were too tight for
	// that. Only the leaders may then be emitted.
	Leaders(scanned Accumulator, n int) ([]uint32, error)
}
