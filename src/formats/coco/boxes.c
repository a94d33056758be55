/* Reads the annotations or results of a COCO file into columns. */
#include "base/error.h"
#include "base/prefault.h"
#include "formats/coco/id_check.h"
#include "formats/coco/ids.h"
#include "formats/coco/keypoints.h"
#include "formats/coco/rotation.h"
#include "formats/coco/row.h"

#define INITIAL_BUFFER_ROWS 4096
#define PREFAULT_DISTANCE_ROWS 49152 /* more than are read while a page is prefaulted */

typedef struct box_list {
    be_coco_file *file;
    be_coco_row_options row_options;
    be_coco_id_check id_check;
    be_prefault prefaults[4], shape_prefault;
} box_list;

typedef struct chunk_buffer {
    be_instances boxes; /* without the two index columns */
    be_coco_ids images, classes;
    be_coco_id_check id_check;
    be_coco_row_options row_options;
    be_coco_mask_reader mask_reader;
    uint32_t keypoint_count; /* for be_skeleton.observed_count */
    size_t scored_row_count;
} chunk_buffer;

/* Whether `record`, read as a prediction, has no score and is a dataset's first annotation. */
static bool looks_like_ground_truth(const be_coco_file *file, const be_json_record *record) {
    const be_instances *boxes = &file->dataset->instances;
    return !boxes->is_ground_truth && boxes->count == file->first_row && file->box_key &&
           strcmp(file->box_key, "annotations") == 0 && !be_json_is_converted(record, BE_COCO_SCORE) &&
           !record->values[BE_COCO_SCORE].length &&
           (file->has_images || file->has_categories || record->values[BE_COCO_CROWD].length);
}

static void observe_keypoints(uint32_t *count, const be_instances *boxes, const be_json_record *record) {
    if (!*count && boxes->is_ground_truth && record->values[BE_COCO_KEYPOINTS].length)
        *count = be_coco_count_keypoints(record);
}

static bool is_scored_object(const be_instances *boxes, const be_json_record *record) {
    return boxes->is_ground_truth && be_json_get_field(record, BE_COCO_SCORE).length;
}

static bool read_box_record(void *context, const be_json_record *record, be_note_code *code,
                            boxeval_error *error) {
    box_list *list = context;
    be_coco_file *file = list->file;
    be_coco_row row;
    if (looks_like_ground_truth(file, record))
        return be_fail(error,
                       "there is no \"score\", and the file has the structure of ground truth, so the two "
                       "arguments look swapped; give the ground truth first, then predictions with scores");
    observe_keypoints(&file->dataset->skeleton.observed_count, &file->dataset->instances, record);
    if (!be_coco_read_row(&file->dataset->instances, &list->row_options, record, &row, code, error))
        return false;
    file->dataset->scored_row_count += is_scored_object(&file->dataset->instances, record);
    const uint32_t image = be_coco_intern_image(file, be_json_get_field(record, BE_COCO_IMAGE),
                                                be_json_get_field(record, BE_COCO_FILE_NAME), error);
    const uint32_t class_index =
        image == BE_NONE ? BE_NONE
                         : be_coco_intern_class(file, be_json_get_field(record, BE_COCO_CLASS),
                                                be_json_get_field(record, BE_COCO_CLASS_NAME), error);
    *code = class_index == BE_NONE ? be_coco_get_id_error_code(file) : BE_CODE_NONE;
    return class_index != BE_NONE &&
           be_instances_add(&file->dataset->instances, image, class_index, row.box, row.value, row.flags,
                            error) &&
           (be_coco_id_check_add(&list->id_check, be_json_get_field(record, BE_COCO_ID), row.area_is_nan) ||
            be_fail_memory(error));
}

static void clear_buffer(void *state, void *context) {
    chunk_buffer *buffer = state;
    const box_list *list = context;
    buffer->boxes.is_ground_truth = list->file->dataset->instances.is_ground_truth;
    buffer->row_options = list->row_options;
    buffer->row_options.mask_reader = &buffer->mask_reader;
    buffer->mask_reader.runs.isa = list->file->options->runtime.isa;
    buffer->keypoint_count = 0;
    buffer->scored_row_count = 0;
    buffer->boxes.count = buffer->id_check.count = buffer->id_check.nan_area_count = 0;
    be_truncate_shapes(&buffer->boxes, 0);
    buffer->images.entries.length = buffer->classes.entries.length = 0;
}

