/* The oracle is a naive matcher that handles one lane at a time and examines every pair, as pycocotools does.
 */
#include <criterion/criterion.h>

#include "match/match.h"
#include "support/eval_sets.h"
#include "support/test_utils.h"

typedef struct oracle {
    const be_eval_set *eval_set;
    const be_match_params *params;
    bool uses_hashed_geometry;
    be_match_result *results; /* of each prediction */
    bool *is_excluded;
    be_matched_pair *log;
    size_t log_count, log_capacity, truncated_count;
} oracle;

/* Geometry that is unrelated to the boxes: multiples of 0.05 from a hash of the rows, often 0. */
static double hash_overlap(uint32_t prediction, uint32_t object, bool is_crowd) {
    uint64_t random = (uint64_t)prediction << 33 | (uint64_t)object << 1 | is_crowd;
    return generate_random_index(&random, 2) ? (double)generate_random_index(&random, 21) / 20 : 0;
}

static double hash_area(uint32_t row) {
    uint64_t random = row;
    return 1024 * (double)generate_random_index(&random, 12);
}

static bool set_hashed_areas(be_iou_view *view, const be_options *, boxeval_error *) {
    be_eval_set *eval_set = &view->eval_set;
    double *areas = be_arena_alloc(&eval_set->arena, eval_set->predictions.count, sizeof *areas);
    for (uint32_t row = 0; areas && row < eval_set->predictions.count; row++)
        areas[row] = eval_set->prediction_areas ? eval_set->prediction_areas[row] : hash_area(row);
    eval_set->prediction_areas = areas;
    return areas;
}

static bool add_hashed_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                             void *) {
    const be_span rows = request->query_rows[image], objects = be_get_object_rows(request->eval_set, image);
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
        for (uint32_t object = objects.first + objects.count; object-- > objects.first;) {
            const be_overlap_entry entry = {hash_overlap(row, object, false), hash_overlap(row, object, true),
                                            object};
            if (!be_overlap_table_add(table, row, entry))
                return false;
        }
    return true;
}

static const be_iou_type hashed_iou_type = {
    .shape_kind = BE_SHAPE_NONE, .prepare = set_hashed_areas, .add_image_pairs = add_hashed_pairs};

static double get_overlap(const oracle *naive, uint32_t prediction, uint32_t object) {
    const be_eval_set *eval_set = naive->eval_set;
    const bool is_crowd = eval_set->objects.flags[object] & naive->params->crowd_flags;
    const double hashed = hash_overlap(prediction, object, is_crowd);
    return naive->uses_hashed_geometry
               ? (naive->params->overlap_rule == BE_OVERLAP_FLOAT32 && !is_crowd ? (float)hashed : hashed)
               : be_compute_overlap(naive->params->overlap_rule, &eval_set->predictions.box[prediction],
                                    &eval_set->objects.box[object], is_crowd);
}

static double get_area(const oracle *naive, uint32_t prediction) {
    const be_eval_set *eval_set = naive->eval_set;
    if (eval_set->prediction_areas)
        return eval_set->prediction_areas[prediction];
    return naive->uses_hashed_geometry
               ? hash_area(prediction)
               : eval_set->predictions.box[prediction].w * eval_set->predictions.box[prediction].h;
}

static bool is_outside(be_area_range range, double area) {
    return area < range.low || area > range.high;
}

static bool is_object_ignored(const oracle *naive, uint32_t object, be_area_range range) {
    const be_instances *objects = &naive->eval_set->objects;
    return objects->flags[object] & (naive->params->crowd_flags | naive->params->ignore_flags) ||
           is_outside(range, objects->area[object]);
}

static bool is_eligible(const oracle *naive, uint32_t prediction, uint32_t object) {
    const be_eval_set *eval_set = naive->eval_set;
    return !(eval_set->objects.flags[object] & naive->params->drop_flags) &&
           (naive->params->any_class ||
            eval_set->objects.class_index[object] == eval_set->predictions.class_index[prediction]);
}

static bool contains_class(be_span class_list, uint32_t class_index) {
    return class_index >= class_list.first && class_index < class_list.first + class_list.count;
}

