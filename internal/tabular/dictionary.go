package tabular

import "hash/maphash"

// A dictionary numbers the distinct texts of a column. It holds no pointer per
// text, so a million ids cost little more than their bytes and nothing to the
// garbage collector.
type dictionary struct {
	bytes  []byte
	ends   []int   // entry i is bytes[ends[i-1]:ends[i]]
	counts []int32 // cells per entry
	slots  []int32 // open addressing: an entry plus one, or zero
}

var dictionarySeed = maphash.MakeSeed()

func (d *dictionary) size() int { return len(d.ends) }

func (d *dictionary) entry(i int) []byte {
	if i == 0 {
		return d.bytes[:d.ends[0]]
	}
	return d.bytes[d.ends[i-1]:d.ends[i]]
}

// add counts one cell and returns its entry.
func (d *dictionary) add(text []byte) int {
	if 2*d.size() >= len(d.slots) {
		// It grows fast at first, which spares each chunk most of the rehashing.
		d.slots = make([]int32, max(8, min(8*len(d.slots), 1<<15), 2*len(d.slots)))
		for i := range d.ends {
			*d.slot(d.entry(i)) = int32(i + 1)
		}
	}
	slot := d.slot(text)
	if *slot == 0 {
		d.bytes = append(d.bytes, text...)
		d.ends = append(d.ends, len(d.bytes))
		d.counts = append(d.counts, 0)
		*slot = int32(d.size())
	}
	d.counts[*slot-1]++
	return int(*slot - 1)
}

func (d *dictionary) slot(text []byte) *int32 {
	mask := uint64(len(d.slots) - 1)
	for at := maphash.Bytes(dictionarySeed, text); ; at++ {
		slot := &d.slots[at&mask]
		if *slot == 0 || string(d.entry(int(*slot-1))) == string(text) {
			return slot
		}
	}
}