static void release_buffer(void *state) {
    chunk_buffer *buffer = state;
    be_instances_free(&buffer->boxes);
    be_coco_ids_free(&buffer->images);
    be_coco_ids_free(&buffer->classes);
    be_coco_mask_reader_free(&buffer->mask_reader);
    free(buffer->id_check.ids);
}

static bool grow_buffer(chunk_buffer *buffer) {
    const size_t capacity = 2 * buffer->boxes.capacity + INITIAL_BUFFER_ROWS;
    boxeval_error ignored_error;
    return be_resize(&buffer->images.codes, capacity, sizeof *buffer->images.codes) &&
           be_resize(&buffer->classes.codes, capacity, sizeof *buffer->classes.codes) &&
           be_instances_reserve(&buffer->boxes, capacity, &ignored_error);
}

/* Not inlined, so that the fast path for predictions stays small. */
__attribute__((noinline)) static bool add_general_row(chunk_buffer *buffer, const be_json_record *record) {
    be_instances *boxes = &buffer->boxes;
    be_coco_row row;
    be_note_code code;
    boxeval_error ignored_error;
    if ((boxes->count == boxes->capacity && !grow_buffer(buffer)) ||
        !be_coco_read_row(boxes, &buffer->row_options, record, &row, &code, &ignored_error))
        return false;
    observe_keypoints(&buffer->keypoint_count, boxes, record);
    buffer->scored_row_count += is_scored_object(boxes, record);
    boxes->box[boxes->count] = row.box;
    boxes->score[boxes->count] = row.value;
    if (boxes->is_ground_truth)
        boxes->flags[boxes->count] = row.flags;
    return be_coco_id_check_add(&buffer->id_check, be_json_get_field(record, BE_COCO_ID), row.area_is_nan);
}

static bool add_box(void *state, const be_json_record *record) {
    chunk_buffer *buffer = state;
    const size_t row = buffer->boxes.count;
    const bool is_fast_path = row < buffer->boxes.capacity &&
                              be_coco_try_read_prediction(record, buffer->row_options.general_fields,
                                                          &buffer->boxes.box[row], &buffer->boxes.score[row]);
    if (BE_UNLIKELY(!is_fast_path) && !add_general_row(buffer, record))
        return false;
    buffer->boxes.count++;
    return be_coco_ids_set(&buffer->images, row, be_json_get_field(record, BE_COCO_IMAGE),
                           be_json_get_field(record, BE_COCO_FILE_NAME)) &&
           be_coco_ids_set(&buffer->classes, row, be_json_get_field(record, BE_COCO_CLASS),
                           be_json_get_field(record, BE_COCO_CLASS_NAME));
}

static bool add_batch_ids(be_coco_ids *ids, size_t first_row, const be_json_batch *batch, unsigned id_field,
                          unsigned name_field) {
    if (batch->fields[id_field] && !batch->fields[name_field] &&
        be_coco_ids_set_words(ids, first_row, batch->fields[id_field]->words, batch->count))
        return true;
    for (size_t i = 0; i < batch->count; i++)
        if (!be_coco_ids_set(ids, first_row + i, be_json_get_batch_field(batch, id_field, i),
                             be_json_get_batch_field(batch, name_field, i)))
            return false;
    return true;
}

static bool add_batch(void *state, const be_json_batch *batch) {
    static_assert(BE_JSON_BATCH_SIZE <= INITIAL_BUFFER_ROWS);
    chunk_buffer *buffer = state;
    const size_t row = buffer->boxes.count;
    if ((row + batch->count > buffer->boxes.capacity && !grow_buffer(buffer)) ||
        !be_coco_try_read_batch(&buffer->boxes, batch) ||
        !be_coco_try_read_obb_batch(&buffer->boxes, batch, &buffer->row_options) ||
        !be_coco_try_read_mask_batch(&buffer->boxes, batch, &buffer->row_options))
        return false;
    buffer->boxes.count += batch->count;
    return (!batch->fields[BE_COCO_ID] || be_coco_id_check_add_batch(&buffer->id_check, batch, BE_COCO_ID)) &&
           add_batch_ids(&buffer->images, row, batch, BE_COCO_IMAGE, BE_COCO_FILE_NAME) &&
           add_batch_ids(&buffer->classes, row, batch, BE_COCO_CLASS, BE_COCO_CLASS_NAME);
}

