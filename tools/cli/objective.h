/* The threshold objective options, shared by `thresholds` and `classify`. */
#ifndef CLI_OBJECTIVE_H
#define CLI_OBJECTIVE_H

#include "cli.h"

// clang-format off
#define CLI_OBJECTIVE_OPTIONS(targets) \
    {.name = "target", .value_name = "NAME=VALUE", .help = "the threshold that best meets " targets}, \
    {.name = "cost", .value_name = "fp=A,fn=B", .help = "the threshold that minimizes the total error cost"}, \
    {.name = "beta", .value_name = "B", .help = "the threshold of the best F-beta; above 1 favors recall"}, \
    {.name = "prevalence", .value_name = "P", .help = "project precision to this fraction of positives"}, \
    {.name = "negatives", .value_name = "N", .help = "report the expected false positives among N negatives"}
// clang-format on

static inline bool cli_read_objective(const cli_invocation *invocation, boxeval_goal *objective,
                                      boxeval_error *error) {
    *objective = (boxeval_goal){.target = cli_get_value(invocation, "target"),
                                .cost = cli_get_value(invocation, "cost"),
                                .beta = cli_get_value(invocation, "beta"),
                                .prevalence = cli_get_value(invocation, "prevalence"),
                                .negatives = cli_get_value(invocation, "negatives")};
    size_t cursor = 0;
    return cli_get_next_value(invocation, "target", &cursor) == objective->target ||
           cli_fail(
               error,
               "a threshold is chosen for one --target; pass one, and read the other metric in the table");
}

#endif
