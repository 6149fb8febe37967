// Package kernel holds the hot loops that are worth writing in assembly. Each has a Go twin, which
// runs on other processors and under the purego build tag, and is the reference in tests.
//
// The assembly has no frame and leaves SP alone, so that a fault on a mapped file inside it becomes
// a panic that can be recovered.
package kernel

// useAVX2 chooses the assembly. Tests turn it off to run the twins.
var useAVX2 = hasAVX2()
