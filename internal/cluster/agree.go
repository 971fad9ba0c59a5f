package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// Agree reports a process whose settings, data or kernels are not those of rank 0. The
// settings and the data are compared as JSON.
func Agree(g Group, settings, data any, kernels string) error {
	type run struct{ Settings, Data, Kernels string }
	settingsText, badSettings := json.Marshal(settings)
	dataText, badData := json.Marshal(data)
	all, err := Gather(g, run{string(settingsText), string(dataText), kernels})
	if err = cmp.Or(badSettings, badData, err); err != nil {
		return err
	}
	for rank, its := range all {
		switch first := all[0]; {
		case its.Settings != first.Settings:
			return Mismatch(rank, "settings")
		case its.Data != first.Data:
			return Mismatch(rank, "columns, validation rows or starting weights")
		case its.Kernels != first.Kernels:
			return fmt.Errorf("rank %d has the %s kernels, but rank 0 has %s; set MLP_KERNEL in all to ones that every processor has",
				rank, its.Kernels, first.Kernels)
		}
	}
	return nil
}

// Mismatch is the error for a process whose run differs from that of rank 0.
func Mismatch(rank int, what string) error {
	return fmt.Errorf("rank %d has other %s than the rest; give every process the same command and the same files", rank, what)
}
