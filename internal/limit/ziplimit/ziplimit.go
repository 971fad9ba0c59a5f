// Package ziplimit holds zip files to a limit. It is apart from package limit, which a program
// that only predicts imports, since importing archive/zip links a compressor.
package ziplimit

import (
	"archive/zip"

	"github.com/mlp/mlp/internal/limit"
)

// Check applies [limit.Limit.Expansion] to a zip file of the given size.
// archive/zip holds each member to the size it declares.
func Check(l limit.Limit, archive *zip.Reader, size int64) error {
	var total float64
	for _, file := range archive.File {
		total += float64(file.UncompressedSize64)
	}
	return l.Expansion(size, int64(min(total, 1<<62)))
}
