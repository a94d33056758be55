/* Errors and notes about classes. Each suggests only options that the ids and the sampled matches support. */
#include "join/class_mapper.h"

typedef struct message {
    char text[640];
} message;

static const char single_class_advice[] = "All predictions have one class and overlap objects of several, as "
                                          "a single-class model's do; pass --class-agnostic";

static const char *get_predicted_label(const be_class_mapper *mapper, const be_class_pair *pair) {
    return be_get_class_label(&mapper->join->predictions->classes[pair->predicted]);
}

static const char *get_gt_label(const be_class_mapper *mapper, const be_class_pair *pair) {
    return be_get_class_label(&mapper->join->gt->classes[pair->gt]);
}

static be_unknown_rows find_unknown_classes(be_join_context *join, const be_class_map *map) {
    bool *is_unknown = be_arena_alloc(&join->scratch, map->class_count, sizeof *is_unknown);
    for (size_t i = 0; is_unknown && i < map->class_count; i++)
        is_unknown[i] = join->is_class_used[i] && map->targets[i] == BE_NONE;
    return is_unknown ? be_find_unknown_rows(join, true, is_unknown) : (be_unknown_rows){};
}

static const char *suggest_class_files(const be_class_mapper *mapper) {
    const be_join_context *join = mapper->join;
    bool has_unnamed_ids = false;
    int64_t id;
    for (size_t i = 0; i < join->predictions->class_count; i++)
        has_unnamed_ids |=
            !join->predictions->classes[i].name && be_parse_class_id(&join->predictions->classes[i], &id);
    return has_unnamed_ids && mapper->finder.names.keys.count && !join->options->names &&
                   !join->options->class_map
               ? "the model's classes with --names FILE or a table with --class-map FILE"
               : "a table with --class-map FILE";
}

static message suggest_mappings(const be_class_mapper *mapper, const be_mapping_decision *decision) {
    const be_mapping_advice advice = be_suggest_mappings(&mapper->evidence, decision);
    const be_class_map *maps = advice.maps.items;
    message result = {};
    const size_t size = sizeof result.text;
    if (be_is_single_class_model(&mapper->evidence)) {
        be_format(result.text, size, "%s", single_class_advice);
    } else if (!advice.maps.count) {
        char reason[256] = "";
        if (advice.contradiction)
            be_format(reason, sizeof reason, ": predictions of %.80s overlap objects of \"%.80s\"",
                      get_predicted_label(mapper, advice.contradiction),
                      get_gt_label(mapper, advice.contradiction));
        be_format(result.text, size, "No usual numbering fits%s. Give %s", reason,
                  suggest_class_files(mapper));
    } else if (advice.is_confirmed) {
        be_format(result.text, size,
                  "The class ids look like %s: correct the export, or pass --class-map %s.",
                  maps->description, maps->name);
    } else {
        const bool is_sorted =
            be_is_order_guessed(&mapper->evidence) && !mapper->evidence.gt_declares_classes;
        be_format(result.text, size, "Give %s", suggest_class_files(mapper));
        for (size_t i = 0, length = strlen(result.text); i < advice.maps.count;
             i++, length = strlen(result.text))
            be_format(result.text + length, size - length, "%s --class-map %s if they are %s%s",
                      i ? "," : ", or pass", maps[i].name, maps[i].description,
                      is_sorted && i + 1 == advice.maps.count ? " (here the names that objects have, sorted)"
                                                              : "");
    }
    return result;
}

bool be_check_shard_mappings(be_class_mapper *mapper) {
    const be_join_context *join = mapper->join;
    const be_shard_conflict conflict = be_find_shard_conflict(&mapper->evidence);
    return !conflict.shards[0] ||
           be_reject_input(join, BE_CODE_CLASS_NUMBERING,
                           "%s: the class ids look like %s, but those of %s like %s; export all shards with "
                           "one numbering",
                           join->samples[conflict.shards[0]].path, conflict.descriptions[0],
                           join->samples[conflict.shards[1]].path, conflict.descriptions[1]);
}

