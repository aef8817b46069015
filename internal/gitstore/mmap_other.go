//go:build !unix

package gitstore

import (
	"io"
	"os"
)

func mapFile(file *os.File, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(file, data)
	return data, err
}

func unmap([]byte) error { return nil }
