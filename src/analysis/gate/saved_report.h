/* Reads a saved report as a baseline (docs/baselines.md). Every release reads version 1, and skips unknown
 * keys. */
#ifndef BE_ANALYSIS_GATE_SAVED_REPORT_H
#define BE_ANALYSIS_GATE_SAVED_REPORT_H

#include "analysis/gate/baseline.h"
#include "base/source.h"

/* The caller frees `baseline` also on failure. */
[[nodiscard]] bool be_read_baseline(be_baseline *baseline, const be_source *source, boxeval_error *error);

#endif