bool be_check_mixed_numberings(be_class_mapper *mapper, const be_mapping_decision *decision) {
    const be_renumbered_range range = be_find_renumbered_range(&mapper->evidence, decision);
    return !range.image_count ||
           be_reject_input(
               mapper->join, BE_CODE_CLASS_NUMBERING,
               "%s: the class ids of %zu consecutive images checked look like %s, but the others "
               "like %s, as after concatenating shards; export all shards with one numbering. (If "
               "those are the model's errors, state the class map, %s, explicitly.)",
               mapper->join->predictions->path, range.image_count, range.description,
               decision->map.description, decision->map.name);
}

/* Detects two lists of the same classes in different orders. COCO results refer to the ground truth's ids by
 * definition, so those get only a note. */
static bool check_class_order(be_class_mapper *mapper, const be_class_map *map) {
    be_join_context *join = mapper->join;
    const be_class_evidence *evidence = &mapper->evidence;
    const be_map_agreement agreement = be_measure_agreement(evidence->pairs, map);
    if (!agreement.reordered_count) {
        size_t shard_count = 0;
        for (size_t shard = 1; shard <= evidence->shard_count; shard++)
            shard_count += be_measure_agreement(&evidence->pairs[shard], map).reordered_count != 0;
        be_add_note(
            &join->eval_set->notes, BE_CODE_CLASS_ORDER, shard_count,
            "in %zu shard%s, several predicted classes consistently overlap objects of another class; check "
            "that all shards use one list of classes",
            shard_count, be_pluralize(shard_count));
        return true;
    }
    message finding;
    be_format(
        finding.text, sizeof finding.text,
        "%zu predicted classes consistently overlap objects of another class (%.80s on %.80s), as if the "
        "model listed its classes in another order; give %s",
        agreement.reordered_count, get_predicted_label(mapper, agreement.reordered_example),
        get_gt_label(mapper, agreement.reordered_example), suggest_class_files(mapper));
    if (!be_are_ids_shared(evidence) || evidence->gt_kind != BE_CLASS_ID_COCO)
        return be_reject_input(join, BE_CODE_CLASS_NUMBERING, "%s: %s", join->predictions->path,
                               finding.text);
    be_add_note(&join->eval_set->notes, BE_CODE_CLASS_ORDER, agreement.reordered_count, "%s", finding.text);
    return true;
}

bool be_report_class_mapping(be_class_mapper *mapper, const be_mapping_decision *decision) {
    static const char *const reasons[] = {
        [BE_MAPPING_ULTRALYTICS] = "as in Ultralytics' predictions.json,",
        [BE_MAPPING_BASELINE] = "as in the run that they are compared with,",
        [BE_MAPPING_INFERRED] = "the data shows that",
    };
    be_join_context *join = mapper->join;
    const char *path = join->predictions->path;
    if (decision->reason == BE_MAPPING_SINGLE_CLS)
        return be_reject_input(
            join, BE_CODE_CLASS_NUMBERING,
            "%s: every %s and the boxes overlap objects of several classes, as after "
            "validation with single_cls=True; pass --class-agnostic. (If the model has several "
            "classes, state its class map, %s, explicitly.)",
            path, mapper->evidence.is_yolo_dump ? "class index is 0" : "category_id is 1",
            decision->map.name);
    if (decision->reason == BE_MAPPING_UNDECIDED)
        return be_reject_input(
            join, BE_CODE_CLASS_NUMBERING,
            "%s: the data does not show how the predicted class ids are numbered%s. %s", path,
            mapper->evidence.pairs->count ? "" : ", as no prediction checked overlaps an object",
            suggest_mappings(mapper, decision).text);
    const be_class_map *map = decision->is_contradicted ? decision->candidates.items : &decision->map;
    if (reasons[decision->reason])
        be_add_note(&join->eval_set->notes, BE_CODE_CLASS_NUMBERING, 1,
                    "%s predicted class ids are %s (--class-map %s)", reasons[decision->reason],
                    map->description, map->name);
    if (decision->is_contradicted) {
        const be_unknown_rows unknown = find_unknown_classes(join, map);
        if (!be_reject_input(join, BE_CODE_CLASS_NUMBERING, "%s: %s%s. %s", path,
                             unknown.row_count ? "the ground truth has no class id "
                                               : "predictions consistently overlap objects of other classes",
                             unknown.examples.text, suggest_mappings(mapper, decision).text))
            return false;
    }
    return check_class_order(mapper, &decision->map);
}