static void exclude_predictions(oracle *naive, size_t image) {
    const be_eval_set *eval_set = naive->eval_set;
    const be_span rows = eval_set->prediction_rows[image], objects = eval_set->object_rows[image];
    uint32_t class_sizes[TEST_CLASS_COUNT] = {};
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        const uint32_t class_index = eval_set->predictions.class_index[row],
                       rank = class_sizes[class_index]++;
        const bool is_truncated =
            (naive->params->limits_per_image ? row - rows.first : rank) >= naive->params->max_dets;
        bool is_annotated = contains_class(eval_set->images[image].negative_classes, class_index);
        for (uint32_t object = objects.first; object < objects.first + objects.count; object++)
            is_annotated |=
                eval_set->objects.class_index[object] == class_index && is_eligible(naive, row, object);
        naive->truncated_count += is_truncated;
        naive->is_excluded[row] =
            is_truncated || (naive->params->federated && (!is_annotated || get_area(naive, row) == 0));
        naive->results[row] = (be_match_result){.rank = rank, .matched_object = BE_NONE};
    }
}

/* `matched_lanes` is indexed by object. */
static uint32_t find_best_object(const oracle *naive, uint32_t row, unsigned lane,
                                 const uint64_t *matched_lanes) {
    const be_match_params *params = naive->params;
    const be_area_range range = params->area_ranges[lane / params->threshold_count];
    const double threshold = params->thresholds[lane % params->threshold_count];
    const be_span objects = be_get_object_rows(naive->eval_set, naive->eval_set->predictions.image[row]);
    uint32_t best = BE_NONE;
    double best_overlap = params->overlap_rule == BE_OVERLAP_FLOAT32 ? (float)threshold : threshold;
    for (int selects_ignored = 0; selects_ignored < 2 && best == BE_NONE; selects_ignored++)
        for (uint32_t object = objects.first; object < objects.first + objects.count; object++) {
            const bool is_available = is_object_ignored(naive, object, range) == selects_ignored &&
                                      !(matched_lanes[object] >> lane & 1);
            if (!is_eligible(naive, row, object) || !(params->best_only || is_available))
                continue;
            const double overlap = get_overlap(naive, row, object);
            if (overlap > best_overlap ||
                (overlap == best_overlap && (best == BE_NONE || !params->ties_to_earlier))) {
                best = object;
                best_overlap = overlap;
            }
        }
    return best;
}

/* Returns the matched object, or BE_NONE. */
static uint32_t match_lane(oracle *naive, uint32_t row, unsigned lane, uint64_t *matched_lanes) {
    const be_eval_set *eval_set = naive->eval_set;
    const be_match_params *params = naive->params;
    const be_area_range range = params->area_ranges[lane / params->threshold_count];
    const uint64_t bit = UINT64_C(1) << lane;
    be_match_result *result = &naive->results[row];
    const uint32_t object = find_best_object(naive, row, lane, matched_lanes);
    if (lane == params->operating_lane)
        result->matched_object = object;
    if (object == BE_NONE || matched_lanes[object] & bit) {
        const be_span not_exhaustive =
            eval_set->images[eval_set->predictions.image[row]].not_exhaustive_classes;
        if (is_outside(range, get_area(naive, row)) ||
            (params->federated && contains_class(not_exhaustive, eval_set->predictions.class_index[row])))
            result->ignored |= bit;
        return BE_NONE;
    }
    const bool is_ignored = is_object_ignored(naive, object, range);
    *(is_ignored ? &result->ignored : &result->tp) |= bit;
    if (!(params->best_only ? is_ignored : eval_set->objects.flags[object] & params->crowd_flags))
        matched_lanes[object] |= bit;
    return object;
}

