/* Numbers for people. The result is a value, so `printf("%s", format_ns(time_ns).text)` needs no freeing. */
#ifndef CLI_UTIL_UNITS_H
#define CLI_UTIL_UNITS_H

#include <stdint.h>

struct short_text {
    char text[32];
};

/* Three digits and a unit: "42 ns", "1.50 us", "12.3 ms", "456 s". */
struct short_text format_ns(uint64_t ns);

/* "2,100,001" */
struct short_text format_count(uint64_t count);

/* "512 bytes", "1.5 MiB" */
struct short_text format_bytes(uint64_t bytes);

/* "12.3%" */
struct short_text format_percent(double percent);

/* Three digits or more, and no exponent: "0.731", "12.3", "4567". */
struct short_text format_real(double value);

/* 0 when whole is. */
double percent_of(uint64_t part, uint64_t whole);

#endif
