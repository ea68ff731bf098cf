package cache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const headerBytes = 8 + 4 + 16 + 8

// seal is the plain twin of save: a header, without its checksum, and then blocks.
func seal(header []byte, blocks ...[]byte) []byte {
	summed := slices.Clone(header[:headerBytes])
	snapshot := binary.LittleEndian.AppendUint32(slices.Clone(summed), crc32.Checksum(summed, castagnoli))
	for _, block := range append(blocks, nil) {
		part := append(binary.LittleEndian.AppendUint32(nil, uint32(len(block))), block...)
		summed = append(summed, part...)
		snapshot = binary.LittleEndian.AppendUint32(append(snapshot, part...), crc32.Checksum(summed, castagnoli))
	}
	return snapshot
}

// blocksOf returns all but the last, empty one.
func blocksOf(snapshot []byte) (blocks [][]byte) {
	for rest := snapshot[headerBytes+4:]; len(rest) > 8; {
		n := binary.LittleEndian.Uint32(rest)
		blocks, rest = append(blocks, rest[4:4+n]), rest[8+n:]
	}
	return blocks
}

func TestEveryCutAndFlippedBitIsRefused(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 10})
		c.set(1, 1)
		c.setFor(2, 2, time.Hour)
		snapshot := saved(t, c)
		c.Clear()
		c.set(3, 3)
		for i := range snapshot {
			wantError(t, restoreFrom(c, snapshot[:i]), ErrSnapshot)
			for bit := range 8 {
				snapshot[i] ^= 1 << bit
				wantError(t, restoreFrom(c, snapshot), ErrSnapshot)
				snapshot[i] ^= 1 << bit
			}
			wantContents(t, c, map[int]stamp{3: 3})
		}
	})
}

func TestBlocksCannotBeDroppedRepeatedOrMoved(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 10_000})
		fill(c, 5000)
		snapshot := saved(t, c)
		c.Clear()
		blocks := blocksOf(snapshot)
		if !bytes.Equal(snapshot, seal(snapshot, blocks...)) {
			t.Fatal("the snapshot is not as its format is drawn")
		}
		head, rest := snapshot[:headerBytes+4], snapshot[headerBytes+4:]
		first, second := rest[:len(blocks[0])+8], rest[len(blocks[0])+8:][:len(blocks[1])+8]
		rest = rest[len(first)+len(second):]
		for _, parts := range [][][]byte{{head, first, rest}, {head, second, first, rest}, {head, first, first, second, rest}} {
			wantError(t, restoreFrom(c, slices.Concat(parts...)), ErrSnapshot)
		}
		equal(t, "Len", c.Len(), 0)
	})
}

// A goldenPhone has one layout on every CPU.
type goldenPhone struct {
	Until  int64
	Number [16]byte
}

func TestOtherTypesAreRefused(t *testing.T) {
	o := Options{MaxBytes: 1 << 16}
	snapshot := saved(t, mustNew[int64, goldenPhone](t, o))
	type renamed goldenPhone
	type goldenPhone struct {
		Number [16]byte
		Until  int64
	}
	for _, err := range []error{
		restoreFrom(mustNew[uint64, renamed](t, o), snapshot),
		restoreFrom(mustNew[int64, renamed](t, o), snapshot),
		restoreFrom(mustNew[int64, goldenPhone](t, o), snapshot),
		restoreFrom(mustNewBytes(t, o), snapshot),
		restoreFrom(mustNew[int64, renamed](t, o), saved(t, mustNew[float64, renamed](t, o))),
		restoreFrom(mustNew[int64, renamed](t, o), saved(t, mustNewBytes(t, o))),
	} {
		wantError(t, err, ErrSnapshot)
		wantMessage(t, err, "other key or value types")
	}
}

func TestOtherVersionsAndFilesAreRefused(t *testing.T) {
	c := mustNewBytes(t, Options{MaxBytes: minBytes})
	header := saved(t, c)
	header[len(snapshotMagic)]++
	wantMessage(t, restoreFrom(c, seal(header)), "version 2", "reads 1")
	wantMessage(t, restoreFrom(c, []byte("id,phone\n1,555-0100\n")), "not a cache's snapshot")
}

func TestAClockThatWentBackGivesNoTime(t *testing.T) {
	inBubble(t, Options{TTL: time.Minute}, func(t *testing.T, c subject) {
		c.set(1, 1)
		snapshot := saved(t, c)
		c.Clear()
		binary.LittleEndian.PutUint64(snapshot[headerBytes-8:], uint64(time.Now().Add(time.Hour).UnixMilli()))
		must(t, restoreFrom(c, seal(snapshot, blocksOf(snapshot)...)))
		wantValue(t, c, 1, 1)
		time.Sleep(time.Minute)
		wantValue(t, c, 1, 0)
	})
}

// The golden files are never written again: every release must read them. They were
// saved when a bubble's clock starts, with one entry for ever and one for an hour.
func TestVersion1IsStillRead(t *testing.T) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		t.Skip("the files are from a little-endian CPU")
	}
	synctest.Test(t, func(t *testing.T) {
		o := Options{MaxBytes: 1 << 16}
		c, b := mustNew[int64, goldenPhone](t, o), mustNewBytes(t, o)
		time.Sleep(59 * time.Minute)
		must(t, restoreFrom(c, readFile(t, "testdata/cache-v1.snapshot")))
		must(t, restoreFrom(b, readFile(t, "testdata/bytes-v1.snapshot")))
		equal(t, "the Cache", fmt.Sprint(maps.Collect(c.All())), fmt.Sprint(map[int64]goldenPhone{
			-1: {1 << 40, [16]byte{'+', '1'}},
			7:  {2, [16]byte{15: '9'}},
		}))
		page, _ := b.Get(nil, "/listing/7")
		equal(t, "the page", string(page), "<h1>A bicycle</h1>")
		equal(t, "Len", b.Len(), 2)

		time.Sleep(time.Minute)
		_, phoneKept := c.Get(-1)
		_, emptyKept := b.Get(nil, "")
		equal(t, "what is left", fmt.Sprint(c.Len(), phoneKept, b.Len(), emptyKept), "1 true 1 true")
	})
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// FuzzRestore also tries its input as a block under good checksums, which a fuzzer
// would never find.
func FuzzRestore(f *testing.F) {
	for _, path := range []string{"testdata/cache-v1.snapshot", "testdata/bytes-v1.snapshot"} {
		f.Add(readFile(f, path))
		f.Add(blocksOf(readFile(f, path))[0])
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		o := Options{MaxBytes: 4096}
		c, b := mustNew[int64, goldenPhone](t, o), mustNewBytes(t, o)
		for _, to := range []anyCache{c, b} {
			for _, snapshot := range [][]byte{input, seal(saved(t, to), input)} {
				err := restoreFrom(to, snapshot)
				if err != nil && (!errors.Is(err, ErrSnapshot) || to.Len() > 0) {
					t.Fatalf("the error is %v, and Len is %d", err, to.Len())
				}
				checkShard(t, &c.shards[0])
				checkArena(t, &b.arenas[0])
				must(t, restoreFrom(to, saved(t, to)))
				to.Clear()
			}
		}
	})
}
