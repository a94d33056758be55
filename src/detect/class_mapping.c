#include "detect/class_mapping.h"

bool be_have_same_targets(const be_class_map *a, const be_class_map *b) {
    for (size_t i = 0; i < a->class_count; i++)
        if (a->targets[i] != b->targets[i] ||
            (a->targets[i] == BE_NEW_CLASS &&
             strcmp(be_get_class_label(&a->new_classes[i]), be_get_class_label(&b->new_classes[i])) != 0))
            return false;
    return true;
}

static bool is_coco91_likely(const be_class_evidence *evidence) {
    if (evidence->has_coco_ids)
        return evidence->max_gt_id > BE_FIRST_COCO_GAP;
    if (evidence->pred_kind == BE_CLASS_ID_INDEX)
        return false;
    if (evidence->has_name_list || evidence->gt_declares_classes || evidence->gt_kind != BE_CLASS_ID_INDEX)
        return evidence->list_length == BE_COCO_CLASS_COUNT;
    return evidence->max_gt_id < BE_COCO_CLASS_COUNT && evidence->max_pred_id > evidence->max_gt_id + 1;
}

/* Whether the two file formats can be related by this mapping. */
static bool is_likely(const be_class_evidence *evidence, be_class_mapping_kind kind) {
    const be_class_id_kind gt_kind = evidence->has_name_list ? BE_CLASS_ID_NONE : evidence->gt_kind;
    const bool is_zero_based = evidence->pred_kind == BE_CLASS_ID_INDEX;
    if (evidence->has_numeric_names)
        return kind == BE_MAPPING_ID ||
               kind == (is_zero_based ? BE_MAPPING_ID_PLUS_1 : BE_MAPPING_ID_MINUS_1);
    const bool by_kind[BE_MAPPING_NAMES] = {
        [BE_MAPPING_ID] = gt_kind == BE_CLASS_ID_COCO,
        [BE_MAPPING_INDEX0] = true,
        [BE_MAPPING_INDEX1] = !is_zero_based || gt_kind == BE_CLASS_ID_INDEX,
        [BE_MAPPING_ID_PLUS_1] =
            gt_kind == BE_CLASS_ID_COCO || (gt_kind == BE_CLASS_ID_INDEX && is_zero_based),
        [BE_MAPPING_ID_MINUS_1] = gt_kind == BE_CLASS_ID_COCO && !is_zero_based,
        [BE_MAPPING_COCO91] = is_coco91_likely(evidence),
    };
    return by_kind[kind];
}

static void add_candidate(const be_class_evidence *evidence, be_class_mapping_kind kind, be_map_list *list) {
    size_t index = 0;
    while (index < list->count && !be_have_same_targets(&list->items[index], &evidence->maps[kind]))
        index++;
    if (index == list->count)
        list->items[list->count++] = evidence->maps[kind];
    list->items[index].is_conventional |=
        kind == (evidence->pred_kind == BE_CLASS_ID_INDEX ? BE_MAPPING_INDEX0 : BE_MAPPING_ID);
}

/* `first`, unless it is BE_MAPPING_NONE, then every likely mapping. */
static be_map_list list_candidates(const be_class_evidence *evidence, be_class_mapping_kind first) {
    be_map_list list = {};
    if (first != BE_MAPPING_NONE)
        add_candidate(evidence, first, &list);
    for (be_class_mapping_kind kind = 0; kind < BE_MAPPING_NAMES; kind++)
        if (is_likely(evidence, kind))
            add_candidate(evidence, kind, &list);
    /* Darknet writes COCO's ids, with their gaps, for any class list. */
    const be_class_map *coco91 = &evidence->maps[BE_MAPPING_COCO91];
    bool is_favored = !coco91->unknown_count;
    for (size_t i = 0; is_favored && i < list.count; i++)
        is_favored = be_compare_maps(evidence->pairs, coco91, &list.items[i]).is_favored;
    if (is_favored)
        add_candidate(evidence, BE_MAPPING_COCO91, &list);
    return list;
}

static be_map_list list_default_candidates(const be_class_evidence *evidence) {
    return list_candidates(evidence, be_are_ids_shared(evidence) ? BE_MAPPING_ID : BE_MAPPING_NONE);
}

