/* The input of the VPL exercise: a line with N, then N lines `truth prediction`, each 0 or 1. */
#ifndef BE_FORMATS_CLASSIFIER_VPL_H
#define BE_FORMATS_CLASSIFIER_VPL_H

#include "base/source.h"

/* Counts the cases as [truth][prediction]. */
[[nodiscard]] bool be_read_vpl(size_t counts[2][2], const be_source *source, boxeval_error *error);

#endif
