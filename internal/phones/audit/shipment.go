package audit

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

// A shipment is records, as the rows of a binary COPY. It is spelt by hand because
// every reveal comes through here, and pgx would allocate for each of its IDs.
type shipment struct {
	text    []byte
	records []shipped
	last    uint64 // the number of the last record that was offered

	outcomes, sellers, items []byte // of the record under way
}

type shipped struct {
	seq    uint64
	micros int64
	size   int // in a journal
	end    int // of its row in the text
}

const (
	copyRows    = `copy evenkeel.phones_audit (at, journal, seq, via, token, viewer, outcomes, sellers, items) from stdin binary`
	copyColumns = 9
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" // no flags, and no extension

	microsTo2000  = 946_684_800_000_000 // where PostgreSQL's time starts
	journalHeader = 28                  // of each record
)

func (s *shipment) reset() { s.text, s.records = append(s.text[:0], copyHeader...), s.records[:0] }

func (s *shipment) isFull() bool { return len(s.text) >= 1<<20 }

// add reports whether the record could be read.
func (s *shipment) add(record journal.Record) bool {
	s.last = record.Seq
	in := reader{rest: record.Payload}
	known, via, token, viewer := in.next() == version, Via(in.next()), in.text(), in.text()
	s.outcomes, s.sellers, s.items = s.outcomes[:0], s.sellers[:0], s.items[:0]
	for len(in.rest) > 0 {
		s.outcomes = append(s.outcomes, letterOf(lookup.Outcome(in.next())))
		s.sellers = appendField(s.sellers, in.text())
		s.items = appendField(s.items, in.text())
	}
	if !known || in.short {
		return false
	}

	micros := record.Time.UnixMicro()
	b := binary.BigEndian.AppendUint16(s.text, copyColumns)
	b = appendWord(b, uint64(micros-microsTo2000))
	b = appendWord(appendField(b, record.Journal[:]), record.Seq)
	b = appendField(appendField(appendField(b, via.String()), asText(token)), viewer)
	b = appendField(b, s.outcomes)
	s.text = appendTexts(appendTexts(b, s.sellers, len(s.outcomes)), s.items, len(s.outcomes))
	s.records = append(s.records, shipped{record.Seq, micros, journalHeader + len(record.Payload), len(s.text)})
	return true
}

// without returns the records whose numbers are not among those, which are in order.
func (s *shipment) without(seqs []uint64) *shipment {
	rest, start := new(shipment), len(copyHeader)
	rest.reset()
	for _, r := range s.records {
		row := s.text[start:r.end]
		start = r.end
		if _, found := slices.BinarySearch(seqs, r.seq); !found {
			rest.text = append(rest.text, row...)
			r.end = len(rest.text)
			rest.records = append(rest.records, r)
		}
	}
	return rest
}

// letters stand for outcomes in the table, by their values.
const letters = "?tarnuq"

func letterOf(o lookup.Outcome) byte { return letters[int(o)%len(letters)] }

// asText mends a token's name, which is not checked as IDs are, and may have been cut
// short. One byte that PostgreSQL refused would hold up the whole trail.
func asText(name []byte) []byte {
	if lookup.IsID(name) || len(name) == 0 {
		return name
	}
	return bytes.ToValidUTF8(bytes.ReplaceAll(name, []byte{0}, []byte("?")), []byte("?"))
}

func appendField[T string | []byte](dst []byte, value T) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(value))), value...)
}

func appendWord(dst []byte, n uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(dst, 8), n)
}

// appendTexts appends an array whose elements are fields already.
func appendTexts(dst, fields []byte, count int) []byte {
	// Its length; one dimension, no nulls, the type; and that dimension's size and first index.
	for _, word := range [...]int{20 + len(fields), 1, 0, pgtype.TextOID, count, 1} {
		dst = binary.BigEndian.AppendUint32(dst, uint32(word))
	}
	return append(dst, fields...)
}
