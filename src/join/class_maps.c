/* Builds the standard class maps, and gathers the evidence for choosing among them. */
#include "base/decimal.h"
#include "base/number.h"
#include "base/sort.h"
#include "join/class_mapper.h"

static const struct {
    const char *name, *description;
} mappings[BE_MAPPING_NONE] = {
    [BE_MAPPING_ID] = {"id", "the ground truth's own ids"},
    [BE_MAPPING_INDEX0] = {"index0", "indices in the list of classes, counted from 0"},
    [BE_MAPPING_INDEX1] = {"index1", "indices in the list of classes, counted from 1"},
    [BE_MAPPING_ID_PLUS_1] = {"id+1", "one lower than the ground truth's ids"},
    [BE_MAPPING_ID_MINUS_1] = {"id-1", "one higher than the ground truth's ids"},
    [BE_MAPPING_COCO91] = {"coco91", "in the other of COCO's two numberings, 0..79 and 1..90"},
    [BE_MAPPING_NAMES] = {"names", "named as in the ground truth"},
};

/* The ids in 1..90 that COCO does not use. */
static const int64_t coco_gaps[] = {BE_FIRST_COCO_GAP, 26, 29, 30, 45, 66, 68, 69, 71, 83};

/* Both return -1 for a value that COCO does not have. */
static int64_t get_coco_index(int64_t id) {
    int64_t index = id - 1;
    for (size_t i = 0; i < BE_COUNT(coco_gaps); i++) {
        if (coco_gaps[i] == id)
            return -1;
        index -= coco_gaps[i] < id;
    }
    return index >= 0 && index < BE_COCO_CLASS_COUNT ? index : -1;
}

static int64_t get_coco_id(int64_t index) {
    int64_t id = index + 1;
    for (size_t i = 0; i < BE_COUNT(coco_gaps); i++)
        id += coco_gaps[i] <= id;
    return index >= 0 && index < BE_COCO_CLASS_COUNT ? id : -1;
}

bool be_parse_class_id(const be_class *category, int64_t *id) {
    return category->id && be_parse_integer(category->id, -INT32_MAX, INT32_MAX, id);
}

be_class_mapping_kind be_find_class_mapping(const char *name) {
    for (be_class_mapping_kind kind = 0; name && kind < BE_MAPPING_NONE; kind++)
        if (strcmp(mappings[kind].name, name) == 0)
            return kind;
    return BE_MAPPING_NONE;
}

static bool has_coco_ids(const be_class_mapper *mapper) {
    const be_ground_truth *gt = mapper->join->gt;
    int64_t id;
    for (size_t i = 0; i < gt->class_count; i++)
        if (mapper->finder.has_objects[i] &&
            (!be_parse_class_id(&gt->classes[i], &id) || get_coco_index(id) < 0))
            return false;
    const bool is_dense_list =
        gt->class_count == BE_COCO_CLASS_COUNT && be_lookup_find(&mapper->finder.ids, "12") != BE_NONE;
    return gt->dataset->class_id_kind == BE_CLASS_ID_COCO && !is_dense_list && !mapper->name_list;
}

static int64_t find_max_id(const be_dataset *dataset) {
    int64_t max_id = -1, id;
    for (size_t i = 0; i < dataset->class_count; i++)
        if (be_parse_class_id(&dataset->classes[i], &id))
            max_id = BE_MAX(max_id, id);
    return max_id;
}

void be_describe_class_ids(be_class_mapper *mapper, size_t name_count) {
    const be_join_context *join = mapper->join;
    const be_class_finder *finder = &mapper->finder;
    const be_dataset *gt = join->gt->dataset, *predictions = join->predictions;
    const uint32_t zero_class = be_lookup_find(&finder->ids, "0");
    size_t used_count = 0, last_used = 0;
    for (size_t i = 0; i < predictions->class_count; i++)
        if (join->is_class_used[i]) {
            used_count++;
            last_used = i;
        }
    int64_t id;
    mapper->evidence = (be_class_evidence){
        .shard_count = join->shard_count,
        .gt_kind = gt->class_id_kind,
        .pred_kind = predictions->class_id_kind,
        .baseline_kind = be_find_class_mapping(join->options->baseline_defaults.class_map),
        .list_length = mapper->name_list ? name_count : join->gt->class_count,
        .max_gt_id = find_max_id(gt),
        .max_pred_id = find_max_id(predictions),
        .zero_class = be_is_valid_index(zero_class) ? zero_class : BE_NONE,
        .is_zero_used = be_is_valid_index(zero_class) && finder->has_objects[zero_class],
        .gt_declares_classes = gt->classes_declared,
        .has_name_list = mapper->name_list,
        .is_joined_by_id = join->is_joined_by_id,
        .ignore_unknown = join->options->ignore_unknown,
        .has_numeric_names = gt->class_id_kind == BE_CLASS_ID_NONE && !mapper->name_list &&
                             (be_lookup_find(&finder->names, "0") != BE_NONE ||
                              be_lookup_find(&finder->names, "1") != BE_NONE),
        .has_coco_ids = has_coco_ids(mapper),
        .has_single_class = used_count == 1,
        .uses_id_1 = used_count == 1 && be_parse_class_id(&predictions->classes[last_used], &id) && id == 1,
    };
}

