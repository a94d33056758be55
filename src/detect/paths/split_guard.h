/* Checking that a path does not resolve to another split's data after its prefix is dropped. */
#ifndef BE_DETECT_PATHS_SPLIT_GUARD_H
#define BE_DETECT_PATHS_SPLIT_GUARD_H

#include "detect/paths/resolve.h"

typedef struct be_split_guard {
    const be_resolver *resolver;
    const be_split *split;
    const be_root *root;
    struct be_resolved_entry *entries; /* of the other splits; filled on first use */
    size_t count;
} be_split_guard;

/* Fails if `declared_path` resolved to another split's data because a prefix was dropped. */
[[nodiscard]] bool be_check_split_guard(be_split_guard *guard, const char *declared_path, be_path_match match,
                                        boxeval_error *error);
/* Fails if two entries of the split resolve to the same data because different prefixes were dropped. */
[[nodiscard]] bool be_check_distinct_entries(const be_split_guard *guard, boxeval_error *error);

#endif
