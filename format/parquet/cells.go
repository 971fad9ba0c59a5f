package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

// A converter gives a value that is not null the meaning it would have in a CSV file.
// Floats need none.
type converter func(pq.Value) tabular.Cell

const daySeconds = 24 * 60 * 60

func converterFor(t pq.Type) converter {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		return func(v pq.Value) tabular.Cell { return decimalCell(v, logical.Scale) }
	case *format.DateType:
		return func(v pq.Value) tabular.Cell { return tabular.TimeCell(time.Unix(integer(v)*daySeconds, 0)) }
	case *format.TimeType:
		return func(v pq.Value) tabular.Cell {
			return tabular.TextCell(instant(v, logical.Unit).UTC().Format("15:04:05.999999999"))
		}
	case *format.TimestampType:
		return func(v pq.Value) tabular.Cell { return tabular.TimeCell(instant(v, logical.Unit)) }
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedCell
		}
	case *format.UUIDType:
		return func(v pq.Value) tabular.Cell {
			b := v.ByteArray()
			return tabular.TextCell(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
		}
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return intervalCell
	}
	return plainCell
}

// intervalCell adds months, days and milliseconds up to days. A month has 30, as in SQL databases.
func intervalCell(v pq.Value) tabular.Cell {
	part := func(i int) float64 { return float64(binary.LittleEndian.Uint32(v.ByteArray()[4*i:])) }
	return tabular.NumberCell(30*part(0) + part(1) + part(2)/(1000*daySeconds))
}

// durationConverter gives days, as a spreadsheet does. pyarrow stores a count of the
// frame's units, and fastparquet a time of day, in microseconds, that may pass midnight.
func durationConverter(t pq.Type, unit time.Duration) converter {
	if t.LogicalType() != nil {
		if _, clock := t.LogicalType().Value.(*format.TimeType); clock {
			unit = time.Microsecond
		}
	}
	inADay := float64(daySeconds * time.Second / unit)
	return func(v pq.Value) tabular.Cell { return tabular.NumberCell(float64(integer(v)) / inADay) }
}

func instant(v pq.Value, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(integer(v))
	case *format.MicroSeconds:
		return time.UnixMicro(integer(v))
	}
	return time.Unix(0, integer(v))
}

func integer(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedCell(v pq.Value) tabular.Cell {
	switch {
	case v.Kind() == pq.Int32:
		return tabular.IntCell(int64(v.Uint32()))
	case v.Int64() >= 0:
		return tabular.IntCell(v.Int64())
	}
	return tabular.TextCell(strconv.FormatUint(v.Uint64(), 10))
}

func plainCell(v pq.Value) tabular.Cell {
	switch v.Kind() {
	case pq.Boolean:
		if v.Boolean() {
			return tabular.TextCell("True")
		}
		return tabular.TextCell("False")
	case pq.Int32, pq.Int64:
		return tabular.IntCell(integer(v))
	case pq.Int96: // Spark's timestamp: nanoseconds of the day, then a Julian day
		const julianEpoch = 2440588
		words := v.Int96()
		return tabular.TimeCell(time.Unix((int64(words[2])-julianEpoch)*daySeconds, int64(words[1])<<32|int64(words[0])))
	default:
		if !utf8.Valid(v.ByteArray()) {
			return tabular.TextCell(hex.EncodeToString(v.ByteArray()))
		}
		return tabular.TextCell(string(v.ByteArray()))
	}
}

func float16Cell(v pq.Value) tabular.Cell {
	return tabular.NumberCell(float64(rawarray.Float16(binary.LittleEndian.Uint16(v.ByteArray()))))
}

// decimalCell gives unscaled × 10^−scale. As bytes, unscaled is big-endian two's complement.
func decimalCell(v pq.Value, scale int32) tabular.Cell {
	unscaled := new(big.Int)
	if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
		unscaled.SetInt64(integer(v))
	} else if b := v.ByteArray(); unscaled.SetBytes(b).Bit(max(8*len(b)-1, 0)) == 1 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	if scale == 0 { // Databases store their ids so.
		return tabular.TextCell(unscaled.String())
	}
	x, _ := strconv.ParseFloat(unscaled.String()+"e"+strconv.Itoa(-int(scale)), 64) // Out of range is ±Inf.
	return tabular.NumberCell(x)
}
