/* Maps each predicted class to one of the ground truth's. */
#include "formats/class_names.h"
#include "join/class_mapper.h"
#include "join/image_finder.h"
#include "join/order.h"

/* Ultralytics' predictions.json has no list of images, and gives each record a file_name and its stem as
 * image_id. */
static bool is_ultralytics_json(const be_dataset *predictions) {
    bool matches = strcmp(predictions->format, "coco") == 0;
    for (size_t i = 0; matches && i < predictions->image_count; i++)
        matches = !predictions->images[i].is_declared && be_is_named_by_id(&predictions->images[i]);
    return matches;
}

static bool detect_id_mapping(be_class_mapper *mapper, be_class_map *map) {
    mapper->evidence.is_ultralytics_json = is_ultralytics_json(mapper->join->predictions);
    mapper->evidence.is_yolo_dump = strcmp(mapper->join->predictions->format, "yolo") == 0;
    if (!be_gather_class_evidence(mapper) || !be_check_shard_mappings(mapper))
        return false;
    const be_mapping_decision decision = be_choose_class_mapping(&mapper->evidence);
    *map = decision.map;
    return be_report_class_mapping(mapper, &decision) && be_check_mixed_numberings(mapper, &decision);
}

/* Whether the names of the predictions have nothing to match. */
static bool has_unmatchable_names(const be_class_mapper *mapper, const be_class_map *map) {
    bool has_new_class = false;
    for (size_t i = 0; i < map->class_count; i++) {
        if (map->targets[i] < mapper->join->gt->class_count)
            return false;
        has_new_class |= map->targets[i] == BE_NEW_CLASS;
    }
    return has_new_class && mapper->join->gt->class_count && !mapper->finder.names.keys.count;
}

static bool lacks_classes(const be_dataset *dataset) {
    return dataset->has_implicit_class || dataset->lacks_class_column;
}

/* For an input whose format has no classes, if no names match. */
static bool map_implicit_class(const be_class_mapper *mapper, be_class_map *map) {
    be_join_context *join = mapper->join;
    uint32_t predicted = 0, target = 0;
    size_t predicted_count = 0, target_count = 0;
    for (uint32_t i = 0; i < join->predictions->class_count; i++)
        if (join->is_class_used[i]) {
            predicted = i;
            predicted_count++;
        }
    for (uint32_t i = 0; i < join->gt->class_count; i++)
        if (mapper->finder.has_objects[i] || join->gt->class_count == 1) {
            target = i;
            target_count++;
        }
    const be_dataset *implicit = lacks_classes(join->gt->dataset) ? join->gt->dataset : join->predictions,
                     *other = implicit == join->predictions ? join->gt->dataset : join->predictions;
    if (predicted_count != 1 || target_count != 1)
        return be_reject_input(
            join, BE_CODE_CLASS_NUMBERING,
            "%s: the format has only the class \"%s\", but %s has %zu classes; pair them in a table "
            "given with --class-map FILE, or pass --class-agnostic to score without classes",
            implicit->path, implicit->class_count ? be_get_class_label(implicit->classes) : "", other->path,
            BE_MAX(predicted_count, target_count));
    map->targets[predicted] = target;
    be_add_note(&join->eval_set->notes, BE_CODE_CLASS_NUMBERING, 1,
                "each input has one class, so predictions of \"%.80s\" are scored as \"%.80s\"",
                be_get_class_label(&join->predictions->classes[predicted]),
                be_get_class_label(&join->gt->classes[target]));
    return true;
}

static bool reject_unnamed_ground_truth(be_join_context *join) {
    return be_reject_input(
        join, BE_CODE_CLASS_NUMBERING,
        "%s: the predictions have class names, but the ground truth has only ids; give its "
        "names with --names FILE, or a table with --class-map FILE",
        join->predictions->path);
}

