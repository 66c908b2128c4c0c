// Linked into a program, it moves .eh_frame to another segment than its index, as in NVIDIA's
// libraries. Clang's assembler refuses it.
#ifndef __clang__
__asm__(".pushsection .eh_frame, \"aw\", @progbits\n.popsection");
#endif

extern int unused;  // C allows no empty file
