package parquet

import (
	"cmp"
	"errors"
	"io"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mlp/mlp/internal/rawarray"
)

// parquet-go's own page reader misreads or refuses files that common programs write:
// fastparquet pads its pages with zeros, and DuckDB gives 32-bit numbers 33-bit
// differences. So pages are cut here, and only their values go to its decoders.

// A pageReader yields the values of a column chunk. It vets each page as it unpacks it.
type pageReader struct {
	*pageStream
	leaf       *pq.Column
	dictionary pq.Dictionary
	entries    []byte // the dictionary's values, end to end
	entryCount int

	left    int     // values in the page, nulls included
	present []byte  // for each of them 1, or 0 for a null; nil in a required column
	indexes []int32 // into the dictionary
	given   int     // of the indexes or, in batches, of the decoded values
	stored  pq.ValueReader
	decoded encoding.Values
	buffer  [64]pq.Value
	values  []pq.Value // read from stored, and not yet given
}

var (
	errFewValues = errors.New("a page holds fewer values than declared")
	errIndex     = undecodable(errors.New("an index lies outside the dictionary"))
)

func undecodable(cause error) error {
	return rawarray.Damaged("its values end early or cannot be decoded (%v)", cause)
}

// nextValue returns a value whose bytes last until the next call.
func (p *pageReader) nextValue() (v pq.Value, err error) {
	if err := p.needPage(); err != nil {
		return v, err
	}
	if p.left--; p.present != nil {
		null := p.present[0] == 0
		if p.present = p.present[1:]; null {
			return v, nil
		}
	}
	if p.stored == nil {
		index := p.indexes[p.given]
		if p.given++; index < 0 || int(index) >= p.entryCount {
			return v, errIndex
		}
		return p.dictionary.Index(index), nil
	}
	if len(p.values) == 0 {
		n, err := p.stored.ReadValues(p.buffer[:])
		if p.values = p.buffer[:n]; n == 0 {
			return v, undecodable(cmp.Or(err, io.ErrUnexpectedEOF))
		}
	}
	v, p.values = p.values[0], p.values[1:]
	return v, nil
}

// needPage moves on, if need be, to a page that has values left.
func (p *pageReader) needPage() error {
	for p.left == 0 {
		header, err := p.nextHeader()
		if errors.Is(err, io.EOF) {
			return undecodable(err)
		} else if err != nil {
			return err
		}
		page, _, err := p.readPage(header, p.leaf)
		if err != nil {
			return err
		}
		if err := p.decodePage(header, page); err != nil {
			return undecodable(err)
		}
	}
	return nil
}

func (p *pageReader) decodePage(header *format.PageHeader, page pageValues) (err error) {
	if page.count == 0 {
		return nil
	}
	kind, count := p.leaf.Type(), int(page.count)
	if header.Type == format.DictionaryPage {
		values, err := decode(kind, kind.NewValues(nil, nil), page, count)
		if err == nil {
			p.entries, _ = values.Data()
			p.dictionary, p.entryCount = kind.NewDictionary(0, count, values), count
		}
		return err
	}
	if p.present, count, err = page.presence(); err != nil {
		return err
	}
	p.left, p.given, p.values, p.stored = int(page.count), 0, nil, nil
	switch {
	case count == 0:
	case page.encoding == format.RLEDictionary || page.encoding == format.PlainDictionary: //nolint:staticcheck // Older files use it.
		if p.indexes, err = pq.RLEDictionary.DecodeInt32(p.indexes[:0], page.content); err == nil && len(p.indexes) < count {
			return errFewValues
		}
	default:
		if p.decoded, err = decode(kind, kind.NewValues(p.decoded.Data()), page, count); err == nil {
			p.stored = kind.NewPage(0, count, p.decoded).Values()
		}
	}
	return err
}

// decode returns a page's count values, in the memory of room if that is enough.
func decode(t pq.Type, room encoding.Values, page pageValues, count int) (values encoding.Values, err error) {
	kind, content := t.Kind(), page.content
	bits := map[pq.Kind]int{pq.Boolean: 1, pq.Int32: 32, pq.Int64: 64, pq.Int96: 96, pq.Float: 32, pq.Double: 64, pq.FixedLenByteArray: 8 * t.Length()}
	size := (int64(count)*int64(bits[kind]) + 7) / 8
	switch {
	case page.encoding == format.Plain && kind == pq.ByteArray:
		content = content[:len(content)-len(afterPlainTexts(content, count))]
	case page.encoding == format.Plain:
		content = content[:min(size, int64(len(content)))]
	}
	if page.encoding == format.DeltaBinaryPacked && kind == pq.Int32 {
		values, err = decodeWideDeltas(content)
	} else {
		values, err = t.Decode(room, content, pq.LookupEncoding(page.encoding))
	}
	if data, offsets := values.Data(); err == nil && (int64(len(data)) < size || kind == pq.ByteArray && len(offsets) != count+1) {
		err = errFewValues
	}
	return values, err
}

// decodeWideDeltas sums in 64 bits, whose low 32 are right whether or not the writer wrapped around.
func decodeWideDeltas(content []byte) (encoding.Values, error) {
	wide, err := pq.DeltaBinaryPacked.DecodeInt64(nil, content)
	narrow := make([]int32, len(wide))
	for i, x := range wide {
		narrow[i] = int32(x)
	}
	return encoding.Int32Values(narrow), err
}
