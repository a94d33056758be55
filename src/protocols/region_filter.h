/* VisDrone's rule for ignore regions: a box is excluded if their union covers at least half of its pixels. */
#ifndef BE_PROTOCOLS_REGION_FILTER_H
#define BE_PROTOCOLS_REGION_FILTER_H

#include "model/eval_set.h"

/* Sets `ranks` of such predictions to BE_NONE; the unscored ones follow the others there. Such objects get
 * BE_IGNORE_REGION, in a copy of the flags in the arena of `eval_set`. `protocol` is for the note. */
[[nodiscard]] bool be_exclude_in_regions(be_eval_set *eval_set, uint32_t *ranks, const char *protocol,
                                         boxeval_error *error);

#endif
