//go:build unix

package cli

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockFile creates a file and holds it until unlock or the end of the process, however that
// comes. It returns errLocked if another process holds it.
func lockFile(name string) (unlock func(), _ error) {
	for {
		f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		// Any other failure is a file system without locks, on which training must still work.
		if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
			_ = f.Close() // nothing was written
			return nil, errLocked
		}
		if named, _ := os.Stat(name); os.SameFile(named, statOf(f)) {
			return func() {
				_ = os.Remove(name) // if it stays, it is empty and stops no one
				_ = f.Close()
			}, nil
		}
		_ = f.Close() // its last holder removed it after it was opened here
	}
}
