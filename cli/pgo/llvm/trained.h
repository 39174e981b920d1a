/* The listings that `pgo train` left beside the objects of one program or library. */
#ifndef CLI_PGO_LLVM_TRAINED_H
#define CLI_PGO_LLVM_TRAINED_H

#include "cli/pgo/profile/samples.h"

struct trained *trained_new(void);
void trained_free(struct trained *trained);

/* Reads those that a unit's DW_AT_producer names, if it names any. False if they cannot be read. */
bool trained_add_unit(struct trained *trained, const char *producer);

/* Turns a listing of the text as written into its expanded form, if that is known. */
void trained_expand(const struct trained *trained, struct listing *listing);

#endif
