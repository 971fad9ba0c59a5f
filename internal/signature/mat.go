package signature

import (
	"bytes"
	"encoding/binary"
	"regexp"
)

// IsMAT reports whether head starts a file saved by MATLAB or Octave, in a version
// that package matfile reads or names.
func IsMAT(head []byte) bool {
	return MAT4Order(head) != nil || MAT5Order(head) != nil || IsOctaveText(head) || IsOctaveBinary(head) ||
		bytes.HasPrefix(head, []byte("MATLAB 5.0 MAT-file"))
}

// A MAT4Header precedes each matrix of a level-4 file. Type's four decimal digits are the
// byte order (0 little, 1 big), zero, the element type (0 to 5) and the form (0 to 2).
type MAT4Header struct{ Type, Rows, Columns, Imaginary, NameLength int32 }

// MaxMATName is the most bytes in a variable's name.
const MaxMATName = 4096

// MAT4Order returns the byte order in which head is a plausible level-4 header, or
// nil. The format has no magic number.
func MAT4Order(head []byte) binary.ByteOrder {
	for digit, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var h MAT4Header
		if _, err := binary.Decode(head, order, &h); err != nil {
			return nil
		}
		rest := int(h.Type) - 1000*digit
		if rest >= 0 && rest/10 <= 5 && rest%10 <= 2 && h.Rows >= 0 && h.Columns >= 0 &&
			(h.Imaginary == 0 || h.Imaginary == 1) && h.NameLength > 1 && h.NameLength <= MaxMATName {
			return order
		}
	}
	return nil
}

// A level-5 file (MATLAB 5 to 7) starts with 124 bytes of text and offsets,
// its version, and "MI" written as a 16-bit number.
const (
	MAT5HeaderBytes = 128
	MATVersion5     = 0x0100
	MATVersion73    = 0x0200
)

// MAT5Order returns the byte order of a level-5 header, or nil if head is not one.
func MAT5Order(head []byte) binary.ByteOrder {
	if len(head) < MAT5HeaderBytes {
		return nil
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		version := order.Uint16(head[124:])
		if order.Uint16(head[126:]) == 'M'<<8|'I' && (version == MATVersion5 || version == MATVersion73) {
			return order
		}
	}
	return nil
}

var octaveStart = regexp.MustCompile(`\A(?:[#%].*\n|\r?\n)*[#%] name: .*\n[#%] type: `)

// IsOctaveText reports whether head starts a file in Octave's text format.
func IsOctaveText(head []byte) bool { return octaveStart.Match(head) }

// IsOctaveBinary reports whether head starts a file in Octave's own binary format.
func IsOctaveBinary(head []byte) bool { return bytes.HasPrefix(head, []byte("Octave-1-")) }
