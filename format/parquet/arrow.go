package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"time"
)

// arrowDurations gives the unit of each column of durations in the schema that Arrow's writers
// store under ARROW:schema. That is a FlatBuffer of the Message in Arrow's Message.fbs and
// Schema.fbs. A damaged one panics, as parquet-go does.
func arrowDurations(encoded string) map[string]time.Duration {
	const (
		messageHeader, schemaFields                   = 2, 1 // the slots of fields
		fieldName, fieldKind, fieldType, durationUnit = 0, 2, 3, 0
		durationKind, milliseconds                    = 18, 1
	)
	b, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(b) < 8 {
		return nil
	}
	if binary.LittleEndian.Uint32(b) == 1<<32-1 { // a marker that early writers lack
		b = b[4:]
	}
	f, units := flatBuffer(b[4:]), map[string]time.Duration{}
	fields := f.follow(f.slot(f.follow(f.slot(f.follow(0), messageHeader)), schemaFields))
	for i := range f.number(fields) {
		field := f.follow(fields + 4 + 4*i)
		if kind := f.slot(field, fieldKind); kind == 0 || f[kind] != durationKind {
			continue
		}
		name, unit := f.follow(f.slot(field, fieldName)), milliseconds
		if at := f.slot(f.follow(f.slot(field, fieldType)), durationUnit); at != 0 {
			unit = int(f[at])
		}
		units[string(f[name+4:][:f.number(name)])] = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}[unit]
	}
	return units
}

type flatBuffer []byte

func (f flatBuffer) number(at int) int { return int(int32(binary.LittleEndian.Uint32(f[at:]))) }

// follow returns the place that an offset points to.
func (f flatBuffer) follow(at int) int { return at + f.number(at) }

// slot returns the place of a table's field, or 0 if it has its default.
func (f flatBuffer) slot(table, field int) int {
	vtable, entry := f[table-f.number(table):], 4+2*field
	if entry >= int(binary.LittleEndian.Uint16(vtable)) || binary.LittleEndian.Uint16(vtable[entry:]) == 0 {
		return 0
	}
	return table + int(binary.LittleEndian.Uint16(vtable[entry:]))
}
