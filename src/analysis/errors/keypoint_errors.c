#include "analysis/errors/keypoint_errors.h"

#include "base/error.h"
#include "geometry/pose_index.h"
#include "match/match.h"

constexpr double MIN_SIMILARITY = 0.5;   /* below it, a point is a miss */
constexpr double GOOD_SIMILARITY = 0.85; /* up to it, a point on its own keypoint is jitter */
static_assert(BE_KEYPOINT_PAIRING_OKS >= BE_BACKGROUND_IOU, "the overlap table omits lower values");

const char *const be_keypoint_class_names[BE_KEYPOINT_CLASS_COUNT] = {"good", "jitter", "inversion", "swap",
                                                                      "miss"};

typedef struct image_context {
    const be_eval_set *eval_set;
    const be_skeleton *skeleton;
    be_span objects;
    be_pose_index pose_index;
    size_t nearby_count; /* the objects that the last search of `pose_index` found */
    bool *is_matched;
    /* Until the end, `pck` and `mean_error` are sums. */
    be_keypoint_errors *errors;
} image_context;

/* A labeled keypoint. With one sigma, the lowest `scaled_distance` has the highest similarity. */
typedef struct nearest_keypoint {
    double dx, dy, area, scaled_distance;
    be_keypoint_class keypoint_class;
} nearest_keypoint;

static const be_pose *get_object_pose(const image_context *image, uint32_t object) {
    return &image->pose_index.poses[object - image->objects.first];
}

static void update_nearest(nearest_keypoint *nearest, const image_context *image, be_pose_point point,
                           uint32_t object, size_t index, be_keypoint_class keypoint_class) {
    const be_pose_point target = be_get_pose_point(get_object_pose(image, object), index);
    const double dx = point.x - target.x, dy = point.y - target.y,
                 area = image->eval_set->objects.area[object];
    const double scaled_distance = (dx * dx + dy * dy) / (area + DBL_EPSILON);
    if (target.is_labeled && scaled_distance < nearest->scaled_distance)
        *nearest = (nearest_keypoint){dx, dy, area, scaled_distance, keypoint_class};
}

/* Ties prefer keypoint `index` to its mirror, then the matched `object` to the others. */
static be_keypoint_class classify_point(const image_context *image, be_pose_point point, uint32_t object,
                                        size_t index) {
    const size_t mirror = image->skeleton->mirror_indices ? image->skeleton->mirror_indices[index] : index;
    nearest_keypoint nearest = {INFINITY, INFINITY, 1, INFINITY, BE_KEYPOINT_MISS};
    for (size_t side = 0; side <= (mirror != index); side++) {
        const size_t target = side ? mirror : index;
        update_nearest(&nearest, image, point, object, target,
                       side ? BE_KEYPOINT_INVERSION : BE_KEYPOINT_GOOD);
        for (size_t i = 0; i < image->nearby_count; i++) {
            const uint32_t other = image->objects.first + image->pose_index.spatial_index.result_rows[i];
            if (other != object && get_object_pose(image, other)->keypoints)
                update_nearest(&nearest, image, point, other, target, BE_KEYPOINT_SWAP);
        }
    }
    const double similarity =
        be_compute_keypoint_similarity(nearest.dx, nearest.dy, image->skeleton->sigmas[index], nearest.area);
    if (!(similarity >= MIN_SIMILARITY))
        return BE_KEYPOINT_MISS;
    return nearest.keypoint_class == BE_KEYPOINT_GOOD && similarity <= GOOD_SIMILARITY
               ? BE_KEYPOINT_JITTER
               : nearest.keypoint_class;
}

static void add_matched_pair(image_context *image, uint32_t prediction, uint32_t object) {
    const be_pose pose = be_get_pose(image->eval_set, &image->eval_set->predictions, prediction);
    const be_box *box = &image->eval_set->objects.box[object];
    const be_box bounds = be_compute_pose_bounds(&pose);
    image->nearby_count = be_spatial_index_search(&image->pose_index.spatial_index, &bounds, BE_ANY_CLASS, 0);
    image->is_matched[object] = true;
    image->errors->matched_object_count++;
    for (size_t i = 0; get_object_pose(image, object)->keypoints && i < image->errors->keypoint_count; i++) {
        const be_pose_point point = be_get_pose_point(&pose, i),
                            target = be_get_pose_point(get_object_pose(image, object), i);
        if (!target.is_labeled)
            continue;
        const double dx = point.x - target.x, dy = point.y - target.y, distance = sqrt(dx * dx + dy * dy);
        be_keypoint_accuracy *keypoint = &image->errors->keypoints[i];
        keypoint->labeled_count++;
        keypoint->pck += distance / fmax(box->w, box->h) < BE_PCK_THRESHOLD;
        keypoint->mean_error += distance;
        keypoint->class_counts[classify_point(image, point, object, i)]++;
    }
}

