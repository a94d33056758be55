/* Replaces the masks of one image with summaries. The overlaps come from the IoU types' own tables. */
#include <math.h>

#include "api/options.h"
#include "base/error.h"
#include "formats/array_shapes.h"
#include "formats/images.h"
#include "geometry/iou_view.h"
#include "geometry/mask/summary.h"
#include "geometry/mask/view.h"
#include "join/fingerprint.h"

typedef struct summarizer {
    be_options options;
    be_dataset objects, predictions;
    be_span object_rows, prediction_rows;
    be_eval_set eval_set;
    be_iou_view *mask_view, *boundary_view; /* the second is NULL unless the options list that IoU type */
    be_overlap_table nms_tables[2];         /* of each view, with --nms: between the predictions */
    be_runs runs;
} summarizer;

static bool read_masks(be_dataset *dataset, const boxeval_mask *masks, size_t count,
                       const be_options *options, boxeval_error *error) {
    for (size_t row = 0; row < count; row++) {
        if (!masks || masks[row].format == BOXEVAL_MASK_SUMMARY)
            return be_fail_usage(error, "%s: mask %zu is missing or already a summary", dataset->path,
                                 row + 1);
        if (!be_instances_add(&dataset->instances, 0, 0, (be_box){}, 0, 0, error))
            return false;
    }
    const boxeval_shape_input input = {.input.arrays = &(boxeval_arrays){}, .masks = masks};
    return be_read_array_shapes(dataset, &input, options, error);
}

static bool read_image(summarizer *state, const boxeval_image_masks *image, boxeval_error *error) {
    const char *id = image->id ? image->id : "";
    if (be_dataset_intern_image(&state->objects, id, strlen(id), error) == BE_NONE)
        return false;
    *state->objects.images = (be_image){
        .id = id, .width = (double)image->width, .height = (double)image->height, .is_declared = true};
    if (!read_masks(&state->objects, image->objects, image->object_count, &state->options, error) ||
        !read_masks(&state->predictions, image->predictions, image->prediction_count, &state->options,
                    error) ||
        !be_resolve_image_sizes(&state->objects, &state->options, error))
        return false;
    state->object_rows.count = (uint32_t)image->object_count;
    state->prediction_rows.count = (uint32_t)image->prediction_count;
    state->eval_set = (be_eval_set){.images = state->objects.images,
                                    .image_count = 1,
                                    .objects = state->objects.instances,
                                    .predictions = state->predictions.instances,
                                    .object_rows = &state->object_rows,
                                    .prediction_rows = &state->prediction_rows,
                                    .gt_dataset = &state->objects,
                                    .prediction_dataset = &state->predictions};
    return true;
}

/* Keeps every intersecting pair, since a baseline may bring lower IoU thresholds. */
static bool compute_view(be_iou_view **view, const summarizer *state, const be_iou_type *iou_type,
                         boxeval_error *error) {
    *view = be_iou_view_new(&state->eval_set, iou_type, &(be_geometry_params){}, &state->options, error);
    return *view && be_compute_overlaps(*view, error);
}

static bool compute_nms_table(be_overlap_table *table, const summarizer *state, const be_iou_view *view,
                              boxeval_error *error) {
    be_overlaps overlaps = view->overlaps;
    overlaps.params.min_overlap = *state->options.nms_ious;
    be_eval_set pairs = view->eval_set;
    pairs.overlaps = &overlaps;
    pairs.objects = pairs.predictions;
    pairs.object_rows = pairs.prediction_rows;
    pairs.objects.flags = be_alloc_zero(pairs.objects.count, sizeof *pairs.objects.flags);
    const be_overlap_request request = {&pairs, &pairs.predictions, pairs.prediction_rows, BE_OVERLAP_PLAIN};
    const bool ok =
        (pairs.objects.flags || be_fail_memory(error)) && be_compute_overlap_table(table, &request, error);
    free(pairs.objects.flags);
    return ok;
}

static bool compute_views(summarizer *state, boxeval_error *error) {
    const be_iou_types *types = &state->options.iou_types;
    for (size_t i = 0; i < types->count; i++)
        if (types->items[i] == &be_boundary_iou_type &&
            !compute_view(&state->boundary_view, state, types->items[i], error))
            return false;
    return compute_view(&state->mask_view, state, &be_segm_iou_type, error) &&
           (!state->options.nms_count ||
            (compute_nms_table(&state->nms_tables[0], state, state->mask_view, error) &&
             (!state->boundary_view ||
              compute_nms_table(&state->nms_tables[1], state, state->boundary_view, error))));
}

