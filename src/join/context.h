/* The state of a join, and its steps in the order that they run. */
#ifndef BE_JOIN_CONTEXT_H
#define BE_JOIN_CONTEXT_H

#include "base/error.h"
#include "detect/sample.h"
#include "join/groups.h"
#include "join/join.h"

/* The result of --images, or of --merge and --classes: the new index of each record, or BE_NONE. */
typedef struct be_selection {
    const uint32_t *map; /* NULL without the option */
    size_t count;
} be_selection;

static inline void be_update_index_map(uint32_t *map, size_t count, be_selection selected) {
    for (size_t i = 0; i < count; i++)
        map[i] = map[i] == BE_NONE ? BE_NONE : selected.map[map[i]];
}

/* What an evaluation set's objects depend on, in addition to its gt_layout and its image sizes. */
typedef struct be_object_source {
    be_selection images, classes;
    size_t image_count; /* the selected images of the ground truth */
    be_object_counts counts;
} be_object_source;

typedef struct be_join_context {
    be_eval_set *eval_set;
    const be_ground_truth *gt;
    const be_dataset *predictions;
    const be_eval_set *first;
    const be_options *options;
    boxeval_error *error;

    /* Of the predictions. The maps give the evaluation set's indices; BE_NONE excludes the rows. */
    be_row_blocks blocks; /* of the predictions */
    be_groups groups;
    bool *is_class_used;
    uint32_t *image_map, *class_map;
    bool has_sizes_from_masks; /* an image's size is that of its predicted RLE masks */
    bool is_joined_by_id;      /* no image was found through a file name */
    /* NULL unless images are joined as frames. For each predicted image: an image of its sequence in the
     * ground truth, and its image under each of be_alternative_frame_offsets, then without any offset. */
    uint32_t *sequence_images, *shifted_image_maps[3];
    bool are_first_frames_aligned; /* with --frame-offset applied */

    be_overlap_sample *samples; /* of all predictions, followed by one for each shard */
    size_t shard_count;
    be_box_format formats[BE_INPUT_COUNT];
    be_selection image_selection, class_selection;
    size_t class_list_length; /* of eval_set->class_lists */
    /* An error that suggests --ignore-unknown for images. That option drops unknown classes too, so the error
     * is deferred until the classes are checked. Its status is BOXEVAL_OK if there is none. */
    boxeval_error deferred_error;
    be_arena scratch;
} be_join_context;

/* Each returns false after an error. */
[[nodiscard]] bool be_map_images(be_join_context *join);        /* images.c */
[[nodiscard]] bool be_sample_shards(be_join_context *join);     /* sampling.c */
[[nodiscard]] bool be_apply_box_formats(be_join_context *join); /* box_formats.c */
[[nodiscard]] bool be_check_sizes(be_join_context *join);       /* sizes.c */
[[nodiscard]] bool be_map_classes(be_join_context *join);       /* classes.c */
[[nodiscard]] bool be_merge_classes(be_join_context *join);     /* merge_classes.c */
[[nodiscard]] bool be_apply_filters(be_join_context *join);     /* selection.c */
[[nodiscard]] bool be_build_objects(be_join_context *join);     /* objects.c */
[[nodiscard]] bool be_build_predictions(be_join_context *join); /* predictions.c */

/* merge_classes.c: gives each merged class the skeleton of its members that have objects. */
void be_merge_class_skeletons(be_join_context *join);

/* frames.c: fills `image_map` by sequence and frame number. */
[[nodiscard]] bool be_map_frames(be_join_context *join);
/* Rejects frames whose predictions fit the adjacent frames better. It needs the box formats. */
[[nodiscard]] bool be_check_frame_overlap(be_join_context *join);

/* masks.c: false unless the row has a mask in pixels in place of a box. No layout applies to its `bounds`. */
bool be_get_boxless_mask_bounds(const be_instances *instances, size_t row, be_box *bounds);
/* Rejects masks that were padded to a network's input, if they gave the images' sizes or the boxes. */
[[nodiscard]] bool be_check_mask_padding(be_join_context *join);
/* Gives those rows the unit of a normalized --pred-layout, for the samples that detect the class mapping. */
void be_normalize_mask_bounds(const be_join_context *join, be_instances *predictions);
/* For a YOLO dump. False after an error. */
[[nodiscard]] bool be_choose_polygon_fill(be_join_context *join);
void be_add_mask_error_notes(be_eval_set *eval_set);

/* sampling.c: a sample of all predictions under `image_map`, or NULL after an error. */
const be_overlap_sample *be_sample_predictions(be_join_context *join, const uint32_t *image_map);
/* sort_predictions.c: makes each image's rows contiguous, by descending score. False if memory runs out. */
[[nodiscard]] bool be_sort_predictions(be_join_context *join);

/* unknown_rows.c: predictions whose image or class the ground truth lacks. */
typedef struct be_unknown_rows {
    size_t row_count, first_row;
    be_examples examples; /* one for each image or class */
} be_unknown_rows;

/* The rows that pass --min-score and whose image, or class, is set in `is_unknown`. */
be_unknown_rows be_find_unknown_rows(be_join_context *join, bool by_class, const bool *is_unknown);
/* Rejects the images, drops them, or adds them as background images. */
[[nodiscard]] bool be_handle_unknown_images(be_join_context *join, const bool *is_unknown);

/* The evaluation set borrows the ground truth's images until this copies them, with capacity for
 * `extra_count` more. False after an error. */
[[nodiscard]] static inline bool be_unshare_images(be_join_context *join, size_t extra_count) {
    be_eval_set *eval_set = join->eval_set;
    if (eval_set->images != join->gt->images && !extra_count)
        return true;
    be_image *images = be_arena_alloc(&eval_set->arena, eval_set->image_count + extra_count, sizeof *images);
    if (images)
        eval_set->images = memcpy(images, eval_set->images, eval_set->image_count * sizeof *images);
    return images || be_fail_memory(join->error);
}

static inline bool be_has_predictions(const be_join_context *join, size_t predicted_image) {
    return join->groups.spans[predicted_image].count != 0;
}

/* Whether lint can continue after the error that was just set. */
static inline bool be_record_or_fail(const be_join_context *join, be_note_code code) {
    return be_record_error(join->options->error_list, code, join->error);
}

/* The same, and prefixes the message with the location of the dataset's row. */
static inline bool be_record_or_fail_at(const be_join_context *join, const be_dataset *dataset, size_t row,
                                        be_note_code code) {
    if (be_is_error_shown(join->options->error_list, code))
        (void)be_dataset_fail_at(dataset, row, join->error);
    return be_record_or_fail(join, code);
}

/* Sets an input error from a format and its arguments, and returns be_record_or_fail. */
#define be_reject_input(join, code, ...)                                                                     \
    (be_fail((join)->error, __VA_ARGS__) || be_record_or_fail(join, code))

#endif
