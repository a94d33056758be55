/* The gate's options, each declared once, and what they set. */
#ifndef BE_ANALYSIS_GATE_CONFIG_H
#define BE_ANALYSIS_GATE_CONFIG_H

#include "analysis/gate/rules.h"

/* Start from {}. */
typedef struct be_gate_config {
    be_gate_rules rules;
    be_baseline baseline; /* its name is NULL if there is no saved report */
    const char **shards;  /* of the baseline's predictions */
    size_t shard_count, shard_capacity;
} be_gate_config;

/* NULL past the last. */
const boxeval_option_info *be_get_gate_option(size_t index);

/* Sets one option, such as ("min", "person:recall=0.9"). */
[[nodiscard]] bool be_set_gate_option(be_gate_config *config, const char *name, const char *value,
                                      boxeval_error *error);
void be_gate_config_free(be_gate_config *config);

#endif
