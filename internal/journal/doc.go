// Package journal is a log of records in segment files, written by group commit:
// many goroutines append to memory, and one writes and syncs for them all.
//
// Records are numbered from 1 without gaps, and their times never run backwards.
// A number that a crash took before it was synced is given out again.
//
// # Format
//
// A segment is named FIRST-SALT.seg, for the number of its first record (20
// decimal digits) and a random salt (8 hex digits). Integers are little-endian,
// times are Unix nanoseconds, and sums are CRC-32C started from the salt, so that
// no payload can pass for a record.
//
//	0        512      1024                    end
//	+--------+--------+--------+-----+--------+------------------+
//	| header | header | record | ... | record | unsynced | zeros |
//	+--------+--------+--------+-----+--------+------------------+
//
//	header                                 record
//	 0  8  "EVENJRNL"                       0  4  sum of bytes 4 to 28
//	 8  4  version, 1                       4  4  length of the payload
//	12 16  the journal's ID                 8  8  number
//	28  8  end of the synced records       16  8  time
//	36  8  number of the next record       24  4  sum of the payload
//	44  8  time of the first record        28     payload
//	52  8  time of the last record
//	60  8  the expiry clock
//	68  4  sum of bytes 0 to 68
//
// A commit writes its records, syncs, and only then rewrites the header, which
// the next sync carries to the disk. So a header never claims too much. Readers
// stop at its end, and [Open] looks only beyond it, where it keeps what is whole
// and cuts the rest. After a power cut, the last group therefore shows only once
// the journal has been opened again.
//
// Whatever fails its sum before the end is damage. It is left where it lies, and
// readers report it and go on from the next good record.
//
// While commits are small, the last segment is zeroed ahead of its records, by about
// as much as the journal holds, so that most syncs have no new size or blocks to record.
//
// # Age
//
// MaxAge goes by the expiry clock, which follows the wall clock but never runs at
// more than four times real speed. A wall clock that jumps ahead thus deletes
// nothing at once, and is logged and counted. A long stop looks the same, and is
// caught up with in a third of its length.
package journal
