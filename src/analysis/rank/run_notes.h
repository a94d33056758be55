/* The notes of many runs as one short list. */
#ifndef BE_ANALYSIS_RANK_RUN_NOTES_H
#define BE_ANALYSIS_RANK_RUN_NOTES_H

#include "analysis/rank/run.h"

/* Appends each distinct message once, after the labels of its runs unless all that are not reports have it.
 * Past the first few messages of a code, one note names the remaining runs. */
void be_merge_run_notes(be_notes *notes, const be_run *runs, size_t run_count);

#endif