static bool detect_map(be_class_mapper *mapper, be_class_map *map) {
    be_join_context *join = mapper->join;
    const be_dataset *predictions = join->predictions;
    if (!be_build_class_map(mapper, BE_MAPPING_NAMES, map))
        return false;
    if (!predictions->instances.count)
        return mapper->evidence.gt_kind == BE_CLASS_ID_NONE || be_build_class_map(mapper, BE_MAPPING_ID, map);
    if (!be_confirm_integer_names(mapper, map))
        return false;
    const bool gt_has_names = mapper->finder.names.keys.count;
    bool has_ids = false, joins_by_name = false, has_known_name = false;
    for (size_t i = 0; i < predictions->class_count; i++) {
        const be_class *category = &predictions->classes[i];
        if (!join->is_class_used[i])
            continue;
        has_ids |= category->id != NULL;
        if (category->is_unscored)
            continue;
        has_known_name |= map->targets[i] != BE_NONE && map->targets[i] != BE_NEW_CLASS;
        /* Exporters without a name list write the id's digits as the name. */
        joins_by_name |= has_known_name || (gt_has_names && category->name && !be_is_digits(category->name));
    }
    if (!has_known_name && (lacks_classes(predictions) || lacks_classes(join->gt->dataset)))
        return map_implicit_class(mapper, map);
    /* A column of integers is read as ids, but may hold the ground truth's names. */
    if (has_ids && !joins_by_name)
        return detect_id_mapping(mapper, map) &&
               (!be_has_new_id_as_name(mapper, map) || be_check_new_names(mapper, map));
    if (joins_by_name || gt_has_names || !join->gt->class_count)
        return (!has_ids || be_check_names_against_ids(mapper, map)) && be_check_new_names(mapper, map);
    return reject_unnamed_ground_truth(join);
}

/* Several mappings can have the same targets. The baseline's name for them shows that the two runs agree. */
static bool adopt_baseline_name(be_class_mapper *mapper, be_class_map *map) {
    be_class_map baseline;
    if (mapper->evidence.baseline_kind == BE_MAPPING_NONE)
        return true;
    if (!be_build_class_map(mapper, mapper->evidence.baseline_kind, &baseline))
        return false;
    if (be_have_same_targets(map, &baseline))
        map->name = baseline.name;
    return true;
}

static bool build_explicit_map(be_class_mapper *mapper, be_class_map *map) {
    const char *option = mapper->join->options->class_map;
    const be_class_mapping_kind kind = be_find_class_mapping(option);
    if (kind == BE_MAPPING_NONE)
        return be_read_class_map(mapper, option, map);
    return be_build_class_map(mapper, kind, map) &&
           (kind != BE_MAPPING_NAMES || be_are_classes_ignored(mapper->join->options) ||
            !has_unmatchable_names(mapper, map) || reject_unnamed_ground_truth(mapper->join));
}

/* With --class-agnostic a predicted class only breaks ties, so its target is its rank among the predicted. */
static bool rank_classes(be_class_mapper *mapper, be_class_map *map) {
    be_join_context *join = mapper->join;
    const be_class_mapping_kind baseline = mapper->evidence.baseline_kind;
    if (join->options->class_map
            ? !build_explicit_map(mapper, map)
            : !be_build_class_map(mapper, baseline == BE_MAPPING_NONE ? BE_MAPPING_ID : baseline, map))
        return false;
    const uint32_t *ranks =
        be_order_classes(&join->scratch, join->predictions->classes, map->class_count, BE_ORDER_ALL);
    for (size_t i = 0; ranks && i < map->class_count; i++)
        map->targets[i] = map->targets[i] == BE_CLASS_DROPPED ? BE_NONE : ranks[i];
    return ranks || be_fail_memory(join->error);
}