static void add_unmatched_object(be_keypoint_errors *errors, const be_pose *pose) {
    errors->total.unmatched_object_count++;
    for (size_t i = 0; pose->keypoints && i < errors->keypoint_count; i++)
        errors->keypoints[i].unmatched_object_count += be_get_pose_point(pose, i).is_labeled;
}

/* False if memory runs out. */
static bool add_image(image_context *image, size_t index, const be_match_store *store) {
    const be_eval_set *eval_set = image->eval_set;
    const be_span objects = be_get_object_rows(eval_set, index),
                  predictions = be_get_prediction_rows(eval_set, index);
    image->objects = objects;
    if (!be_pose_index_fill(&image->pose_index, eval_set, objects, MIN_SIMILARITY))
        return false;
    for (uint32_t row = predictions.first; row < predictions.first + predictions.count; row++)
        if (store->result_index[row] != BE_NO_RESULT && store->results[store->result_index[row]].tp)
            add_matched_pair(image, row, store->results[store->result_index[row]].matched_object);
    for (uint32_t row = objects.first; row < objects.first + objects.count; row++)
        if (!image->is_matched[row] && !be_mask_ignored_ranges(&store->params, &eval_set->objects, row))
            add_unmatched_object(image->errors, get_object_pose(image, row));
    return true;
}

static void compute_means(be_keypoint_errors *errors, bool sizes_known) {
    be_keypoint_accuracy *total = &errors->total;
    be_average pck = {};
    for (be_keypoint_accuracy *keypoint = errors->keypoints;
         keypoint < errors->keypoints + errors->keypoint_count; keypoint++) {
        const double error_sum = sizes_known ? keypoint->mean_error : NAN;
        total->labeled_count += keypoint->labeled_count;
        total->mean_error += error_sum;
        for (size_t i = 0; i < BE_KEYPOINT_CLASS_COUNT; i++)
            total->class_counts[i] += keypoint->class_counts[i];
        keypoint->pck = be_divide_or_nan(keypoint->pck, (double)keypoint->labeled_count);
        keypoint->mean_error = be_divide_or_nan(error_sum, (double)keypoint->labeled_count);
        be_average_add(&pck, keypoint->pck);
    }
    total->pck = be_get_average(pck);
    total->mean_error = be_divide_or_nan(total->mean_error, (double)total->labeled_count);
}

static bool init_keypoints(be_keypoint_errors *errors, const be_skeleton *skeleton, be_arena *arena) {
    errors->keypoint_count = skeleton->keypoint_count;
    errors->keypoints = be_arena_alloc_zero(arena, errors->keypoint_count, sizeof *errors->keypoints);
    for (size_t i = 0; errors->keypoints && i < errors->keypoint_count; i++) {
        char number[24];
        const size_t length = be_format(number, sizeof number, "%zu", i);
        errors->keypoints[i].name =
            skeleton->names ? skeleton->names[i] : be_arena_copy_string(arena, number, length);
        errors->has_mirrors |= skeleton->mirror_indices && skeleton->mirror_indices[i] != i;
    }
    return !arena->failed;
}

bool be_analyze_keypoints(be_keypoint_errors *errors, const be_evaluation *evaluation, be_arena *arena,
                          boxeval_error *error) {
    *errors = (be_keypoint_errors){.total.name = "all"};
    if (evaluation->params.iou_type->shape_kind != BE_SHAPE_KEYPOINTS)
        return true;
    const be_eval_set *eval_set = evaluation->eval_set;
    be_match_params params = evaluation->params.match;
    params.thresholds[0] = BE_KEYPOINT_PAIRING_OKS;
    params.threshold_count = params.area_range_count = 1;
    params.operating_lane = 0;
    image_context image = {.eval_set = eval_set,
                           .skeleton = &be_get_pose_state(eval_set)->skeleton,
                           .is_matched = be_alloc_zero(eval_set->objects.count, sizeof(bool)),
                           .errors = errors};
    be_match_store store = {};
    bool ok =
        ((image.is_matched && init_keypoints(errors, image.skeleton, arena)) || be_fail_memory(error)) &&
        be_match_instances(&store, eval_set, &params, &evaluation->runtime, error);
    for (size_t index = 0; ok && index < eval_set->image_count; index++)
        ok = add_image(&image, index, &store) || be_fail_memory(error);
    if (ok)
        compute_means(errors, eval_set->sizes_known);
    be_match_store_free(&store);
    be_pose_index_free(&image.pose_index);
    free(image.is_matched);
    return ok;
}
