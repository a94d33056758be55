#include "detect/paths/split_guard.h"

#include <string.h>

#include "base/directory.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"

typedef struct be_resolved_entry {
    const char *split_name, *declared_path, *identity;
    size_t prefix_length;
} be_resolved_entry;

static bool has_same_prefix(const be_resolved_entry *other, const char *declared_path, be_path_match match) {
    return other->prefix_length == match.prefix_length &&
           strncmp(other->declared_path, declared_path, match.prefix_length) == 0;
}

static bool resolve_other_entries(be_split_guard *guard) {
    const be_yolo_config *config = guard->resolver->config;
    be_arena *arena = guard->resolver->arena;
    size_t capacity = 0;
    for (size_t i = 0; i < config->split_count; i++)
        capacity += config->splits[i].count;
    guard->entries = be_arena_alloc(arena, capacity, sizeof *guard->entries);
    for (const be_split *split = config->splits; split < config->splits + config->split_count; split++)
        for (size_t i = 0; guard->entries && split->is_standard && split != guard->split && i < split->count;
             i++) {
            const be_path_match match = be_match_entry(guard->resolver, guard->root, split->entries[i]);
            if (match.path)
                guard->entries[guard->count++] =
                    (be_resolved_entry){split->name, split->entries[i],
                                        be_get_data_identity(arena, match.path), match.prefix_length};
        }
    return !arena->failed;
}

bool be_check_split_guard(be_split_guard *guard, const char *declared_path, be_path_match match,
                          boxeval_error *error) {
    if (!match.prefix_length)
        return true;
    if (!guard->entries && !resolve_other_entries(guard))
        return be_fail_memory(error);
    be_arena *arena = guard->resolver->arena;
    const char *identity = be_get_data_identity(arena, match.path), *conflict = NULL;
    const bool is_image = be_path_is_image(declared_path);
    for (const be_resolved_entry *other = guard->entries; other < guard->entries + guard->count && !conflict;
         other++) {
        /* Paths with the same dropped prefix overlap only as far as the file declares it. */
        if (!has_same_prefix(other, declared_path, match) &&
            (is_image ? be_path_contains(other->identity, identity)
                      : be_path_contains(identity, other->identity)))
            conflict = be_make_path(arena, "data of the split \"%s\"", other->split_name);
    }
    if (!conflict && !is_image && be_count_split_paths(arena, identity, "", be_path_is_directory) > 1)
        conflict = "several splits";
    return !conflict ||
           be_fail(error,
                   "%s: cannot find \"%s\" of the split \"%s\", nor its labels. Also tried %s, "
                   "which contains %s; "
                   "correct the path, or restore the data",
                   guard->resolver->file, declared_path, guard->split->name, match.path, conflict);
}

bool be_check_distinct_entries(const be_split_guard *guard, boxeval_error *error) {
    const be_split *split = guard->split;
    be_arena *arena = guard->resolver->arena;
    be_resolved_entry *entries = be_arena_alloc(arena, split->count, sizeof *entries); /* by identity */
    be_intern identities = {};
    bool ok = entries || be_fail_memory(error);
    for (size_t i = 0; ok && i < split->count; i++) {
        const char *declared_path = split->entries[i];
        const be_path_match match = be_match_root(arena, guard->root, declared_path);
        if (!match.path)
            continue;
        const char *identity = be_get_data_identity(arena, match.path);
        const size_t identity_count = identities.count;
        const uint32_t index = be_intern_add(&identities, identity, strlen(identity));
        if (index == BE_NONE)
            ok = be_fail_memory(error);
        else if (index == identity_count)
            entries[index] = (be_resolved_entry){split->name, declared_path, identity, match.prefix_length};
        else if (!has_same_prefix(&entries[index], declared_path, match))
            ok = be_fail(error,
                         "%s: \"%s\" and \"%s\" of the split \"%s\" both resolve to %s; correct the paths, "
                         "or restore the missing data",
                         guard->resolver->file, entries[index].declared_path, declared_path, split->name,
                         match.path);
    }
    be_intern_free(&identities);
    return ok;
}