/* `best` may be NULL, and wins a tie. */
static const be_class_map *select_better(const be_class_pairs *pairs, const be_class_map *best,
                                         const be_class_map *map) {
    return !best || be_compare_maps(pairs, best, map).is_worse ? map : best;
}

static bool has_supported_alternative(const be_class_pairs *pairs, const be_map_list *list,
                                      const be_class_map *map) {
    for (size_t i = 0; i < list->count; i++)
        if (be_compare_maps(pairs, &list->items[i], map).is_supported)
            return true;
    return false;
}

/* A model that confuses classes at random, or one class with another, gives no alternative such a lead. */
static bool has_leading_alternative(const be_class_pairs *pairs, const be_map_list *list,
                                    const be_class_map *map) {
    for (size_t i = 0; i < list->count; i++)
        if (be_compare_maps(pairs, &list->items[i], map).leads_multiple)
            return true;
    return false;
}

/* Roboflow's COCO exports start with an empty class 0, which a model's first class then maps to. */
static bool targets_empty_zero(const be_class_evidence *evidence, const be_class_map *map) {
    if (evidence->zero_class == BE_NONE || evidence->is_zero_used || evidence->gt_kind != BE_CLASS_ID_COCO)
        return false;
    for (size_t i = 0; i < evidence->pairs->count; i++)
        if (map->targets[evidence->pairs->items[i].predicted] == evidence->zero_class)
            return true;
    return false;
}

/* The candidate that the matches or the id range support against the first, or NULL. */
static const be_class_map *find_replacement(const be_class_evidence *evidence, const be_map_list *list) {
    const be_class_map *first = list->items, *best = NULL;
    const bool targets_zero = targets_empty_zero(evidence, first);
    const bool is_out_of_range =
        (first->unknown_count && !evidence->ignore_unknown) || (targets_zero && first->targets_supercategory);
    for (const be_class_map *map = first + 1; map < list->items + list->count; map++) {
        const be_map_comparison result = be_compare_maps(evidence->pairs, map, first);
        const bool overturns =
            first->unknown_count || targets_zero ? result.overturns_any : result.overturns_multiple;
        if ((overturns && map->unknown_count <= first->unknown_count) ||
            (is_out_of_range && !map->unknown_count && !map->targets_supercategory && !result.is_worse))
            best = select_better(evidence->pairs, best, map);
    }
    return best;
}

static be_mapping_decision keep_declared(const be_class_evidence *evidence, be_mapping_reason reason,
                                         be_map_list list) {
    const be_class_map *replacement = find_replacement(evidence, &list);
    return (be_mapping_decision){reason, replacement != NULL, replacement ? *replacement : list.items[0],
                                 list};
}

/* Ultralytics writes the class index + 1, except on COCO itself. Its COCO converter subtracts 1 from each
 * category id, so against such ground truth it may write the ground truth's own ids. */
static bool is_index1_declared(const be_class_evidence *evidence) {
    const be_class_map *index1 = &evidence->maps[BE_MAPPING_INDEX1];
    return evidence->is_ultralytics_json && !index1->unknown_count && !be_is_order_guessed(evidence) &&
           (!is_likely(evidence, BE_MAPPING_COCO91) ||
            be_have_same_targets(index1, &evidence->maps[BE_MAPPING_COCO91])) &&
           (!is_likely(evidence, BE_MAPPING_ID) || evidence->is_zero_used ||
            be_have_same_targets(index1, &evidence->maps[BE_MAPPING_ID]));
}

/* The map that fits the ground truth's id range better wins unless the matches overrule it. */
static bool beats_alternative(const be_class_pairs *pairs, const be_class_map *map,
                              const be_class_map *alternative) {
    if (alternative->unknown_count > map->unknown_count)
        return !be_compare_maps(pairs, alternative, map).overturns_multiple;
    if (alternative->unknown_count == map->unknown_count && alternative->targets_supercategory &&
        !map->targets_supercategory)
        return !be_compare_maps(pairs, alternative, map).is_favored;
    const be_map_comparison result = be_compare_maps(pairs, map, alternative);
    return map->is_conventional ? result.is_favored : result.is_supported;
}

