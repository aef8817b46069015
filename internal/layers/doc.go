// Package layers has no code. Its test holds the other packages to the floors
// that docs/architecture.md describes.
package layers