static void match_prediction(oracle *naive, uint32_t row, uint64_t *matched_lanes) {
    const unsigned lane_count = (unsigned)(naive->params->threshold_count * naive->params->area_range_count);
    uint32_t matched_objects[BE_MAX_LANES];
    for (unsigned lane = 0; lane < lane_count; lane++)
        matched_objects[lane] = match_lane(naive, row, lane, matched_lanes);
    const be_span objects = be_get_object_rows(naive->eval_set, naive->eval_set->predictions.image[row]);
    for (uint32_t object = objects.first; object < objects.first + objects.count; object++) {
        uint64_t lanes = 0;
        for (unsigned lane = 0; lane < lane_count; lane++)
            lanes |= (uint64_t)(matched_objects[lane] == object) << lane;
        if (!lanes)
            continue;
        if (!BE_RESERVE(naive->log, naive->log_capacity, naive->log_count + 1))
            cr_assert_fail("out of memory");
        naive->log[naive->log_count++] = (be_matched_pair){row, object, lanes};
    }
}

static oracle run_oracle(const be_eval_set *eval_set, const be_match_params *params,
                         bool uses_hashed_geometry) {
    oracle naive = {.eval_set = eval_set,
                    .params = params,
                    .uses_hashed_geometry = uses_hashed_geometry,
                    .results = be_alloc_zero(eval_set->predictions.count, sizeof(be_match_result)),
                    .is_excluded = be_alloc_zero(eval_set->predictions.count, sizeof(bool))};
    uint64_t *matched_lanes = be_alloc_zero(eval_set->objects.count, sizeof(uint64_t));
    cr_assert(naive.results && naive.is_excluded && matched_lanes);
    for (size_t image = 0; image < eval_set->image_count; image++)
        exclude_predictions(&naive, image);
    for (uint32_t row = 0; row < eval_set->predictions.count; row++)
        if (!naive.is_excluded[row])
            match_prediction(&naive, row, matched_lanes);
    free(matched_lanes);
    return naive;
}

static void free_oracle(oracle *naive) {
    free(naive->results);
    free(naive->is_excluded);
    free(naive->log);
}

static bool is_result_expected(const be_match_store *store, const oracle *naive, size_t row) {
    if (naive->is_excluded[row] || store->result_index[row] == BE_NO_RESULT)
        return naive->is_excluded[row] && store->result_index[row] == BE_NO_RESULT;
    const be_match_result *actual = &store->results[store->result_index[row]],
                          *expected = &naive->results[row];
    return actual->tp == expected->tp && actual->ignored == expected->ignored &&
           actual->matched_object == expected->matched_object &&
           (!expected->tp || actual->rank == expected->rank);
}

static void check_matcher(const be_eval_set *eval_set, const oracle *naive, const char *label) {
    for (int variant = 0; variant < 4; variant++) {
        be_match_params params = *naive->params;
        params.log_pairs = variant & 1;
        const be_runtime runtime = {.threads = variant == 3 ? 1 : 3,
                                    .isa = variant & 2 ? be_get_default_runtime().isa : BE_ISA_BASELINE};
        be_match_store store;
        boxeval_error error;
        cr_assert(be_match_instances(&store, eval_set, &params, &runtime, &error));
        for (size_t row = 0; row < eval_set->predictions.count; row++)
            if (!is_result_expected(&store, naive, row))
                cr_assert_fail("%s, %s, variant %d: row %zu differs", label,
                               eval_set->overlaps ? "table" : "boxes", variant, row);
        cr_assert_eq(store.truncated_count, naive->truncated_count);
        cr_assert_eq(store.log_count, params.log_pairs ? naive->log_count : 0, "%s", label);
        cr_assert(!store.log_count || !memcmp(store.log, naive->log, store.log_count * sizeof *store.log),
                  "%s", label);
        be_match_store_free(&store);
    }
}

static void check_sources(const be_eval_set *eval_set, const be_eval_params *params) {
    for (int uses_hashed_geometry = 0; uses_hashed_geometry < 2; uses_hashed_geometry++) {
        oracle naive = run_oracle(eval_set, &params->match, uses_hashed_geometry);
        cr_assert_gt(naive.log_count, 0);
        be_iou_view *view =
            make_iou_view(uses_hashed_geometry ? &hashed_iou_type : be_find_iou_type("bbox"), eval_set);
        view->eval_set.objects.box = NULL; /* the table path must not read an object's box */
        check_matcher(&view->eval_set, &naive, params->name);
        if (!uses_hashed_geometry)
            check_matcher(eval_set, &naive, params->name);
        be_iou_view_free(view);
        free_oracle(&naive);
    }
}

