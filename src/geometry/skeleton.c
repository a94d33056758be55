#include "geometry/skeleton.h"

#include "base/ascii.h"
#include "base/directory.h"
#include "base/error.h"
#include "base/number.h"
#include "geometry/iou_type.h"

/* A sigma is a fraction of the object's scale. COCO's largest is 0.107, but its source lists 1.07. */
constexpr double MAX_PLAUSIBLE_SIGMA = 0.5;
/* Between these, the square of a sigma is a positive, finite double. */
constexpr double MIN_SIGMA = 1 / BE_MAX_COORDINATE;
constexpr double MAX_SIGMA = BE_MAX_COORDINATE;
constexpr size_t MAX_SIGMA_FILE_BYTES = 1 << 20;

// clang-format off
/* pycocotools divides by 10 at run time, and five of the quotients differ from the decimal literals. */
static const double coco_sigmas[] = {
    .26 / 10, .25 / 10, .25 / 10, .35 / 10, .35 / 10, .79 / 10, .79 / 10, .72 / 10, .72 / 10, .62 / 10, .62 / 10,
    1.07 / 10, 1.07 / 10, .87 / 10, .87 / 10, .89 / 10, .89 / 10};
static const double crowdpose_sigmas[] = {
    .79 / 10, .79 / 10, .72 / 10, .72 / 10, .62 / 10, .62 / 10, 1.07 / 10, 1.07 / 10, .87 / 10, .87 / 10,
    .89 / 10, .89 / 10, .79 / 10, .79 / 10};
static const char *const coco_names[] = {
    "nose", "left_eye", "right_eye", "left_ear", "right_ear", "left_shoulder", "right_shoulder", "left_elbow",
    "right_elbow", "left_wrist", "right_wrist", "left_hip", "right_hip", "left_knee", "right_knee", "left_ankle",
    "right_ankle"};
static const be_skeleton_edge coco_edges[] = {
    {0, 1}, {0, 2}, {1, 2}, {1, 3}, {2, 4}, {3, 5}, {4, 6}, {5, 6}, {5, 7}, {6, 8}, {7, 9}, {8, 10}, {5, 11},
    {6, 12}, {11, 12}, {11, 13}, {12, 14}, {13, 15}, {14, 16}};
// clang-format on
constexpr size_t COCO_KEYPOINT_COUNT = BE_COUNT(coco_sigmas);

typedef struct sigma_list {
    const double *values;
    size_t count;
} sigma_list;

static sigma_list find_named_sigmas(const char *name) {
    if (be_casecmp(name, "coco") == 0)
        return (sigma_list){coco_sigmas, BE_COUNT(coco_sigmas)};
    return be_casecmp(name, "crowdpose") == 0 ? (sigma_list){crowdpose_sigmas, BE_COUNT(crowdpose_sigmas)}
                                              : (sigma_list){};
}

static bool check_sigma(double sigma, size_t index, boxeval_error *error) {
    return (sigma >= MIN_SIGMA && sigma <= MAX_SIGMA) ||
           be_fail_usage(error, "sigma %zu is %g; every sigma must be positive and finite (%g to %g)",
                         index + 1, sigma, MIN_SIGMA, MAX_SIGMA);
}

/* Numbers between commas, white space or brackets. `values` may be NULL. */
static bool parse_sigmas(const char *text, double *values, size_t *count, boxeval_error *error) {
    static const char separators[] = ", \t\r\n[]";
    *count = 0;
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        double sigma;
        if (!be_parse_double(text, length, &sigma))
            return be_fail_usage(
                error,
                "\"%.*s\" is not a finite number; give one positive sigma for each keypoint, "
                "as in 0.026,0.025,0.025, or a file of them, or coco or crowdpose",
                (int)BE_MIN(length, 60), text);
        if (*count == BE_MAX_KEYPOINTS)
            return be_fail_usage(error, "more than %d sigmas, which is the limit", BE_MAX_KEYPOINTS);
        if (!check_sigma(sigma, *count, error))
            return false;
        if (values)
            values[*count] = sigma;
        ++*count;
    }
    return *count || be_fail_usage(error, "there are no sigmas; give one for each keypoint");
}

static bool is_sigma_file(const char *text) {
    size_t count;
    return !parse_sigmas(text, NULL, &count, &(boxeval_error){}) && be_value_names_file(text);
}

