/* A gate's rules in JSON (docs/check.md), converted to the equivalent options. */
#ifndef BE_ANALYSIS_GATE_RULES_FILE_H
#define BE_ANALYSIS_GATE_RULES_FILE_H

#include "base/source.h"

/* Receives, for example, ("max-drop", "mAP50=0.01"). */
typedef bool be_option_callback(void *context, const char *option, const char *value, boxeval_error *error);

[[nodiscard]] bool be_read_rules_file(const be_source *source, be_option_callback *callback, void *context,
                                      boxeval_error *error);

#endif