/* Fills everything but the overlaps. */
static bool fill_record(be_rle *record, summarizer *state, const be_shape *mask, uint32_t overlap_count,
                        boxeval_error *error) {
    const be_rle *rle = be_get_rle(mask);
    const be_mask_size size = *be_get_mask_state(&state->mask_view->eval_set)->sizes;
    if (!rle && !be_decode_mask(&state->runs, mask, size, error))
        return false;
    *record = (be_rle){{.size = (uint32_t)be_get_summary_record_size(overlap_count),
                        .flags = BE_SHAPE_SUMMARY | (mask->flags & BE_SHAPE_HAS_ODD_PART),
                        .encoding = BE_MASK_RLE},
                       size,
                       rle ? rle->extent : be_compute_mask_extent(&state->runs),
                       overlap_count};
    be_mask_summary *summary = (void *)record->data;
    summary->bounds = be_compute_mask_bounds(mask);
    summary->min_nms_iou = state->options.nms_count ? (float)*state->options.nms_ious : 0;
    summary->flags = (rle ? 0U : BE_SUMMARY_POLYGONS) |
                     (state->boundary_view ? BE_SUMMARY_HAS_BOUNDARY : 0U) |
                     (be_has_short_first_part(mask) ? BE_SUMMARY_SHORT_FIRST_PART : 0U);
    return be_hash_shape_content(mask, BE_SHAPE_MASK, &state->runs, &summary->hash) || be_fail_memory(error);
}

/* Writes the pairs of `row` with the masks that `targets` summarizes, and returns their end. */
static be_summary_overlap *copy_overlaps(be_summary_overlap *overlaps, const be_overlap_table *table,
                                         const be_overlap_table *boundary_table, uint32_t row, uint32_t area,
                                         const boxeval_mask *targets) {
    for (size_t i = 0; i < table->rows[row].count; i++) {
        const be_overlap_entry *entry = &table->entries[table->rows[row].first + i];
        *overlaps++ = (be_summary_overlap){
            be_get_mask_summary(targets[entry->object].data)->hash, (uint64_t)llround(entry->iof * area),
            boundary_table ? be_overlap_table_find(boundary_table, row, entry->object).iou : 0};
    }
    return overlaps;
}

static void fill_overlaps(const boxeval_mask *summaries, const summarizer *state, uint32_t row) {
    const boxeval_mask *predictions = summaries + state->object_rows.count;
    be_rle *record = (be_rle *)predictions[row].data;
    be_mask_summary *summary = (void *)record->data;
    be_summary_overlap *overlaps = summary->overlaps;
    const be_iou_view *boundary = state->boundary_view;
    be_summary_overlap *end =
        copy_overlaps(overlaps, state->mask_view->overlaps.tables,
                      boundary ? boundary->overlaps.tables : NULL, row, record->extent.area, summaries);
    if (state->options.nms_count)
        copy_overlaps(end, state->nms_tables, boundary ? &state->nms_tables[1] : NULL, row,
                      record->extent.area, predictions);
    qsort(overlaps, record->length, sizeof *overlaps, be_compare_summary_overlaps);
}

static boxeval_mask *make_summaries(summarizer *state, boxeval_error *error) {
    const be_overlap_table *table = state->mask_view->overlaps.tables, *nms_table = state->nms_tables;
    const size_t object_count = state->object_rows.count, count = object_count + state->prediction_rows.count;
    boxeval_mask *summaries =
        be_alloc(count * (sizeof *summaries + be_get_summary_record_size(0)) +
                     (table->entry_count + nms_table->entry_count) * sizeof(be_summary_overlap),
                 1);
    bool ok = summaries || be_fail_memory(error);
    for (size_t i = 0, offset = 0; ok && i < count; i++) {
        const bool is_object = i < object_count;
        const uint32_t row = (uint32_t)(is_object ? i : i - object_count);
        const be_dataset *dataset = is_object ? &state->objects : &state->predictions;
        be_rle *record = (void *)((char *)(summaries + count) + offset);
        ok = fill_record(
            record, state, be_get_shape(&dataset->instances, BE_SHAPE_MASK, row),
            is_object ? 0 : table->rows[row].count + (nms_table->rows ? nms_table->rows[row].count : 0),
            error);
        if (!ok)
            break;
        summaries[i] = (boxeval_mask){.format = BOXEVAL_MASK_SUMMARY,
                                      .data = record,
                                      .length = record->shape.size,
                                      .height = record->size.height,
                                      .width = record->size.width};
        offset += record->shape.size;
    }
    for (uint32_t row = 0; ok && row < state->prediction_rows.count; row++)
        fill_overlaps(summaries, state, row);
    if (ok)
        return summaries;
    free(summaries);
    return NULL;
}

boxeval_mask *boxeval_summarize_masks(const boxeval_image_masks *image, const boxeval_options *options,
                                      boxeval_error *error) {
    boxeval_options *own_options = boxeval_options_copy(options, error);
    if (!own_options)
        return NULL;
    summarizer state = {.options = own_options->core,
                        .objects = {.path = "ground truth", .instances.is_ground_truth = true},
                        .predictions.path = "predictions",
                        .runs.isa = own_options->core.runtime.isa};
    state.options.runtime.threads = 1;
    boxeval_mask *summaries = read_image(&state, image, error) && compute_views(&state, error)
                                  ? make_summaries(&state, error)
                                  : NULL;
    be_runs_free(&state.runs);
    for (size_t i = 0; i < BE_COUNT(state.nms_tables); i++)
        be_overlap_table_free(&state.nms_tables[i]);
    be_iou_view_free(state.mask_view);
    be_iou_view_free(state.boundary_view);
    be_dataset_free(&state.objects);
    be_dataset_free(&state.predictions);
    boxeval_options_free(own_options);
    return summaries;
}

void boxeval_mask_summaries_free(boxeval_mask *summaries) {
    free(summaries);
}
