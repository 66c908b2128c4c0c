// Spends its time in a function without a frame, on a goroutine of its own. Only about a fifth of the
// samples fall into stir, so it runs for long enough to give that over a hundred.
package main

func stir(sum uint64) uint64 {
	return (sum ^ (sum >> 7)) * 0x9e3779b97f4a7c15 / (sum | 1)
}

//go:noinline
func hot(sum uint64) uint64 {
	for round := 0; round < 1000; round++ {
		sum += stir(sum)
	}
	return sum
}

//go:noinline
func middle() (sum uint64) {
	for round := uint64(1); round < 120000; round++ {
		sum += hot(round)
	}
	return
}

func worker(done chan uint64) {
	done <- middle()
}

func main() {
	done := make(chan uint64)
	go worker(done)
	println(<-done)
}