/* Appends the classes that only the predictions have, and makes each target a class index or BE_NONE. */
static bool append_new_classes(be_join_context *join, const be_class_map *map) {
    be_eval_set *eval_set = join->eval_set;
    const uint32_t first = (uint32_t)eval_set->class_count;
    be_class *classes = be_arena_alloc(&join->scratch, map->class_count, sizeof *classes);
    be_intern labels = {};
    bool ok = classes != NULL;
    for (size_t i = 0; ok && i < map->class_count; i++) {
        if (map->targets[i] != BE_NEW_CLASS)
            continue;
        const char *label = be_get_class_label(&map->new_classes[i]);
        const uint32_t index = be_intern_add(&labels, label, strlen(label));
        ok = index != BE_NONE;
        if (ok) {
            classes[index] = map->new_classes[i];
            map->targets[i] = first + index;
        }
    }
    const size_t count = labels.count;
    be_intern_free(&labels);
    const uint32_t *ranks = ok ? be_order_classes(&join->scratch, classes, count, BE_ORDER_ALL) : NULL;
    if (!ranks)
        return be_fail_memory(join->error);
    for (size_t i = 0; i < count; i++)
        eval_set->classes[first + ranks[i]] = classes[i];
    eval_set->class_count += count;
    for (size_t i = 0; i < map->class_count; i++)
        if (map->targets[i] >= first)
            map->targets[i] =
                map->targets[i] < eval_set->class_count ? first + ranks[map->targets[i] - first] : BE_NONE;
    be_examples examples = {};
    for (size_t i = first; i < eval_set->class_count; i++)
        be_examples_add(&examples, be_get_class_label(&eval_set->classes[i]));
    be_add_note(&eval_set->notes, BE_CODE_PREDICTED_ONLY_CLASSES, count,
                "%zu predicted class%s not in the ground truth (%s): listed, and excluded from the mean",
                count, count == 1 ? " is" : "es are", examples.text);
    return true;
}

static bool reject_ambiguous(be_join_context *join, const be_class_map *map) {
    for (size_t i = 0; i < map->class_count; i++)
        if (map->targets[i] == BE_AMBIGUOUS &&
            !be_reject_input(
                join, BE_CODE_AMBIGUOUS_CLASS,
                "%s: the ground truth has several classes named \"%s\"; map it to one of their ids with "
                "--class-map FILE",
                join->predictions->path, be_get_class_label(&map->new_classes[i])))
            return false;
    return true;
}

static bool check_class_columns(be_join_context *join) {
    const be_dataset *gt = join->gt->dataset;
    const be_dataset *table = gt->lacks_class_column ? gt : join->predictions,
                     *other = table == gt ? join->predictions : gt;
    return !table->lacks_class_column || other->class_count < 2 || join->options->class_map ||
           be_reject_input(
               join, BE_CODE_CLASS_NUMBERING,
               "%s: the table has no class column, but %s has %zu classes; add the column, or pass "
               "--class-agnostic to score without classes",
               table->path, other->path, other->class_count);
}

static bool map_classes(be_class_mapper *mapper, be_class_map *map) {
    be_join_context *join = mapper->join;
    size_t name_count = 0;
    if (join->options->names && mapper->finder.names.keys.count &&
        !be_read_class_names(join->options->names, join->options->streams, &join->eval_set->arena,
                             &mapper->name_list, &name_count, join->error))
        return false;
    be_describe_class_ids(mapper, name_count);
    be_match_integer_names(mapper);
    if (be_are_classes_ignored(join->options))
        return rank_classes(mapper, map);
    return check_class_columns(join) && be_check_ground_truth_ids(mapper) &&
           (join->options->class_map ? build_explicit_map(mapper, map)
                                     : detect_map(mapper, map) && adopt_baseline_name(mapper, map)) &&
           reject_ambiguous(join, map) && be_check_unknown_classes(mapper, map) &&
           append_new_classes(join, map);
}

bool be_map_classes(be_join_context *join) {
    be_class_mapper mapper = {.join = join};
    be_class_map map = {};
    const bool ok = be_class_finder_open(&mapper.finder, join) && map_classes(&mapper, &map);
    join->class_map = map.targets;
    join->eval_set->class_map = map.name;
    return be_class_finder_close(&mapper.finder, join->error) && ok;
}
