package record

// The sizes of the wire format.
const (
	offsetSize     = 4
	identifierSize = 4
	vtableHeader   = 4 // its own size, and its table's
	maxInline      = 1<<16 - 1
	maxAlign       = 32
	maxBuffer      = 1<<31 - 1
)

const (
	maxDepth       = 64 // of tables in tables, as in the C++ verifier
	maxStructDepth = 32
	maxFields      = 8192
	maxDraft       = 256 << 20
)

// Offsets may share a target, so a small buffer can stand for a huge tree. Open
// weighs that tree, counting what is shared each time, and refuses one that weighs
// over freeWeight plus weightPerByte for each byte of the buffer.
//
// A value weighs its size, plus one for each textPerWeight bytes of the names
// that its JSON holds. So the weight bounds both time and output.
const (
	freeWeight    = 4 << 20
	weightPerByte = 32
	textPerWeight = 8
	tableWeight   = 16
)

func textWeight(length int) int64 {
	const punctuation = len(`"":,`)
	return int64(length+punctuation+textPerWeight-1) / textPerWeight
}
