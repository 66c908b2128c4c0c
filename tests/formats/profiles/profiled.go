// Writes a profile of each kind into the current folder.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte
var dropped []byte

//go:noinline
func keep() { kept = append(kept, make([]byte, 1<<20)) }

//go:noinline
func drop() { dropped = make([]byte, 1<<16) }

//go:noinline
func spin(length time.Duration) {
	for start := time.Now(); time.Since(start) < length; {
	}
}

//go:noinline
func contend() {
	var lock sync.Mutex
	done := make(chan bool)
	lock.Lock()
	go func() {
		lock.Lock()
		done <- true
	}()
	time.Sleep(100 * time.Millisecond)
	lock.Unlock()
	<-done
}

func create(name string) *os.File {
	file, err := os.Create(name + ".pprof")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	pprof.StartCPUProfile(create("cpu"))
	spin(300 * time.Millisecond)
	pprof.StopCPUProfile()
	for i := 0; i < 8; i++ {
		keep()
		drop()
	}
	contend()
	dropped = nil
	runtime.GC()
	runtime.GC()
	for _, kind := range []string{"heap", "block", "mutex", "goroutine"} {
		pprof.Lookup(kind).WriteTo(create(kind), 0)
	}
}
