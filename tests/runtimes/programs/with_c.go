// Makes a C linker link hot.go, and spends some time in C first.
package main

/*
unsigned long spin_in_c(void) {
	volatile unsigned long sum = 0;
	for (long i = 0; i < 200000000; ++i) sum += i;
	return sum;
}
*/
import "C"

func init() {
	println(C.spin_in_c())
}
