#pragma once

// Defines `symbol` as the text of a file on the include path. The assembler copies the file in, so
// that neither CMake nor the Makefile needs a step for it.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSWEEP_EMBED(symbol, path)                                             \
  asm(".pushsection .rodata\n.global " #symbol "\n.hidden " #symbol "\n" #symbol \
      ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                          \
  extern "C" __attribute__((visibility("hidden"))) const char symbol[]
// NOLINTEND(bugprone-macro-parentheses)
