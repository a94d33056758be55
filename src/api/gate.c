#include "api/gate.h"

#include "base/error.h"

boxeval_gate *boxeval_gate_new(boxeval_error *error) {
    boxeval_gate *gate = calloc(1, sizeof *gate);
    if (!gate)
        (void)be_fail_memory(error);
    return gate;
}

void boxeval_gate_free(boxeval_gate *gate) {
    if (gate)
        be_gate_config_free(&gate->config);
    free(gate);
}

const boxeval_option_info *boxeval_get_gate_option(size_t index) {
    return be_get_gate_option(index);
}

bool boxeval_gate_set(boxeval_gate *gate, const char *name, const char *value, boxeval_error *error) {
    const bool ok = be_set_gate_option(&gate->config, name, value, error);
    gate->is_invalid |= !ok;
    return ok;
}
