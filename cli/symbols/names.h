/* Turns a linker's name into the one that the programmer wrote. */
#ifndef CLI_SYMBOLS_NAMES_H
#define CLI_SYMBOLS_NAMES_H

#include <stdbool.h>

/* Demangles C++, Rust and Fortran module procedures, drops the suffixes of compilers' clones and gives GMP's
 * symbols their manual names. *variant becomes the processor that this copy is for, or NULL. Free both with
 * g_free. */
char *name_of_symbol(const char *symbol, char **variant);

/* Whether the symbol is a function's rarely run part, which the compiler moved away from the rest. */
bool symbol_is_cold_part(const char *symbol);

#endif