void be_set_class_target(const be_class_mapper *mapper, be_class_map *map, size_t predicted, uint32_t target,
                         be_class new_class) {
    map->targets[predicted] =
        target == BE_NONE && !mapper->evidence.gt_declares_classes ? BE_NEW_CLASS : target;
    if (target >= mapper->join->eval_set->class_count) /* no class has that index */
        map->new_classes[predicted] = new_class;
}

static void map_to_name(be_class_mapper *mapper, be_class_map *map, size_t predicted, const char *name) {
    if (name)
        be_set_class_target(mapper, map, predicted, be_find_class_name(&mapper->finder, name),
                            (be_class){.name = name});
}

static void map_to_id(be_class_mapper *mapper, be_class_map *map, size_t predicted, const char *id) {
    if (mapper->evidence.has_numeric_names)
        map_to_name(mapper, map, predicted, id);
    else if (id && mapper->evidence.gt_kind != BE_CLASS_ID_NONE)
        be_set_class_target(mapper, map, predicted, be_lookup_find(&mapper->finder.ids, id),
                            (be_class){.id = id});
}

static void map_to_integer(be_class_mapper *mapper, be_class_map *map, size_t predicted, int64_t id) {
    char text[BE_DECIMAL_CAPACITY];
    if (id >= 0)
        map_to_id(mapper, map, predicted,
                  be_arena_copy_string(&mapper->join->eval_set->arena, text,
                                       (size_t)(be_write_integer(text, id) - text)));
}

static void map_to_index(be_class_mapper *mapper, be_class_map *map, size_t predicted, int64_t index) {
    const be_class_evidence *evidence = &mapper->evidence;
    const bool is_in_list = (uint64_t)index < evidence->list_length;
    if (!mapper->name_list && evidence->gt_kind == BE_CLASS_ID_INDEX)
        map_to_integer(mapper, map, predicted, index);
    else if (is_in_list && mapper->name_list)
        map_to_name(mapper, map, predicted, mapper->name_list[index]);
    else if (is_in_list) /* a declared list of names has its own order */
        map->targets[predicted] = evidence->gt_kind == BE_CLASS_ID_NONE && evidence->gt_declares_classes
                                      ? mapper->join->gt->class_map[index]
                                      : (uint32_t)index;
}

static void map_by_name(be_class_mapper *mapper, be_class_map *map, size_t predicted) {
    const be_class *query = &mapper->join->predictions->classes[predicted];
    const uint32_t by_id = be_lookup_find(&mapper->finder.ids, query->id);
    const char *gt_name = be_is_valid_index(by_id) ? mapper->join->gt->classes[by_id].name : NULL;
    if (mapper->reads_ids_as_names) {
        map_to_name(mapper, map, predicted, query->id);
        return;
    }
    const bool is_id_a_name =
        !query->name && (query->id_is_text || strchr(query->id, '.')) && !be_is_digits(query->id);
    map_to_name(mapper, map, predicted, is_id_a_name ? query->id : query->name);
    const bool has_duplicate_names = map->targets[predicted] == BE_AMBIGUOUS && query->name;
    if (is_id_a_name ? be_is_valid_index(by_id)
                     : has_duplicate_names && gt_name && strcmp(gt_name, query->name) == 0)
        map->targets[predicted] = by_id;
}