static be_mapping_decision infer_mapping(const be_class_evidence *evidence) {
    const be_map_list list = list_candidates(evidence, BE_MAPPING_NONE);
    const be_class_map *const end = list.items + list.count, *fallback = list.items, *best = NULL;
    for (const be_class_map *map = list.items; map < end; map++) {
        fallback = map->unknown_count < fallback->unknown_count ? map : fallback;
        bool is_best = !best || map->unknown_count < best->unknown_count;
        for (const be_class_map *alternative = list.items; is_best && alternative < end; alternative++)
            is_best = alternative == map || beats_alternative(evidence->pairs, map, alternative);
        best = is_best ? map : best;
    }
    /* The id of a single-class model denotes none of the ground truth's classes. */
    if (!best || (!best->is_conventional && be_is_single_class_model(evidence)) ||
        (be_is_order_guessed(evidence) && !be_measure_agreement(evidence->pairs, best).is_confirmed))
        return (be_mapping_decision){BE_MAPPING_UNDECIDED, false, *fallback, list};
    return (be_mapping_decision){BE_MAPPING_INFERRED, false, *best, list};
}

/* A model that a baseline is compared with has the baseline's classes, so there one class is a collapse. */
static bool is_single_cls_dump(const be_class_evidence *evidence) {
    return evidence->is_yolo_dump && evidence->max_pred_id == 0 &&
           evidence->baseline_kind == BE_MAPPING_NONE && be_is_single_class_model(evidence);
}

be_mapping_decision be_choose_class_mapping(const be_class_evidence *evidence) {
    if (is_single_cls_dump(evidence))
        return (be_mapping_decision){BE_MAPPING_SINGLE_CLS, .map = evidence->maps[BE_MAPPING_INDEX0]};
    if (be_are_ids_shared(evidence))
        return keep_declared(evidence, BE_MAPPING_SHARED_IDS, list_candidates(evidence, BE_MAPPING_ID));
    if (is_index1_declared(evidence))
        return be_is_single_class_model(evidence) && evidence->uses_id_1
                   ? (be_mapping_decision){BE_MAPPING_SINGLE_CLS, .map = evidence->maps[BE_MAPPING_INDEX1]}
                   : keep_declared(evidence, BE_MAPPING_ULTRALYTICS,
                                   list_candidates(evidence, BE_MAPPING_INDEX1));
    if (evidence->baseline_kind < BE_MAPPING_NAMES) {
        const be_mapping_decision decision =
            keep_declared(evidence, BE_MAPPING_BASELINE, list_candidates(evidence, evidence->baseline_kind));
        if (!decision.is_contradicted &&
            !has_supported_alternative(evidence->pairs, &decision.candidates, &decision.map) &&
            !has_leading_alternative(evidence->pairs, &decision.candidates, &decision.map))
            return decision;
    }
    return infer_mapping(evidence);
}

static size_t find_overturning_shard(const be_class_evidence *evidence, const be_class_map *map,
                                     const be_class_map *alternative) {
    for (size_t shard = 1; shard <= evidence->shard_count; shard++)
        if (be_compare_maps(&evidence->pairs[shard], map, alternative).overturns_multiple)
            return shard;
    return 0;
}

be_shard_conflict be_find_shard_conflict(const be_class_evidence *evidence) {
    const be_map_list list = list_candidates(evidence, BE_MAPPING_NONE);
    for (const be_class_map *map = list.items; map < list.items + list.count; map++)
        for (const be_class_map *alternative = list.items; alternative < map; alternative++) {
            const be_shard_conflict conflict = {{find_overturning_shard(evidence, map, alternative),
                                                 find_overturning_shard(evidence, alternative, map)},
                                                {map->description, alternative->description}};
            if (conflict.shards[0] && conflict.shards[1])
                return conflict;
        }
    return (be_shard_conflict){};
}

be_renumbered_range be_find_renumbered_range(const be_class_evidence *evidence,
                                             const be_mapping_decision *decision) {
    const be_map_list *list = &decision->candidates;
    for (const be_class_map *alternative = list->items; alternative < list->items + list->count;
         alternative++) {
        const size_t image_count =
            be_count_renumbered_images(evidence->matches, evidence->match_count, &decision->map, alternative);
        if (image_count)
            return (be_renumbered_range){image_count, alternative->description};
    }
    return (be_renumbered_range){};
}

/* How far the evidence allows an error message to suggest a map. */
typedef struct map_rating {
    bool is_viable, is_contradicted, is_confirmed, is_worse_in_shard;
    be_map_agreement agreement;
} map_rating;