bool be_check_sigmas_option(const char *text, boxeval_error *error) {
    size_t count;
    return find_named_sigmas(text).count || is_sigma_file(text) || parse_sigmas(text, NULL, &count, error);
}

static bool read_sigma_file(const be_options *options, double *values, size_t *count, boxeval_error *error) {
    be_source source;
    if (!be_open_cached(&source, options->streams, options->sigmas, error))
        return false;
    be_window text = {};
    bool ok =
        source.size <= MAX_SIGMA_FILE_BYTES
            ? be_window_load(&text, &source, 0, SIZE_MAX, error)
            : be_fail_usage(error, "the file is over %zu bytes, which is the limit", MAX_SIGMA_FILE_BYTES);
    be_source_close(&source);
    ok = ok && (strlen(text.bytes) == text.length || be_fail_usage(error, "the file contains a NUL byte")) &&
         parse_sigmas(text.bytes, values, count, error);
    be_window_free(&text);
    return ok;
}

static bool is_letter(char byte) {
    return be_to_lower(byte) >= 'a' && be_to_lower(byte) <= 'z';
}

/* Ignores case and separators, so that "LeftEye" equals "left_eye". */
static bool is_same_name(const char *name, const char *coco_name) {
    for (;; name++, coco_name++) {
        name += strspn(name, "_- ");
        coco_name += strspn(coco_name, "_");
        if (be_to_lower(*name) != *coco_name || !*name)
            return !*name && !*coco_name;
    }
}

/* Whether the names are COCO's in another order. If so, `indices` has the index of each of COCO's keypoints.
 */
static bool find_coco_permutation(const be_skeleton *skeleton, uint32_t indices[static COCO_KEYPOINT_COUNT]) {
    if (skeleton->keypoint_count != COCO_KEYPOINT_COUNT || !skeleton->names)
        return false;
    bool is_reordered = false;
    for (uint32_t i = 0; i < COCO_KEYPOINT_COUNT; i++) {
        for (indices[i] = 0; !is_same_name(skeleton->names[indices[i]], coco_names[i]);)
            if (++indices[i] == COCO_KEYPOINT_COUNT)
                return false;
        is_reordered |= indices[i] != i;
    }
    return is_reordered;
}

/* Gives the skeleton COCO's sigmas by name if they apply to it, and COCO's edges if it has none. */
static bool apply_coco_permutation(be_skeleton *skeleton, const uint32_t indices[static COCO_KEYPOINT_COUNT],
                                   be_arena *arena) {
    double *sigmas = be_arena_alloc(arena, COCO_KEYPOINT_COUNT, sizeof *sigmas);
    be_skeleton_edge *edges = be_arena_alloc(arena, BE_COUNT(coco_edges), sizeof *edges);
    if (!sigmas || !edges)
        return false;
    for (size_t i = 0; i < COCO_KEYPOINT_COUNT; i++)
        sigmas[indices[i]] = coco_sigmas[i];
    for (size_t i = 0; i < BE_COUNT(coco_edges); i++)
        edges[i] = (be_skeleton_edge){indices[coco_edges[i].from], indices[coco_edges[i].to]};
    if (skeleton->sigmas == coco_sigmas)
        skeleton->sigmas = sigmas;
    if (!skeleton->edge_count) {
        skeleton->edges = edges;
        skeleton->edge_count = BE_COUNT(coco_edges);
    }
    return true;
}

static bool read_sigmas_option(be_skeleton *skeleton, const be_options *options, be_arena *arena,
                               boxeval_error *error) {
    sigma_list list = find_named_sigmas(options->sigmas);
    if (!list.count) {
        double *values = be_arena_alloc(arena, BE_MAX_KEYPOINTS, sizeof *values);
        if (!values)
            return be_fail_memory(error);
        if (!(is_sigma_file(options->sigmas) ? read_sigma_file(options, values, &list.count, error)
                                             : parse_sigmas(options->sigmas, values, &list.count, error)))
            return be_fail_at(error, "--sigmas %.80s", options->sigmas);
        list.values = values;
    }
    skeleton->sigmas = list.values;
    return list.count == skeleton->keypoint_count ||
           be_fail_usage(error,
                         "--sigmas has %zu value%s, but the objects have %u keypoint%s; give one for each",
                         list.count, be_pluralize(list.count), skeleton->keypoint_count,
                         be_pluralize(skeleton->keypoint_count));
}

