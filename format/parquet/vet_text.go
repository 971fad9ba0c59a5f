package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
)

// parquet-go allocates the sum of a page's lengths of text before it checks them, and
// prints a warning of its own if they are not as many as the page has values.

var errTexts = errors.New("its texts are not as many or as long as declared")

// vetTexts checks a page of so many texts, and returns the bytes that they take beyond its own.
func vetTexts(content []byte, encoding format.Encoding, count int) (repeated int64, _ error) {
	if count == 0 && len(content) == 0 {
		return 0, nil
	}
	var prefixes, lengths []int32
	switch encoding {
	case format.Plain:
		return 0, vetPlainTexts(content, count)
	case format.DeltaByteArray: // each text starts with a prefix of the one before
		if prefixes, content = cutDeltas(content, count); len(prefixes) != count {
			return 0, errTexts
		}
	case format.DeltaLengthByteArray:
	default:
		return 0, nil
	}
	if lengths, content = cutDeltas(content, count); len(lengths) != count || content == nil {
		return 0, errTexts
	}
	left, before := int64(len(content)), int64(0)
	for i, length := range lengths {
		var prefix int64
		if prefixes != nil {
			prefix = int64(prefixes[i])
		}
		if left -= int64(length); length < 0 || left < 0 || prefix < 0 || prefix > before {
			return 0, errTexts
		}
		repeated, before = repeated+prefix, prefix+int64(length)
	}
	return repeated, nil
}

func vetPlainTexts(content []byte, count int) error {
	if rest := afterPlainTexts(content, count); rest == nil || len(bytes.TrimLeft(rest, "\x00")) > 0 { // a writer may pad a page with zeros
		return errTexts
	}
	return nil
}

// afterPlainTexts returns what follows so many texts, or nil if they are not all there.
func afterPlainTexts(content []byte, count int) []byte {
	for range count {
		if len(content) < 4 || int64(binary.LittleEndian.Uint32(content)) > int64(len(content)-4) {
			return nil
		}
		_, content = cutPrefixed(content)
	}
	return content
}

// cutDeltas decodes the count numbers that content starts with, or returns nil and nil.
// They are a header, then blocks: a number, each miniblock's bits a value, the miniblocks.
func cutDeltas(content []byte, count int) (values []int32, rest []byte) {
	r := bytes.NewReader(content)
	var header [4]uint64 // values in a block, miniblocks in a block, values in all, the first
	for i := range header {
		header[i], _ = binary.ReadUvarint(r)
	}
	block, miniblocks := header[0], header[1]
	if header[2] != uint64(count) || block > 1<<16 || miniblocks == 0 || miniblocks > block {
		return nil, nil
	}
	rest, each := content[len(content)-r.Len():], int(block/miniblocks)
	for left := count - 1; left > 0; {
		_, used := binary.Uvarint(rest)
		if used <= 0 || len(rest) < used+int(miniblocks) {
			return nil, nil
		}
		widths := rest[used:][:miniblocks]
		for rest = rest[used+len(widths):]; left > 0 && len(widths) > 0; left, widths = left-each, widths[1:] {
			if widths[0] > 32 {
				return nil, nil
			}
			rest = rest[min(len(rest), each*int(widths[0])/8):]
		}
	}
	values, err := new(delta.BinaryPackedEncoding).DecodeInt32(nil, content)
	if err != nil {
		return nil, nil
	}
	return values, rest
}