static map_rating rate_map(const be_class_evidence *evidence, const be_map_list *list,
                           const be_class_map *map) {
    const be_map_agreement agreement = be_measure_agreement(evidence->pairs, map);
    map_rating rating = {.agreement = agreement};
    for (size_t shard = 1; shard <= evidence->shard_count; shard++)
        for (size_t i = 0; i < list->count; i++)
            rating.is_worse_in_shard |=
                be_compare_maps(&evidence->pairs[shard], map, &list->items[i]).is_worse;
    rating.is_viable = !agreement.is_refuted && !has_supported_alternative(evidence->pairs, list, map) &&
                       !be_find_unmapped_pair(evidence->pairs, map, BE_NONE) &&
                       (!map->unknown_count || agreement.is_confirmed) &&
                       (!be_is_order_guessed(evidence) || !agreement.mismapped_count);
    rating.is_contradicted = agreement.mismapped_count || agreement.contradiction || rating.is_worse_in_shard;
    rating.is_confirmed = agreement.is_confirmed && !rating.is_contradicted;
    return rating;
}

be_mapping_advice be_suggest_mappings(const be_class_evidence *evidence,
                                      const be_mapping_decision *decision) {
    const be_map_list *list = &decision->candidates;
    be_mapping_advice advice = {};
    size_t min_penalty = SIZE_MAX;
    bool has_uncontradicted = false;
    for (const be_class_map *map = list->items + decision->is_contradicted; map < list->items + list->count;
         map++) {
        const map_rating rating = rate_map(evidence, list, map);
        const size_t penalty = 2 * map->unknown_count + map->targets_supercategory; /* ordered by both */
        if (!rating.is_viable || penalty > min_penalty)
            continue;
        if (penalty < min_penalty) {
            advice = (be_mapping_advice){.contradiction = rating.agreement.contradiction};
            has_uncontradicted = false;
        }
        min_penalty = penalty;
        advice.is_confirmed = !advice.maps.count && rating.is_confirmed;
        advice.maps.items[advice.maps.count++] = *map;
        has_uncontradicted |= !rating.is_contradicted;
    }
    /* A contradicted map is listed only as the alternative to one that fits: the model may be wrong. */
    if (!has_uncontradicted)
        advice.maps.count = 0;
    return advice;
}

be_unknown_class_advice be_advise_on_unknown_classes(const be_class_evidence *evidence,
                                                     const be_class_map *map) {
    const be_map_list list = list_default_candidates(evidence);
    const be_class_map *best = NULL;
    for (const be_class_map *other = list.items; other < list.items + list.count; other++) {
        const map_rating rating = rate_map(evidence, &list, other);
        if (!other->unknown_count && rating.is_viable && rating.is_confirmed)
            best = select_better(evidence->pairs, best, other);
    }
    const map_rating rating = rate_map(evidence, &list, map);
    return (be_unknown_class_advice){best ? *best : (be_class_map){}, !rating.agreement.is_refuted &&
                                                                          !rating.agreement.mismapped_count &&
                                                                          !rating.is_worse_in_shard};
}

be_name_conflict be_find_name_conflict(const be_class_evidence *evidence, const be_class_map *names) {
    be_class_pairs pairs = {.findable_count = evidence->pairs->findable_count}; /* of the known names */
    for (size_t i = 0; i < evidence->pairs->count; i++)
        if (names->targets[evidence->pairs->items[i].predicted] < BE_CLASS_DROPPED)
            be_add_class_pair(&pairs, evidence->pairs->items[i]);
    const be_map_list list = list_default_candidates(evidence);
    const be_class_map *best = NULL;
    for (const be_class_map *map = list.items; map < list.items + list.count; map++) {
        const be_map_comparison result = be_compare_maps(&pairs, map, names);
        if (be_are_ids_shared(evidence) && map == list.items ? result.is_favored : result.overturns_multiple)
            best = select_better(&pairs, best, map);
    }
    if (!best)
        return (be_name_conflict){};
    const be_class_pair *pair = pairs.items;
    while (best->targets[pair->predicted] != pair->gt || names->targets[pair->predicted] == pair->gt)
        pair++;
    return (be_name_conflict){
        *pair, !best->unknown_count && rate_map(evidence, &list, best).is_confirmed ? best->name : NULL};
}
