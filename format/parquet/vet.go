package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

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
	limit            limit.Limit
	file             io.ReaderAt
	size             int64
	packed, unpacked []byte
	zstd             *zstd.Decoder
}

// vetChunk checks the headers of a chunk's pages, and returns about how many bytes reading
// it holds at once. It unpacks only texts that share prefixes, whose size no header gives.
func (v *pageVetter) vetChunk(chunk *format.ColumnMetaData, column pq.Node) (held int64, err error) {
	pages, err := v.pagesOf(chunk)
	if err != nil {
		return 0, err
	}
	var dictionary, largest, values int64
	for {
		header, err := pages.nextHeader()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, err
		}
		var repeated int64
		if header.DataPageHeader.V.Encoding == format.DeltaByteArray || header.DataPageHeaderV2.V.Encoding == format.DeltaByteArray {
			_, repeated, err = pages.readPage(header, column)
		} else {
			err = pages.skipPage(header)
		}
		if err != nil {
			return 0, err
		}
		if header.Type == format.DictionaryPage {
			dictionary = int64(header.UncompressedPageSize)
		} else {
			largest = max(largest, unpackedSize(header)+repeated)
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

func (v *pageVetter) vetSizes(header *format.PageHeader, chunkLength int64) error {
	packed := int64(header.CompressedPageSize)
	if packed < 0 || packed > chunkLength || header.UncompressedPageSize < 0 {
		return rawarray.Damaged("a page claims %d bytes", packed)
	}
	return v.limit.Expansion(packed, unpackedSize(header))
}

func unpackedSize(header *format.PageHeader) int64 {
	values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
	return max(int64(header.UncompressedPageSize), 8*int64(values))
}

// vetPage unpacks the page in v.packed, and checks that it has its declared size and no more
// values than declared. It also returns the bytes by which its texts will grow when decoded.
func (v *pageVetter) vetPage(
	header *format.PageHeader, column pq.Node, codec format.CompressionCodec,
) (values pageValues, repeated int64, err error) {
	kind := column.Type().Kind()
	values, err = v.valuesOf(header, codec, column.Optional())
	if err == nil {
		err = vetValues(values.content, values.encoding, values.count)
	}
	if err == nil && (kind == pq.ByteArray || kind == pq.FixedLenByteArray && values.encoding != format.Plain) {
		var count int
		if _, count, err = values.presence(); err == nil {
			repeated, err = vetTexts(values.content, values.encoding, count)
		}
	}
	if err != nil {
		return values, 0, rawarray.Damaged("a page cannot be read (%v)", err)
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(v.packed) {
		return values, 0, rawarray.Damaged("a page does not match its checksum")
	}
	return values, repeated, v.limit.Expansion(int64(len(v.packed)), repeated)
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
