/* The definition of the gate handle. */
#ifndef BE_API_GATE_H
#define BE_API_GATE_H

#include <boxeval/gate.h>

#include "analysis/gate/config.h"

struct boxeval_gate {
    be_gate_config config;
    bool is_invalid; /* an option could not be set, so a rule may be missing */
};

#endif
