/* Moves saved samples to the lines where their code is today. */
#ifndef CLI_PGO_LLVM_REMAP_H
#define CLI_PGO_LLVM_REMAP_H

#include "cli/pgo/fit/fit.h"
#include "cli/pgo/profile/samples.h"

typedef struct remapping Remapping;

/* today holds only listings. Both must outlive the result. */
struct remapping *remapping_new(const struct samples *saved, const struct samples *today);
void remapping_free(struct remapping *remapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remapping, remapping_free)

/* How well the function of a saved frame fits. */
enum fit_grade remapping_grade(struct remapping *remapping, const struct sample_frame *frame);

/* Moves a saved count's frames; false if one of their lines has changed. A frame in a function that today's
 * listings lack is left alone: it belongs to another unit, and still counts towards what is hot. */
bool remapping_move(struct remapping *remapping, struct sample_frame *frames, unsigned depth);

/* All the counts that can be moved. */
struct samples *remapping_apply(struct remapping *remapping);

#endif
