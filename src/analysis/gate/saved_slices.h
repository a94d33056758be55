/* Reads the slices of a saved report. */
#ifndef BE_ANALYSIS_GATE_SAVED_SLICES_H
#define BE_ANALYSIS_GATE_SAVED_SLICES_H

#include "analysis/slices.h"
#include "formats/json/document.h"

/* Empty if `section` has none or invalid ones, which is an error only once a rule reads them. The caller
 * checks `arena->failed`. */
be_slices be_read_saved_slices(const cJSON *section, be_arena *arena);

#endif