/* Whether the ground truth has objects with the predicted class's id, but does not declare it. */
static bool is_undeclared_in_gt(const be_class_mapper *mapper, const be_class *predicted) {
    const be_ground_truth *gt = mapper->join->gt;
    for (size_t i = 0; be_are_ids_shared(&mapper->evidence) && predicted->id && i < gt->dataset->class_count;
         i++) {
        const be_class *category = &gt->dataset->classes[i];
        if (gt->is_class_used[i] && !category->is_declared && category->id &&
            !strcmp(category->id, predicted->id))
            return true;
    }
    return false;
}

static const be_class *get_first_class(const be_join_context *join, const be_unknown_rows *unknown) {
    return &join->predictions->classes[join->predictions->instances.class_index[unknown->first_row]];
}

/* Returns whether the text suggests --ignore-unknown. */
static bool advise_on_unknown(const be_class_mapper *mapper, const be_class_map *map,
                              const be_unknown_rows *unknown, message *result) {
    const be_dataset *predictions = mapper->join->predictions;
    const be_unknown_class_advice advice = be_advise_on_unknown_classes(&mapper->evidence, map);
    const be_class_pair *unmapped = be_find_unmapped_pair(mapper->evidence.pairs, map, BE_NONE);
    const size_t size = sizeof result->text;
    bool suggests_dropping = false;
    if (is_undeclared_in_gt(mapper, get_first_class(mapper->join, unknown))) {
        be_format(result->text, size, "%s has objects with such an id; add it to the categories there",
                  mapper->join->gt->dataset->path);
    } else if (be_is_single_class_model(&mapper->evidence)) {
        be_format(result->text, size, "%s", single_class_advice);
    } else if (advice.complete_map.name) {
        be_format(result->text, size, "The class ids look like %s: pass --class-map %s.",
                  advice.complete_map.description, advice.complete_map.name);
    } else if (unmapped) {
        be_format(result->text, size,
                  "Predictions of \"%.80s\" overlap objects of \"%.80s\", which has no predictions; give %s",
                  get_predicted_label(mapper, unmapped), get_gt_label(mapper, unmapped),
                  suggest_class_files(mapper));
    } else {
        suggests_dropping = advice.may_drop && unknown->row_count < predictions->instances.count;
        be_format(result->text, size, "Give %s%s", suggest_class_files(mapper),
                  suggests_dropping ? ", or pass --ignore-unknown to drop them" : "");
    }
    return suggests_dropping;
}

bool be_check_unknown_classes(be_class_mapper *mapper, const be_class_map *map) {
    be_join_context *join = mapper->join;
    const be_unknown_rows unknown = find_unknown_classes(join, map);
    /* Only a join by name leaves a class with an id of the ground truth unknown. */
    const be_class *first = unknown.row_count ? get_first_class(join, &unknown) : NULL;
    const bool lacks_name = first && !first->name && !join->options->class_map &&
                            be_find_class_mapping(map->name) == BE_MAPPING_NAMES &&
                            be_lookup_find(&mapper->finder.ids, first->id) != BE_NONE;
    message finding, advice;
    be_format(finding.text, sizeof finding.text, "%zu prediction%s of %zu class%s that %s (%s)",
              unknown.row_count, be_pluralize(unknown.row_count), unknown.examples.count,
              unknown.examples.count == 1 ? "" : "es",
              join->options->class_map ? "the class map does not map to the ground truth's"
              : lacks_name             ? "is given only by id, while others have names"
                                       : "the ground truth does not list",
              unknown.examples.text);
    if (!unknown.row_count || join->options->ignore_unknown) {
        be_add_note(&join->eval_set->notes, BE_CODE_UNKNOWN_CLASSES, unknown.row_count, "dropped %s",
                    finding.text);
        return !join->scratch.failed || be_fail_memory(join->error);
    }
    if (!be_gather_class_evidence(mapper))
        return false;
    if (lacks_name)
        be_format(advice.text, sizeof advice.text,
                  "Give every prediction a class name, or every one an id alone");
    else if (advise_on_unknown(mapper, map, &unknown, &advice) && join->deferred_error.status != BOXEVAL_OK)
        return true; /* that error was found first, and names the same option */
    (void)be_fail(join->error, "%s. %s", finding.text, advice.text);
    return be_record_or_fail_at(join, join->predictions, unknown.first_row, BE_CODE_UNKNOWN_CLASSES);
}