static void map_class(be_class_mapper *mapper, be_class_mapping_kind kind, be_class_map *map,
                      size_t predicted) {
    const be_class *category = &mapper->join->predictions->classes[predicted];
    int64_t id;
    if (kind == BE_MAPPING_NAMES)
        map_by_name(mapper, map, predicted);
    else if (kind == BE_MAPPING_ID)
        map_to_id(mapper, map, predicted, category->id);
    else if (!be_parse_class_id(category, &id))
        return;
    else if (kind == BE_MAPPING_INDEX0 || kind == BE_MAPPING_INDEX1)
        map_to_index(mapper, map, predicted, id - (kind == BE_MAPPING_INDEX1));
    else if (kind != BE_MAPPING_COCO91)
        map_to_integer(mapper, map, predicted, id + (kind == BE_MAPPING_ID_PLUS_1 ? 1 : -1));
    else if (mapper->evidence.has_coco_ids)
        map_to_integer(mapper, map, predicted, get_coco_id(id));
    else
        map_to_index(mapper, map, predicted, get_coco_index(id));
}

bool be_build_class_map(be_class_mapper *mapper, be_class_mapping_kind kind, be_class_map *map) {
    be_join_context *join = mapper->join;
    const size_t count = join->predictions->class_count;
    *map = (be_class_map){mappings[kind].name, mappings[kind].description, .class_count = count};
    map->targets = be_new_index_map(&join->scratch, count);
    map->new_classes = be_arena_alloc(&join->scratch, count, sizeof *map->new_classes);
    if (!map->targets || !map->new_classes)
        return be_fail_memory(join->error);
    for (size_t i = 0; i < count; i++) {
        if (!join->is_class_used[i])
            continue;
        map_class(mapper, kind, map, i);
        if (map->targets[i] == BE_NONE && join->predictions->classes[i].is_unscored &&
            (kind == BE_MAPPING_NAMES || kind == BE_MAPPING_ID))
            map->targets[i] = BE_CLASS_DROPPED;
        const uint32_t target = map->targets[i];
        map->unknown_count += target == BE_NONE;
        map->targets_supercategory |= target < join->gt->class_count && !mapper->finder.has_objects[target] &&
                                      join->gt->classes[target].is_supercategory;
    }
    return !join->eval_set->arena.failed || be_fail_memory(join->error);
}

/* Fills the evidence's `matches` from the sample of all predictions. False if memory runs out. */
static bool list_matches_by_position(be_class_mapper *mapper, const be_overlap_statistics *overlap) {
    be_join_context *join = mapper->join;
    const be_instances *rows = &join->samples->rows[BE_INPUT_PRED];
    be_sort_item order[2 * BE_OVERLAP_SAMPLE_SIZE];
    size_t count = 0;
    for (const struct be_sampled_match *match = overlap->matches; match < overlap->matches + overlap->count;
         match++) {
        const uint32_t gt_class = join->gt->rows.class_index[match->object];
        if (match->prediction != BE_NONE && gt_class != BE_NONE)
            order[count++] = (be_sort_item){join->groups.spans[rows->image[match->prediction]].first,
                                            rows->class_index[match->prediction], gt_class};
    }
    be_sort(order, order + count, count);
    be_positioned_match *matches = be_arena_alloc(&join->scratch, count, sizeof *matches);
    if (!matches)
        return false;
    for (size_t i = 0; i < count; i++)
        matches[i] = (be_positioned_match){order[i].index, order[i].payload, (uint32_t)order[i].key};
    mapper->evidence.matches = matches;
    mapper->evidence.match_count = count;
    return true;
}

bool be_gather_class_evidence(be_class_mapper *mapper) {
    be_join_context *join = mapper->join;
    be_class_evidence *evidence = &mapper->evidence;
    if (evidence->pairs)
        return true;
    for (be_class_mapping_kind kind = 0; kind < BE_MAPPING_NAMES; kind++)
        if (!be_build_class_map(mapper, kind, &evidence->maps[kind]))
            return false;
    be_class_pairs *pairs = be_arena_alloc_zero(&join->scratch, 1 + evidence->shard_count, sizeof *pairs);
    for (size_t index = 0; pairs && index <= evidence->shard_count; index++) {
        const be_overlap_sample *sample = &join->samples[index];
        const be_overlap_statistics overlap = be_compute_overlap_statistics(sample, join->formats);
        if (!index && !join->groups.order && !list_matches_by_position(mapper, &overlap))
            return be_fail_memory(join->error);
        pairs[index].findable_count = overlap.findable_count;
        for (const struct be_sampled_match *match = overlap.matches; match < overlap.matches + overlap.count;
             match++) {
            const uint32_t gt_class = join->gt->rows.class_index[match->object];
            if (match->prediction != BE_NONE && gt_class != BE_NONE)
                be_add_class_pair(
                    &pairs[index],
                    (be_class_pair){sample->rows[BE_INPUT_PRED].class_index[match->prediction], gt_class, 1});
        }
    }
    evidence->pairs = pairs;
    return pairs || be_fail_memory(join->error);
}