/* Datasets spell the names in many ways, so this compares only the first and the last. */
static bool may_be_coco_skeleton(const be_skeleton *skeleton) {
    return skeleton->keypoint_count == COCO_KEYPOINT_COUNT &&
           (!skeleton->names || (be_casecmp(skeleton->names[0], "nose") == 0 &&
                                 strstr(skeleton->names[COCO_KEYPOINT_COUNT - 1], "nkle")));
}

static bool use_default_sigmas(be_skeleton *skeleton, bool is_reordered, be_eval_set *eval_set,
                               boxeval_error *error) {
    const uint32_t count = skeleton->keypoint_count;
    /* Ultralytics takes COCO's only for a kpt_shape of [17, 3]. */
    const bool is_yolo_pairs = eval_set->overlaps->params.use_yolo_defaults && skeleton->is_yolo &&
                               skeleton->values_per_keypoint == 2;
    if (count == COCO_KEYPOINT_COUNT && !is_yolo_pairs) {
        skeleton->sigmas = coco_sigmas;
        if (is_reordered)
            be_add_note(&eval_set->notes, BE_CODE_SIGMAS, 1,
                        "OKS uses COCO's sigmas by name, since the 17 keypoints are in another order; "
                        "pycocotools applies them by index");
        else if (may_be_coco_skeleton(skeleton))
            be_add_note(&eval_set->notes, BE_CODE_SIGMAS, 1, "OKS uses COCO's sigmas for its 17 keypoints");
        else
            be_add_note(&eval_set->notes, BE_CODE_DEFAULT_SIGMAS, 1,
                        "OKS uses COCO's sigmas, as pycocotools does, but the 17 keypoints have other names "
                        "than COCO's; --sigmas gives the skeleton's own");
        return true;
    }
    if (!skeleton->is_yolo)
        return be_fail_usage(
            error,
            "the objects have %u keypoint%s, and the default sigmas of OKS are for COCO's 17; "
            "pass --sigmas with %u value%s or a file of them%s",
            count, be_pluralize(count), count, be_pluralize(count),
            count == BE_COUNT(crowdpose_sigmas) ? ", or --sigmas crowdpose for CrowdPose" : "");
    double *sigmas = be_arena_alloc(&eval_set->arena, count, sizeof *sigmas);
    if (!sigmas)
        return be_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        sigmas[i] = 1.0 / count;
    skeleton->sigmas = sigmas;
    const bool is_unread = eval_set->overlaps->params.skip_dataset_sigmas;
    be_add_note(&eval_set->notes, BE_CODE_DEFAULT_SIGMAS, 1,
                "%s, so OKS uses Ultralytics' default of 1/%u = %g for each keypoint. That is lenient for "
                "few keypoints (COCO's are 0.025 to 0.107); %spass --sigmas",
                is_unread ? "this release does not read kpt_oks_sigmas" : "the dataset declares no sigmas",
                count, sigmas[0], is_unread ? "" : "set kpt_oks_sigmas in the dataset file, or ");
    return true;
}

static bool resolve_sigmas(be_skeleton *skeleton, bool is_reordered, const be_options *options,
                           be_eval_set *eval_set, boxeval_error *error) {
    if (!options->sigmas && (!skeleton->sigmas || eval_set->overlaps->params.skip_dataset_sigmas))
        return use_default_sigmas(skeleton, is_reordered, eval_set, error);
    if (options->sigmas && !read_sigmas_option(skeleton, options, &eval_set->arena, error))
        return false;
    size_t large_count = 0;
    for (size_t i = 0; i < skeleton->keypoint_count; i++) {
        if (!check_sigma(skeleton->sigmas[i], i, error))
            return be_fail_at(error, "%s: kpt_oks_sigmas", eval_set->gt_dataset->path);
        large_count += skeleton->sigmas[i] > MAX_PLAUSIBLE_SIGMA;
    }
    be_add_note(&eval_set->notes, BE_CODE_SIGMAS, !options->sigmas, "OKS uses the dataset's kpt_oks_sigmas");
    be_add_note(&eval_set->notes, BE_CODE_LARGE_SIGMAS, large_count,
                "%zu sigma%s above %g, so almost any position matches; COCO's are 0.025 to 0.107, and the "
                "list in its source has to be divided by 10",
                large_count, large_count == 1 ? " is" : "s are", MAX_PLAUSIBLE_SIGMA);
    return true;
}

/* Writes `name` in lower case. With `swaps_sides`, exchanges "left" and "right", and the words "l" and "r".
 */
