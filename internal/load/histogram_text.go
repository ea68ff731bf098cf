package load

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math/bits"
	"sync"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

type histogramEncoder struct {
	compressor *zlib.Writer
	counts     []byte
	out        bytes.Buffer
}

var histogramEncoders = sync.Pool{New: func() any { return &histogramEncoder{compressor: zlib.NewWriter(nil)} }}

// MarshalText encodes the histogram. The library's encoder makes a new
// compressor of 800 KB each time, which for a timeline is most of a test's memory.
func (h Histogram) MarshalText() ([]byte, error) {
	const plainCookie, compressedCookie = 0x1c849313, 0x1c849314
	if h.counts == nil {
		return nil, nil
	}
	e := histogramEncoders.Get().(*histogramEncoder)
	defer histogramEncoders.Put(e)
	e.counts = h.appendCounts(e.counts[:0])
	header := struct {
		Cookie, Length, Offset, Digits uint32
		Lowest, Highest                int64
		Ratio                          float64
	}{plainCookie, uint32(len(e.counts)), 0, uint32(h.counts.SignificantFigures()), 1, longestMicros, 1}

	out, compressor := &e.out, e.compressor
	out.Reset()
	out.Write(make([]byte, 8))
	compressor.Reset(out)
	headerErr := binary.Write(compressor, binary.BigEndian, header)
	_, countsErr := compressor.Write(e.counts)
	err := errors.Join(headerErr, countsErr, compressor.Close())
	binary.BigEndian.PutUint32(out.Bytes(), compressedCookie)
	binary.BigEndian.PutUint32(out.Bytes()[4:], uint32(out.Len()-8))
	return base64.StdEncoding.AppendEncode(nil, out.Bytes()), err
}

// appendCounts appends each bucket's, with a run of empty ones as a negative number.
func (h Histogram) appendCounts(counts []byte) []byte {
	exactBits := 8 // values below 2^8 have a bucket each, and each doubling above has half as many
	if h.counts.SignificantFigures() == int64(fine) {
		exactBits = 11
	}
	next := int64(0)
	h.counts.ForEachBucket(func(micros, n int64) bool {
		doublings := max(bits.Len64(uint64(micros))-exactBits, 0)
		index := int64(doublings)<<(exactBits-1) + micros>>doublings
		if index > next {
			counts = binary.AppendVarint(counts, next-index)
		}
		counts, next = binary.AppendVarint(counts, n), index+1
		return true
	})
	return counts
}

// UnmarshalText takes what MarshalText wrote.
func (h *Histogram) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	counts, err := hdr.DecodePacked(text)
	if err != nil || counts.LowestTrackableValue() != 1 || counts.HighestTrackableValue() != longestMicros ||
		counts.SignificantFigures() < int64(coarse) || counts.SignificantFigures() > int64(fine) {
		return errors.New("a histogram is damaged")
	}
	h.counts = counts
	return nil
}