/* Reserving the estimated total at once avoids later copies; untouched pages use no memory. */
static bool reserve_rows(be_instances *boxes, size_t count, double remaining_chunks) {
    const size_t needed = boxes->count + count;
    const double estimate = (double)needed + 1.05 * remaining_chunks * (double)count;
    boxeval_error ignored_error;
    return needed <= boxes->capacity ||
           be_instances_reserve(boxes, (size_t)BE_MAX(BE_MIN(estimate, BE_MAX_BOXES), needed),
                                &ignored_error) ||
           be_instances_reserve(boxes, needed, &ignored_error);
}

static void request_prefaults(box_list *list, const be_instances *boxes, double remaining_rows) {
    const size_t row = boxes->count + PREFAULT_DISTANCE_ROWS;
    if (row >= boxes->capacity || remaining_rows <= PREFAULT_DISTANCE_ROWS)
        return;
    const size_t row_count =
        (size_t)BE_MIN(remaining_rows - PREFAULT_DISTANCE_ROWS, (double)(boxes->capacity - row));
    void *const addresses[] = {boxes->packed_box ? (void *)&boxes->packed_box[row]
                               : boxes->box      ? &boxes->box[row]
                                                 : NULL,
                               &boxes->score[row], &boxes->image[row], &boxes->class_index[row]};
    const size_t sizes[] = {boxes->packing ? sizeof *boxes->packed_box : sizeof *boxes->box,
                            sizeof *boxes->score, sizeof *boxes->image, sizeof *boxes->class_index};
    for (size_t i = 0; i < BE_COUNT(addresses); i++)
        /* This thread takes the first pages of the index columns, as it writes those first. */
        if (addresses[i] && (row * sizes[i] >= BE_HUGE_PAGE ||
                             (i < 2 && !boxes->count && boxes->capacity * sizes[i] >= BE_HUGE_PAGE)))
            be_request_prefault(&list->prefaults[i], addresses[i], row_count * sizes[i]);
}

static void serve_prefaults(void *context) {
    box_list *list = context;
    for (size_t i = 0; i < BE_COUNT(list->prefaults); i++)
        be_serve_prefault(&list->prefaults[i]);
    be_serve_prefault(&list->shape_prefault);
}

static bool commit_buffer(void *state, void *context, double remaining_chunks) {
    chunk_buffer *buffer = state;
    box_list *list = context;
    be_instances *source = &buffer->boxes, *target = &list->file->dataset->instances;
    be_truncate_shapes(target, target->count); /* those of a rejected record */
    if (!reserve_rows(target, source->count, remaining_chunks))
        return false;
    request_prefaults(list, target, (remaining_chunks + 1) * (double)source->count);
    if (!be_coco_ids_resolve(&buffer->images, source->count, list->file, true,
                             target->image + target->count) ||
        !be_coco_ids_resolve(&buffer->classes, source->count, list->file, false,
                             target->class_index + target->count) ||
        !be_transfer_shapes(target, target->count, source, 0, source->count) ||
        !be_append_boxes(target, source->box, source->count, list->file->options->runtime.isa,
                         &(boxeval_error){}) ||
        !be_coco_id_check_append(&list->id_check, &buffer->id_check))
        return false;
    memcpy(target->score + target->count, source->score, source->count * sizeof *target->score);
    if (target->is_ground_truth)
        memcpy(target->flags + target->count, source->flags, source->count);
    target->count += source->count;
    /* A catalog of its own is merged later, which changes the image indices. After a failure, the next call
     * retries. */
    if (!target->is_ground_truth && list->file->catalog == list->file->dataset)
        (void)be_extend_row_blocks(&list->file->dataset->blocks, target);
    list->file->dataset->scored_row_count += buffer->scored_row_count;
    if (!list->file->dataset->skeleton.observed_count)
        list->file->dataset->skeleton.observed_count = buffer->keypoint_count;
    if (target->shapes && target->shapes->spare_size &&
        remaining_chunks * BE_JSON_CHUNK_BYTES > 4 * BE_HUGE_PAGE)
        be_request_prefault(&list->shape_prefault, target->shapes->spare_block, BE_HUGE_PAGE);
    return true;
}

/* Normalized labels without their images can be joined only through the sizes of the predictions' RLEs. */
static bool needs_image_sizes(const be_coco_file *file) {
    const be_dataset *gt = file->dataset->instances.is_ground_truth ? NULL : file->options->ground_truth;
    for (size_t i = 0; gt && be_layouts[gt->layout].is_normalized && i < gt->image_count; i++)
        if (!be_has_image_size(&gt->images[i]))
            return true;
    return false;
}