static void write_name_key(be_string_buffer *key, const char *name, bool swaps_sides) {
    key->length = 0;
    for (const char *cursor = name; *cursor;) {
        const bool is_left = be_ncasecmp(cursor, "left", 4) == 0;
        if (swaps_sides && (is_left || be_ncasecmp(cursor, "right", 5) == 0)) {
            be_string_append(key, is_left ? "right" : "left");
            cursor += is_left ? 4 : 5;
            continue;
        }
        char byte = (char)be_to_lower(*cursor);
        if (swaps_sides && (byte == 'l' || byte == 'r') && (cursor == name || !is_letter(cursor[-1])) &&
            !is_letter(cursor[1]))
            byte = byte == 'l' ? 'r' : 'l';
        be_string_append_bytes(key, &byte, 1);
        cursor++;
    }
}

/* Leaves `mirror_indices` NULL if two names are equal. False if memory runs out. */
static bool derive_mirror_indices(be_skeleton *skeleton, be_arena *arena) {
    uint32_t *indices = be_arena_alloc(arena, skeleton->keypoint_count, sizeof *indices);
    be_intern keys = {};
    be_string_buffer key = {};
    bool ok = indices;
    for (size_t i = 0; ok && i < skeleton->keypoint_count; i++) {
        write_name_key(&key, skeleton->names[i], false);
        ok = be_intern_add(&keys, be_string_get(&key), key.length) != BE_NONE;
    }
    for (uint32_t i = 0; ok && i < skeleton->keypoint_count; i++) {
        write_name_key(&key, skeleton->names[i], true);
        const uint32_t index = be_intern_find(&keys, be_string_get(&key), key.length);
        indices[i] = index == BE_NONE ? i : index;
    }
    if (keys.count == skeleton->keypoint_count)
        skeleton->mirror_indices = indices;
    ok = ok && !key.failed;
    be_intern_free(&keys);
    be_string_free(&key);
    return ok;
}

/* Keypoints are paired by index, so names that both inputs declare must have one order. */
static bool check_keypoint_order(const be_eval_set *eval_set, boxeval_error *error) {
    const be_skeleton *skeleton = &eval_set->gt_dataset->skeleton;
    const be_dataset *predictions = eval_set->prediction_dataset;
    const char *const *names = predictions->skeleton.names;
    if (!names || !skeleton->names || predictions->skeleton.keypoint_count != skeleton->keypoint_count)
        return true;
    for (size_t i = 0; i < skeleton->keypoint_count; i++) {
        if (strcmp(names[i], skeleton->names[i]) == 0)
            continue;
        for (size_t other = 0; other < skeleton->keypoint_count; other++)
            if (strcmp(names[i], skeleton->names[other]) == 0)
                return be_fail(error,
                               "%s: \"%.80s\" is keypoint %zu, but keypoint %zu of the ground truth; export "
                               "both with one keypoint order",
                               predictions->path, names[i], i + 1, other + 1);
    }
    return true;
}

bool be_resolve_skeleton(be_skeleton *skeleton, const be_skeleton *declared, uint32_t keypoint_count,
                         const be_options *options, be_eval_set *eval_set, boxeval_error *error) {
    *skeleton = declared->keypoint_count == keypoint_count
                    ? *declared
                    : (be_skeleton){.keypoint_count = keypoint_count, .is_yolo = declared->is_yolo};
    uint32_t indices[COCO_KEYPOINT_COUNT];
    /* Ultralytics applies its default sigmas by index. */
    const bool is_reordered = (options->sigmas || !eval_set->overlaps->params.use_yolo_defaults) &&
                              find_coco_permutation(skeleton, indices);
    if ((declared->keypoint_count == keypoint_count && !check_keypoint_order(eval_set, error)) ||
        !resolve_sigmas(skeleton, is_reordered, options, eval_set, error))
        return false;
    if (is_reordered && !apply_coco_permutation(skeleton, indices, &eval_set->arena))
        return be_fail_memory(error);
    if (may_be_coco_skeleton(skeleton)) {
        skeleton->names = skeleton->names ? skeleton->names : coco_names;
        if (!skeleton->edge_count) {
            skeleton->edges = coco_edges;
            skeleton->edge_count = BE_COUNT(coco_edges);
        }
    }
    return skeleton->mirror_indices || !skeleton->names ||
           derive_mirror_indices(skeleton, &eval_set->arena) || be_fail_memory(error);
}