Test(match, both_sources_equal_the_naive_matcher_under_every_protocol) {
    for (uint64_t seed = 0; seed < 6 * TEST_PROTOCOL_COUNT; seed++) {
        be_eval_set eval_set = generate_eval_set(seed, 20, 4);
        be_eval_params params = get_test_params(seed % TEST_PROTOCOL_COUNT);
        const size_t variant = seed / TEST_PROTOCOL_COUNT;
        params.match.max_dets = variant == 1 ? 3 : params.match.max_dets;
        params.match.any_class = variant == 2;
        params.match.operating_lane = variant == 3 ? (unsigned)params.match.threshold_count - 1 : 0;
        params.match.thresholds[0] = variant == 4 ? 0.05 : 0.5;
        double *areas = be_arena_alloc(&eval_set.arena, eval_set.predictions.count, sizeof(double));
        cr_assert(areas);
        for (uint32_t row = 0; row < eval_set.predictions.count; row++)
            areas[row] = hash_area(~row);
        eval_set.prediction_areas = variant == 5 ? areas : NULL;
        check_sources(&eval_set, &params);
        be_eval_set_free(&eval_set);
    }
}

Test(match, both_sources_equal_the_naive_matcher_with_several_threads) {
    be_eval_set eval_set = generate_eval_set(1, 900, 4);
    cr_assert_gt(be_choose_thread_count(&(be_runtime){.threads = 3},
                                        eval_set.predictions.count + eval_set.objects.count),
                 1);
    const be_eval_params params = get_test_params(0);
    check_sources(&eval_set, &params);
    be_eval_set_free(&eval_set);
}

/* Above 256 objects in an image, the spatial index has several levels. */
Test(match, both_sources_equal_the_naive_matcher_on_dense_images) {
    be_eval_set eval_set = generate_eval_set(2, 2, 200);
    cr_assert_gt(eval_set.objects.count, 2 * 256);
    be_eval_params params = get_test_params(0);
    params.match.area_range_count = 1;
    check_sources(&eval_set, &params);
    be_eval_set_free(&eval_set);
}

/* One image and class, with boxes that differ by up to `max_offset` pixels and straddle two area ranges. */
static be_eval_set generate_overlapping_image(uint64_t seed, uint32_t object_count, uint32_t prediction_count,
                                              size_t max_offset) {
    be_eval_set eval_set = make_empty_eval_set(1);
    for (uint32_t i = 0; i < object_count + prediction_count; i++) {
        double offsets[4];
        for (size_t k = 0; k < BE_COUNT(offsets); k++)
            offsets[k] = (double)generate_random_index(&seed, max_offset + 1);
        const be_box box = {offsets[0], offsets[1], 80 + offsets[2], 80 + offsets[3]};
        if (i < object_count)
            add_instance(&eval_set.objects, eval_set.object_rows, 0, 0, box, box.w * box.h,
                         max_offset > 2 && i % 100 == 7 ? BE_CROWD : 0);
        else
            add_instance(&eval_set.predictions, eval_set.prediction_rows, 0, 0, box, 1.0 / i, 0);
    }
    return eval_set;
}

/* With 65,536 pairs, one image is matched on several threads; with over 256 for a prediction, they are
 * pruned.
 */
Test(match, pruned_and_parallel_matching_equal_the_naive_matcher) {
    static const struct {
        size_t protocol_index, max_offset;
    } cases[] = {{0, 30}, {0, 2}, {0, 0}, {2, 30}, {2, 0}, {4, 30}, {4, 0}, {6, 30}, {6, 0}};
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        be_eval_set eval_set = generate_overlapping_image(i, 300, 310, cases[i].max_offset);
        be_eval_params params = get_test_params(cases[i].protocol_index);
        params.match.max_dets = BE_UNLIMITED_DETS;
        params.match.threshold_count = BE_MIN(params.match.threshold_count, 2);
        params.match.thresholds[1] = 0.85;
        oracle naive = run_oracle(&eval_set, &params.match, false);
        check_matcher(&eval_set, &naive, params.name);
        free_oracle(&naive);
        be_eval_set_free(&eval_set);
    }
}
