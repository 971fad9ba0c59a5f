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
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/mlp/mlp/internal/rawarray"
)

// A pageStream brings the pages of a column chunk, in turn, into a vetter's buffers.
type pageStream struct {
	vetter  *pageVetter
	section *io.SectionReader
	in      *bufio.Reader // of section
	decoder *thrift.Decoder
	codec   format.CompressionCodec
}

func (v *pageVetter) pagesOf(chunk *format.ColumnMetaData) (*pageStream, error) {
	start, length := chunk.DataPageOffset, chunk.TotalCompressedSize
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	if start < 0 || length < 0 || length > v.size-start {
		return nil, rawarray.Damaged("its pages lie outside the file")
	}
	section := io.NewSectionReader(v.file, start, length)
	in := bufio.NewReader(section)
	return &pageStream{v, section, in, newDecoder(in, length), chunk.Codec}, nil
}

// nextHeader returns io.EOF after the last. Call readPage or skipPage next.
func (s *pageStream) nextHeader() (*format.PageHeader, error) {
	if _, err := s.in.Peek(1); err != nil {
		return nil, err
	}
	header := new(format.PageHeader)
	if err := s.decoder.Decode(header); err != nil {
		return nil, rawarray.Damaged("a page header cannot be read (%v)", err)
	}
	return header, s.vetter.vetSizes(header, s.section.Size())
}

// readPage returns what vetPage does. The values last until the vetter's next page.
func (s *pageStream) readPage(header *format.PageHeader, column pq.Node) (_ pageValues, repeated int64, _ error) {
	v := s.vetter
	v.packed = resize(v.packed, int(header.CompressedPageSize))
	if err := rawarray.Fill(s.in, v.packed); err != nil {
		return pageValues{}, 0, err
	}
	return v.vetPage(header, column, s.codec)
}

func (s *pageStream) skipPage(header *format.PageHeader) error {
	end, err := s.section.Seek(int64(header.CompressedPageSize)-int64(s.in.Buffered()), io.SeekCurrent)
	if s.in.Reset(s.section); err == nil && end > s.section.Size() {
		return rawarray.ErrTruncated
	}
	return err
}

type pageValues struct {
	content  []byte
	encoding format.Encoding
	count    int32 // nulls included
	optional bool
	flags    []byte // which are not null, if optional
}

// presence returns 1 for each value and 0 for each null, or nil if there can be no
// nulls, and the number of values.
func (p pageValues) presence() (flags []byte, values int, err error) {
	count := int(p.count)
	switch {
	case count < 0:
		return nil, 0, errValueCount
	case !p.optional:
		return nil, count, nil
	}
	if flags, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(nil, p.flags); err != nil || len(flags) < count {
		return nil, 0, errFewValues
	}
	return flags, count - bytes.Count(flags[:count], []byte{0}), nil
}

// valuesOf unpacks a page and checks its null flags, which version 2 keeps uncompressed, in front.
func (v *pageVetter) valuesOf(header *format.PageHeader, codec format.CompressionCodec, optional bool) (p pageValues, err error) {
	v1, v2, dictionary := header.DataPageHeader.V, header.DataPageHeaderV2.V, header.DictionaryPageHeader.V
	front := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	if v2.RepetitionLevelsByteLength < 0 || v2.DefinitionLevelsByteLength < 0 || front < 0 || front > min(len(v.packed), int(header.UncompressedPageSize)) {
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
		flags := v.packed[v2.RepetitionLevelsByteLength:front]
		return pageValues{content, v2.Encoding, v2.NumValues, optional, flags}, vetRuns(flags, 1, v2.NumValues)
	case header.Type == format.DictionaryPage: // It is plain, whatever an older file calls that.
		return pageValues{content: content, encoding: format.Plain, count: dictionary.NumValues}, nil
	case header.Type != format.DataPage:
		return p, nil
	}
	p = pageValues{content, v1.Encoding, v1.NumValues, optional, nil}
	switch {
	case !optional:
	case v1.DefinitionLevelEncoding == format.RLE:
		p.flags, p.content = cutPrefixed(content)
		err = vetRuns(p.flags, 1, v1.NumValues)
	default:
		err = fmt.Errorf("nulls in the encoding %v are not supported", v1.DefinitionLevelEncoding)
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
	case format.Lz4Raw, format.Lz4: // fastparquet gives a raw block the older name.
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