bool be_check_names_against_ids(be_class_mapper *mapper, const be_class_map *names) {
    const be_join_context *join = mapper->join;
    if (!be_gather_class_evidence(mapper))
        return false;
    const be_name_conflict conflict = be_find_name_conflict(&mapper->evidence, names);
    return !conflict.example.match_count ||
           be_reject_input(
               join, BE_CODE_CLASS_NUMBERING,
               "%s: the boxes contradict the class names and support the ids: predictions of \"%.80s\" with "
               "id "
               "%.80s overlap objects of \"%.80s\". Correct the names, or pass --class-map %s. (If the names "
               "are correct, state the class map, names, explicitly.)",
               join->predictions->path, get_predicted_label(mapper, &conflict.example),
               join->predictions->classes[conflict.example.predicted].id,
               get_gt_label(mapper, &conflict.example), conflict.map_name ? conflict.map_name : "FILE");
}

/* If the ground truth declares no class list, a synonym of one of its classes would become a new class. */
bool be_check_new_names(be_class_mapper *mapper, const be_class_map *map) {
    bool has_new_class = false;
    for (size_t i = 0; i < map->class_count; i++)
        has_new_class |= map->targets[i] == BE_NEW_CLASS;
    if (!has_new_class)
        return true;
    if (!be_gather_class_evidence(mapper))
        return false;
    const be_class_pair *pair = be_find_unmapped_pair(mapper->evidence.pairs, map, BE_NEW_CLASS);
    return !pair ||
           be_reject_input(
               mapper->join, BE_CODE_CLASS_NUMBERING,
               "%s: predictions of \"%s\", which the ground truth does not have, consistently overlap "
               "objects "
               "of \"%s\", which has no predictions; state whether they are one class in a table given "
               "with --class-map FILE",
               mapper->join->predictions->path, get_predicted_label(mapper, pair),
               get_gt_label(mapper, pair));
}

/* Whether every id that objects have is declared after adding `offset`; with 0, is an index in the list. */
static bool fits_list_with_offset(const be_class_mapper *mapper, int offset) {
    const be_ground_truth *gt = mapper->join->gt;
    for (size_t i = 0; i < gt->dataset->class_count; i++) {
        int64_t id;
        char text[24];
        if (!gt->is_class_used[i])
            continue;
        if (!be_parse_class_id(&gt->dataset->classes[i], &id))
            return false;
        be_format(text, sizeof text, "%lld", (long long)id + offset);
        if (offset ? be_lookup_find(&mapper->finder.ids, text) == BE_NONE : (uint64_t)id >= gt->class_count)
            return false;
    }
    return true;
}

/* Excluding the objects of an undeclared id is safe only if the other ids mean what the list declares. */
bool be_check_ground_truth_ids(be_class_mapper *mapper) {
    const be_ground_truth *gt = mapper->join->gt;
    be_examples undeclared = {};
    for (size_t i = 0; i < gt->dataset->class_count; i++)
        if (gt->is_class_used[i] && !gt->dataset->classes[i].is_declared)
            be_examples_add(&undeclared, be_get_class_label(&gt->dataset->classes[i]));
    for (int offset = -1; undeclared.count && offset <= 1; offset++)
        if (fits_list_with_offset(mapper, offset))
            return be_reject_input(
                mapper->join, BE_CODE_CLASS_NUMBERING,
                "%s: annotations have a category_id that \"categories\" does not list (%s), and "
                "all their ids fit that list %s; renumber the annotations or the categories",
                gt->dataset->path, undeclared.text,
                offset ? offset < 0 ? "after subtracting 1" : "after adding 1" : "as indices counted from 0");
    return true;
}
