package parquet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/rawarray"
)

// parquet-go allocates whatever a footer, a page header or a compressed stream
// claims, and Go cannot recover from running out of memory. This file checks
// those claims before the library sees them.

// bounded is a Thrift reader that refuses lengths longer than its input.
type bounded struct {
	thriftReader
	size int64
}

type thriftReader = thrift.Reader

func newDecoder(r io.Reader, size int64) *thrift.Decoder {
	return thrift.NewDecoder(bounded{new(thrift.CompactProtocol).NewReader(r), size})
}

var errLength = errors.New("a length is larger than the file")

func (b bounded) ReadList() (thrift.List, error) {
	list, err := b.thriftReader.ReadList()
	if int64(list.Size) > b.size {
		return thrift.List{}, errLength
	}
	return list, err
}

func (b bounded) ReadBytes() ([]byte, error) {
	length, err := b.ReadLength()
	if err != nil || int64(length) > b.size {
		return nil, errors.Join(err, errLength)
	}
	content := make([]byte, length)
	_, err = io.ReadFull(b.Reader(), content)
	return content, err
}

func (b bounded) ReadString() (string, error) {
	content, err := b.ReadBytes()
	return string(content), err
}

// vetFooter checks the metadata that ends a file, before its length and "PAR1".
func vetFooter(r io.ReaderAt, size int64) error {
	tail := make([]byte, 8)
	if err := rawarray.Fill(io.NewSectionReader(r, max(size-8, 0), 8), tail); err != nil {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	if string(tail[4:]) == "PARE" {
		return errors.New("this Parquet file is encrypted; save it again without encryption")
	}
	if string(tail[4:]) != magic || length > size-8 {
		return rawarray.ErrTruncated
	}
	var footer format.FileMetaData
	if err := newDecoder(bufio.NewReader(io.NewSectionReader(r, size-8-length, length)), length).Decode(&footer); err != nil {
		return rawarray.Damaged("the footer cannot be read (%v)", err)
	}
	for _, element := range footer.Schema {
		if int(element.NumChildren.V) >= len(footer.Schema) || element.TypeLength.V > maxCell {
			return rawarray.Damaged("the schema claims more than the file can hold")
		}
	}
	return nil
}

const maxCell = 16 << 20

// A pageVetter checks column chunks, reusing its buffers.
type pageVetter struct {
	file             io.ReaderAt
	size             int64
	packed, unpacked []byte
	zstd             *zstd.Decoder
}

// vetChunk also returns about how many bytes reading the chunk holds at once.
func (v *pageVetter) vetChunk(chunk *format.ColumnMetaData, column pq.Node, codec format.CompressionCodec) (held int64, err error) {
	start, length := chunk.DataPageOffset, chunk.TotalCompressedSize
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	if start < 0 || length < 0 || length > v.size-start {
		return 0, rawarray.Damaged("its pages lie outside the file")
	}
	pages := bufio.NewReader(io.NewSectionReader(v.file, start, length))
	decoder := newDecoder(pages, length)
	var dictionary, largest, values int64
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			break
		}
		var header format.PageHeader
		if err := decoder.Decode(&header); err != nil {
			return 0, rawarray.Damaged("a page header cannot be read (%v)", err)
		}
		if err := vetSizes(&header, length); err != nil {
			return 0, err
		}
		v.packed = resize(v.packed, int(header.CompressedPageSize))
		if err := rawarray.Fill(pages, v.packed); err != nil {
			return 0, err
		}
		repeated, err := v.vetPage(&header, column, codec)
		if err != nil {
			return 0, err
		}
		if header.Type == format.DictionaryPage {
			dictionary = int64(header.UncompressedPageSize)
		} else {
			largest = max(largest, unpackedSize(&header)+repeated)
			values += int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)
		}
	}
	if values != chunk.NumValues {
		return 0, rawarray.Damaged("its pages hold %d of %d values", values, chunk.NumValues)
	}
	return dictionary + largest, nil
}

func resize(buffer []byte, length int) []byte {
	if cap(buffer) < length {
		return make([]byte, length)
	}
	return buffer[:length]
}

func vetSizes(header *format.PageHeader, chunkLength int64) error {
	packed := int64(header.CompressedPageSize)
	if packed < 0 || packed > chunkLength || header.UncompressedPageSize < 0 {
		return rawarray.Damaged("a page claims %d bytes", packed)
	}
	return limit.Expansion(packed, unpackedSize(header))
}

func unpackedSize(header *format.PageHeader) int64 {
	values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
	return max(int64(header.UncompressedPageSize), 8*int64(values))
}

// vetPage checks that a page unpacks to its declared size and holds no more values
// than declared. It returns the bytes by which its texts will grow when decoded.
func (v *pageVetter) vetPage(header *format.PageHeader, column pq.Node, codec format.CompressionCodec) (repeated int64, err error) {
	kind := column.Type().Kind()
	values, err := v.valuesOf(header, codec, column.Optional())
	if err == nil {
		err = vetValues(values.content, values.encoding, values.count)
	}
	if err == nil && (kind == pq.ByteArray || kind == pq.FixedLenByteArray && values.encoding != format.Plain) {
		count := int(values.count - header.DataPageHeaderV2.V.NumNulls)
		if values.flags != nil {
			count, err = notNull(values.flags, header.DataPageHeader.V.DefinitionLevelEncoding, count)
		}
		if count < 0 || count > int(values.count) {
			err = errValueCount
		} else if err == nil {
			repeated, err = vetTexts(values.content, values.encoding, count)
		}
	}
	if err != nil {
		return 0, rawarray.Damaged("a page cannot be read (%v)", err)
	}
	return repeated, limit.Expansion(int64(len(v.packed)), repeated)
}

