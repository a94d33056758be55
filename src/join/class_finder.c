#include "join/class_finder.h"

#include "base/unicode.h"

bool be_class_finder_open(be_class_finder *finder, be_join_context *join) {
    const be_eval_set *eval_set = join->eval_set;
    *finder = (be_class_finder){.has_objects =
                                    be_arena_alloc_zero(&join->scratch, eval_set->class_count, sizeof(bool))};
    if (!finder->has_objects)
        return be_fail_memory(join->error);
    const uint32_t *merge_map = join->class_selection.map;
    for (size_t i = 0; i < join->gt->dataset->class_count; i++) {
        const uint32_t index = join->gt->class_map[i];
        if (index != BE_NONE)
            finder->has_objects[merge_map ? merge_map[index] : index] |= join->gt->is_class_used[i];
    }
    be_class_finder_index(finder, eval_set);
    return true;
}

void be_class_finder_index(be_class_finder *finder, const be_eval_set *eval_set) {
    finder->classes = eval_set->classes;
    finder->pending_count = eval_set->class_count;
    for (uint32_t i = 0; i < eval_set->class_count; i++) {
        be_lookup_add(&finder->ids, eval_set->classes[i].id, i);
        be_lookup_add(&finder->names, eval_set->classes[i].name, i);
    }
}

static void index_name_variants(be_class_finder *finder) {
    for (uint32_t i = 0; i < finder->pending_count; i++) {
        const char *name = finder->classes[i].name;
        char *folded = name ? be_fold_class_name(name) : NULL;
        finder->failed |= name && !folded;
        be_lookup_add(&finder->used_names, finder->has_objects[i] ? name : NULL, i);
        be_lookup_add(&finder->folded_names, folded, i);
        free(folded);
    }
    finder->pending_count = 0;
}

bool be_class_finder_close(be_class_finder *finder, boxeval_error *error) {
    be_lookup *const lookups[] = {&finder->ids, &finder->names, &finder->folded_names, &finder->used_names};
    for (size_t i = 0; i < BE_COUNT(lookups); i++) {
        finder->failed |= lookups[i]->failed;
        be_lookup_free(lookups[i]);
    }
    return !finder->failed || be_fail_memory(error);
}

uint32_t be_find_class_name(be_class_finder *finder, const char *name) {
    uint32_t index = be_lookup_find(&finder->names, name);
    if (be_is_valid_index(index) || !name)
        return index;
    index_name_variants(finder);
    if (index == BE_AMBIGUOUS) {
        index = be_lookup_find(&finder->used_names, name);
        return index == BE_NONE ? BE_AMBIGUOUS : index;
    }
    char *folded = be_fold_class_name(name);
    finder->failed |= !folded;
    index = be_lookup_find(&finder->folded_names, folded);
    free(folded);
    return index;
}

uint32_t be_find_class(be_class_finder *finder, const char *text) {
    const uint32_t by_name = be_find_class_name(finder, text);
    const uint32_t index = by_name == BE_NONE ? be_lookup_find(&finder->ids, text) : by_name;
    return index == BE_NONE && strncmp(text, "id:", 3) == 0 ? be_lookup_find(&finder->ids, text + 3) : index;
}

const char *be_format_class_entry(be_class_finder *finder, be_eval_set *eval_set, uint32_t index,
                                  const char *separators) {
    const be_class *category = &eval_set->classes[index];
    const char *label = be_get_class_label(category);
    if (!category->id || (be_find_class(finder, label) == index && !strpbrk(label, separators)))
        return label;
    char by_id[BE_MAX_NAME_BYTES + 4];
    return be_arena_copy_string(&eval_set->arena, by_id,
                                be_format(by_id, sizeof by_id, "id:%s", category->id));
}
