/* The text of a run's stored symbols. doc/recording.md describes it. */
#ifndef CLI_SYMBOLS_STORE_H
#define CLI_SYMBOLS_STORE_H

#include "cli/symbols/table.h"

#define SYMBOLS_FILE "symbols"

enum store_state { STORE_SOUND, STORE_DAMAGED, STORE_NEWER };

GString *store_print(struct symbols *symbols);

/* Overwrites text, which may hold anything but has a NUL after its last byte. Unless the result is
 * STORE_SOUND, the caller must discard what was added to symbols. */
enum store_state store_parse(struct symbols *symbols, char *text, size_t bytes);

#endif