type pageValues struct {
	content  []byte
	encoding format.Encoding
	count    int32  // nulls included
	flags    []byte // which are not null, in a version-1 page that may have some
}

// valuesOf unpacks a page and checks its null flags, which version 2 keeps uncompressed, in front.
func (v *pageVetter) valuesOf(header *format.PageHeader, codec format.CompressionCodec, optional bool) (p pageValues, err error) {
	v1, v2, dictionary := header.DataPageHeader.V, header.DataPageHeaderV2.V, header.DictionaryPageHeader.V
	front := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	if front < 0 || front > min(len(v.packed), int(header.UncompressedPageSize)) {
		return p, errLength
	}
	if v2.IsCompressed.Valid && !v2.IsCompressed.V {
		codec = format.Uncompressed
	}
	content, err := v.unpack(codec, v.packed[front:], int(header.UncompressedPageSize)-front)
	switch {
	case err != nil:
		return p, err
	case header.Type == format.DataPageV2:
		return pageValues{content, v2.Encoding, v2.NumValues, nil}, vetRuns(v.packed[:front], 1, v2.NumValues)
	case header.Type == format.DictionaryPage && dictionary.Encoding != format.PlainDictionary: //nolint:staticcheck // Older files use it for Plain.
		return pageValues{content, dictionary.Encoding, dictionary.NumValues, nil}, nil
	case header.Type != format.DataPage:
		return p, nil
	}
	if p = (pageValues{content, v1.Encoding, v1.NumValues, nil}); optional {
		if p.flags, p.content = cutPrefixed(content); v1.DefinitionLevelEncoding == format.RLE {
			err = vetRuns(p.flags, 1, v1.NumValues)
		}
	}
	return p, err
}

var errPageSize = errors.New("it does not unpack to its declared size")

func (v *pageVetter) unpack(codec format.CompressionCodec, packed []byte, size int) ([]byte, error) {
	if codec == format.Uncompressed || len(packed) == 0 {
		return packed, nil
	}
	v.unpacked = resize(v.unpacked, size)
	var stream io.Reader
	var err error
	switch codec {
	case format.Snappy:
		if claimed, _ := s2.DecodedLen(packed); claimed != size {
			return nil, errPageSize
		}
		return s2.Decode(v.unpacked, packed)
	case format.Lz4Raw:
		n, err := lz4.UncompressBlock(packed, v.unpacked)
		return v.unpacked[:max(n, 0)], err
	case format.Zstd:
		if v.zstd == nil {
			v.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		}
		return v.zstd.DecodeAll(packed, v.unpacked[:0:size])
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(packed))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(packed))
	default:
		err = fmt.Errorf("%v compression is not supported", codec)
	}
	if err == nil && (rawarray.Fill(stream, v.unpacked) != nil || rawarray.End(stream) != nil) {
		err = errPageSize
	}
	return v.unpacked, err
}

// cutPrefixed splits off a block that starts with its own length.
func cutPrefixed(content []byte) (block, rest []byte) {
	if len(content) < 4 {
		return nil, nil
	}
	end := min(4+int64(binary.LittleEndian.Uint32(content)), int64(len(content)))
	return content[4:end], content[end:]
}

var errValueCount = errors.New("it holds more values than declared")

// vetValues checks the encodings in which a few bytes can stand for many values.
func vetValues(content []byte, encoding format.Encoding, count int32) error {
	switch {
	case len(content) == 0:
	case encoding == format.RLEDictionary || encoding == format.PlainDictionary: //nolint:staticcheck // Older files use it.
		return vetRuns(content[1:], uint64(content[0]), count)
	case encoding == format.RLE:
		runs, _ := cutPrefixed(content)
		return vetRuns(runs, 1, count)
	case encoding == format.DeltaBinaryPacked || encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray:
		header := bytes.NewReader(content)
		var total uint64
		for range 3 { // the block size, the miniblocks in a block, the number of values
			total, _ = binary.ReadUvarint(header)
		}
		if total > uint64(max(count, 0)) {
			return errValueCount
		}
	}
	return nil
}

// vetRuns walks runs of width-bit values. Each starts with a number n: if even,
// one value repeats n/2 times; if odd, n/2 groups of eight values follow.
func vetRuns(runs []byte, width uint64, count int32) error {
	const padding = 1 << 12 // writers fill up the last group, some generously
	for left := uint64(max(count, 0)) + padding; len(runs) > 0; {
		n, used := binary.Uvarint(runs)
		values, length := n/2, (width+7)/8
		if n%2 == 1 {
			values, length = min(n/2, 1<<32)*8, min(n/2, 1<<32)*width
		}
		if used <= 0 || values > left {
			return errValueCount
		}
		left -= values
		runs = runs[min(uint64(used)+length, uint64(len(runs))):]
	}
	return nil
}
