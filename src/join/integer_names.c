/* A table's column of integers is read as ids, but digits, speed limits and product codes are names. The
 * other input shows which they are. */
#include "join/class_mapper.h"

/* Exporters without a name list write the id's digits as the name, which shows nothing. */
static bool has_predicted_integer_name(const be_class_mapper *mapper) {
    const be_join_context *join = mapper->join;
    for (size_t i = 0; i < join->predictions->class_count; i++) {
        const be_class *category = &join->predictions->classes[i];
        if (join->is_class_used[i] && be_lookup_find(&mapper->finder.ids, category->name) != BE_NONE &&
            !(category->id && strcmp(category->id, category->name) == 0))
            return true;
    }
    return false;
}

/* All predicted ids must be names; or most, and more than are ids, since a class may have no objects. */
static bool do_predicted_ids_fit_names(const be_class_mapper *mapper) {
    const be_join_context *join = mapper->join;
    size_t used_count = 0, name_count = 0, id_count = 0;
    for (size_t i = 0; i < join->predictions->class_count; i++) {
        const be_class *category = &join->predictions->classes[i];
        if (!join->is_class_used[i])
            continue;
        if (category->name)
            return false;
        used_count++;
        name_count += be_lookup_find(&mapper->finder.names, category->id) != BE_NONE;
        id_count += be_lookup_find(&mapper->finder.ids, category->id) != BE_NONE;
    }
    return 2 * name_count > used_count && (name_count == used_count || name_count > id_count);
}

void be_match_integer_names(be_class_mapper *mapper) {
    const be_join_context *join = mapper->join;
    const be_eval_set *eval_set = join->eval_set;
    const bool gt_has_names = mapper->finder.names.keys.count;
    mapper->reads_ids_as_names =
        gt_has_names && join->predictions->may_have_names_as_ids && do_predicted_ids_fit_names(mapper);
    mapper->reads_gt_ids_as_names =
        !gt_has_names && join->gt->dataset->may_have_names_as_ids && has_predicted_integer_name(mapper);
    for (uint32_t i = 0; mapper->reads_gt_ids_as_names && i < eval_set->class_count; i++)
        be_lookup_add(&mapper->finder.names, eval_set->classes[i].id, i);
}

static size_t count_agreeing_matches(const be_class_pairs *pairs, const be_class_map *map) {
    size_t count = 0;
    for (const be_class_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        count += map->targets[pair->predicted] == pair->gt ? pair->match_count : 0;
    return count;
}

static bool maps_every_class(const be_class_mapper *mapper, const be_class_map *map) {
    for (size_t i = 0; i < map->class_count; i++)
        if (mapper->join->is_class_used[i] && map->targets[i] >= BE_CLASS_DROPPED)
            return false;
    return true;
}

/* Without any agreeing match, ids that are all valid stay ids. */
static bool do_ids_fit_better(const be_class_mapper *mapper, const be_class_map *names) {
    const be_class_evidence *evidence = &mapper->evidence;
    const size_t name_count = count_agreeing_matches(evidence->pairs, names);
    for (const be_class_map *map = evidence->maps; map < evidence->maps + BE_MAPPING_NAMES; map++)
        if (count_agreeing_matches(evidence->pairs, map) > name_count ||
            (!name_count && maps_every_class(mapper, map)))
            return true;
    return false;
}

bool be_confirm_integer_names(be_class_mapper *mapper, be_class_map *names) {
    if (!mapper->reads_ids_as_names && !mapper->reads_gt_ids_as_names)
        return true;
    if (!be_gather_class_evidence(mapper))
        return false;
    if (!do_ids_fit_better(mapper, names))
        return true;
    if (mapper->reads_gt_ids_as_names) {
        mapper->finder.failed |= mapper->finder.names.failed;
        be_lookup_free(&mapper->finder.names);
    }
    mapper->reads_ids_as_names = mapper->reads_gt_ids_as_names = false;
    return be_build_class_map(mapper, BE_MAPPING_NAMES, names);
}

bool be_has_new_id_as_name(const be_class_mapper *mapper, const be_class_map *map) {
    for (size_t i = 0; i < map->class_count; i++)
        if (map->targets[i] == BE_NEW_CLASS &&
            be_lookup_find(&mapper->finder.names, mapper->join->predictions->classes[i].id) != BE_NONE)
            return true;
    return false;
}
