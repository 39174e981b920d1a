/* The places in the source that the instructions of one module stand for, in LLVM's terms. */
#ifndef CLI_PGO_LLVM_PLACES_H
#define CLI_PGO_LLVM_PLACES_H

#include "cli/model/model.h"
#include "cli/pgo/profile/samples.h"

typedef struct places Places;

/* Adds to listings, unless that is NULL, the listing of each function that it meets. */
struct places *places_open(const struct module *module, struct samples *listings, GError **error);
void places_free(struct places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

bool places_are_clangs(const struct places *places);

/* Fills in up to SAMPLE_MAX_DEPTH frames and returns how many: 0 for an instruction with no usable line. */
unsigned places_at(struct places *places, uint64_t address, struct sample_frame *frames);

/* Warns of what the answers so far lacked. Fails if a listing is of a file that is newer than the module. */
bool places_check(const struct places *places, GError **error);

/* The name by which LLVM looks a function up, interned. */
const char *places_function_name(const char *symbol);

#endif
