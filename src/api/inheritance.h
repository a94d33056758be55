/* Inherits the options that the user omitted from a baseline, as the option table specifies. */
#ifndef BE_API_INHERITANCE_H
#define BE_API_INHERITANCE_H

#include "analysis/gate/baseline.h"
#include "api/options.h"

/* Each appends what it sets to `inherited`, as " --iou 0.5". The baseline has to outlive the options. With
 * `is_loaded`, the loading options stay as they are. */
[[nodiscard]] bool be_inherit_options(boxeval_options *options, const be_baseline *baseline, bool is_loaded,
                                      be_string_buffer *inherited, boxeval_error *error);
/* Before loading: sets --iou-type to the baseline's types, followed by the others of `rule_types`. */
[[nodiscard]] bool be_inherit_iou_types(boxeval_options *options, const be_baseline *baseline,
                                        const be_iou_types *rule_types, be_string_buffer *inherited,
                                        boxeval_error *error);
/* The operating point, even if the baseline found it by the best F1. */
[[nodiscard]] bool be_inherit_confidence(boxeval_options *options, const be_baseline *baseline,
                                         be_string_buffer *inherited, boxeval_error *error);
/* A baseline does not record a --slice that names a file. */
[[nodiscard]] bool be_inherit_slice(boxeval_options *options, const be_baseline *baseline,
                                    be_string_buffer *inherited, boxeval_error *error);

#endif