static bool note_boxless_mask(void *context, const be_json_record *record, be_note_code *,
                              boxeval_error *error) {
    *(bool *)context =
        !be_coco_has_field(record, BE_COCO_BOX) && be_coco_has_field(record, BE_COCO_SEGMENTATION);
    error->status = BOXEVAL_ERROR_CANCELED; /* after the first record */
    return false;
}

/* As in pycocotools, if the first prediction has a mask and no box, every prediction has its mask's area. */
static bool needs_mask_areas(be_coco_file *file) {
    const be_instances *instances = &file->dataset->instances;
    if (instances->is_ground_truth || instances->count)
        return !instances->is_ground_truth && be_replaces_first_box(instances, BE_SHAPE_MASK);
    const size_t offset = file->reader.offset;
    bool is_boxless = false;
    const be_json_list list = {.record_name = "record",
                               .schema = &be_coco_prediction_schema,
                               .read_record = note_boxless_mask,
                               .context = &is_boxless};
    (void)be_json_read_list(&file->reader, &list, &(boxeval_error){}); /* the next read reports any error */
    file->reader.offset = offset;
    return is_boxless;
}

bool be_coco_read_boxes(be_coco_file *file, boxeval_error *error) {
    static const be_json_chunk_callbacks callbacks = {
        sizeof(chunk_buffer), clear_buffer,   add_box,        add_batch,
        commit_buffer,        release_buffer, serve_prefaults};
    const bool is_ground_truth = file->dataset->instances.is_ground_truth;
    const be_options *options = file->options;
    const bool reads_keypoints = !(options->skipped_shapes >> BE_SHAPE_KEYPOINTS & 1);
    const bool reads_masks =
        !(options->skipped_shapes >> BE_SHAPE_MASK & 1) || needs_image_sizes(file) || needs_mask_areas(file);
    const bool packs_boxes = options->is_metrics_only && !file->dataset->instances.score;
    if (packs_boxes)
        file->dataset->instances.packing = BE_PACKING_DECIMAL;
    be_coco_mask_reader mask_reader = {.runs.isa = options->runtime.isa};
    box_list boxes = {
        .file = file,
        .row_options = {options->skipped_shapes & ~((unsigned)reads_masks << BE_SHAPE_MASK),
                        BE_COCO_ROTATION_FIELDS | (reads_keypoints ? 1U << BE_COCO_KEYPOINTS : 0) |
                            (reads_masks ? 1U << BE_COCO_SEGMENTATION : 0),
                        options->ground_truth && !is_ground_truth ? &options->ground_truth->skeleton : NULL,
                        is_ground_truth ? options->gt_layout : options->pred_layout, &mask_reader,
                        packs_boxes && !is_ground_truth &&
                            (!options->pred_layout || options->pred_layout == BE_LAYOUT_XYWH)}};
    be_json_schema schema = is_ground_truth ? be_coco_object_schema : be_coco_prediction_schema;
    schema.fields[BE_COCO_KEYPOINTS].number_count =
        reads_keypoints
            ? BE_JSON_NUMBER_LIST + 3 * be_coco_get_expected_keypoint_count(boxes.row_options.gt_skeleton)
            : 0;
    const bool counts_scores = is_ground_truth && options->needs_score_count;
    if (counts_scores) /* as text, which keeps the records from the path for predictions */
        schema.fields[BE_COCO_SCORE].key = "score";
    const be_json_list list = {.record_name = "record",
                               .schema = &schema,
                               .read_record = read_box_record,
                               .chunk_callbacks = &callbacks,
                               .unbatched_fields = (boxes.row_options.general_fields &
                                                    ~(1U << BE_COCO_OBB | 1U << BE_COCO_SEGMENTATION)) |
                                                   1U << BE_COCO_KEYPOINTS | 1U << BE_COCO_KEYPOINT_COUNT |
                                                   (unsigned)counts_scores << BE_COCO_SCORE,
                               .context = &boxes,
                               .error_list = file->options->error_list};
    const bool ok =
        be_json_read_list(&file->reader, &list, error) && be_coco_check_bbox_angles(file, error) &&
        (be_coco_id_check_report(&boxes.id_check, &file->dataset->notes) || be_fail_memory(error));
    be_truncate_shapes(&file->dataset->instances, file->dataset->instances.count);
    be_coco_mask_reader_free(&mask_reader);
    free(boxes.id_check.ids);
    return ok;
}
