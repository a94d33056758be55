#include "geometry/nms.h"

#include "base/error.h"
#include "base/parallel.h"
#include "geometry/mask/summary.h"
#include "geometry/oks.h"

constexpr size_t IMAGES_PER_TASK = 16;
/* Shapes are compared in rounds, each with the highest-scoring undecided rows, so that a cluster of
 * duplicates is removed without computing all of its pairs. */
constexpr size_t FIRST_ROUND_SIZE = 128;

typedef struct nms_worker {
    be_spatial_index spatial_index;
    uint32_t *undecided_rows;
    size_t undecided_capacity, table_row_capacity;
    be_overlap_table table;
    void *type_worker;
    char padding[BE_CACHE_LINE];
} nms_worker;

typedef struct nms_context {
    const be_eval_set *eval_set;
    double iou;
    bool *is_suppressed; /* by row */
    nms_worker *workers;
    /* For shapes */
    be_overlaps overlaps;
    be_span *target_rows, *query_rows; /* of each image's current round */
} nms_context;

static bool suppress_boxes(const nms_context *context, be_span rows, be_spatial_index *spatial_index) {
    const be_instances *predictions = &context->eval_set->predictions;
    if (!be_spatial_index_fill(spatial_index, predictions, rows, 0))
        return false;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        if (context->is_suppressed[row])
            continue;
        const be_box *box = &predictions->box[row];
        const size_t count =
            be_spatial_index_search(spatial_index, box, predictions->class_index[row], context->iou);
        for (size_t i = 0; i < count; i++) {
            const uint32_t other = spatial_index->result_rows[i];
            if (other > row && be_compute_iou(box, &predictions->box[other]) > context->iou)
                context->is_suppressed[other] = true;
        }
    }
    return true;
}

/* A copy of `count` `rows` of `source`, in `arena`. The caller checks `arena->failed`. */
static be_instances gather_rows(const be_instances *source, const uint32_t *rows, size_t count,
                                be_arena *arena) {
    const be_instances copy = {.count = count,
                               .box = be_arena_alloc(arena, count, sizeof(be_box)),
                               .score = be_arena_alloc(arena, count, sizeof(double)),
                               .image = be_arena_alloc(arena, count, sizeof(uint32_t)),
                               .class_index = be_arena_alloc(arena, count, sizeof(uint32_t)),
                               .source_index = be_arena_alloc(arena, count, sizeof(uint32_t)),
                               .shapes = source->shapes};
    for (size_t i = 0; !arena->failed && i < count; i++) {
        copy.box[i] = source->box[rows[i]];
        copy.score[i] = source->score[rows[i]];
        copy.image[i] = source->image[rows[i]];
        copy.class_index[i] = source->class_index[rows[i]];
        copy.source_index[i] = be_get_source_index(source, rows[i]);
    }
    return copy;
}

/* Fills the worker's table with the pairs of its `count` undecided rows and the first `target_count` of them,
 * which take the role of objects. */
static bool compute_round_pairs(const nms_context *context, nms_worker *worker, size_t image, size_t count,
                                size_t target_count) {
    be_arena arena = {};
    const be_instances queries =
        gather_rows(&context->eval_set->predictions, worker->undecided_rows, count, &arena);
    be_eval_set round = *context->eval_set;
    round.overlaps = &context->overlaps;
    round.object_rows = context->target_rows;
    round.objects = queries;
    round.objects.count = target_count;
    round.objects.flags = be_arena_alloc_zero(&arena, target_count, sizeof(uint8_t));
    bool ok = !arena.failed && BE_RESERVE(worker->table.rows, worker->table_row_capacity, count);
    if (ok) {
        for (size_t i = 0; i < target_count; i++) /* only OKS reads it */
            round.objects.area[i] = BE_POSE_AREA_FACTOR * be_compute_box_area(&queries.box[i]);
        context->target_rows[image] = (be_span){0, (uint32_t)target_count};
        context->query_rows[image] = (be_span){0, (uint32_t)count};
        memset(worker->table.rows, 0, count * sizeof *worker->table.rows);
        worker->table.entry_count = 0;
        const be_overlap_request request = {&round, &queries, context->query_rows, BE_OVERLAP_PLAIN};
        ok =
            context->overlaps.iou_type->add_image_pairs(&worker->table, &request, image, worker->type_worker);
    }
    be_arena_free(&arena);
    return ok;
}

static bool suppress_shapes(const nms_context *context, size_t image, be_span rows, nms_worker *worker) {
    if (!worker->type_worker)
        worker->type_worker = be_alloc_zero(1, context->overlaps.iou_type->worker_size);
    if (!worker->type_worker || !BE_RESERVE(worker->undecided_rows, worker->undecided_capacity, rows.count))
        return false;
    uint32_t *undecided = worker->undecided_rows;
    for (uint32_t i = 0; i < rows.count; i++)
        undecided[i] = rows.first + i;
    for (size_t count = rows.count, round_size = FIRST_ROUND_SIZE; count > 1; round_size *= 2) {
        if (!compute_round_pairs(context, worker, image, count, BE_MIN(count, round_size)))
            return false;
        size_t remaining_count = 0;
        for (size_t i = 0; i < count; i++) {
            const be_span pairs = worker->table.rows[i];
            for (size_t pair = pairs.first; pair < pairs.first + pairs.count; pair++) {
                const be_overlap_entry *entry = &worker->table.entries[pair];
                context->is_suppressed[undecided[i]] |= entry->object < i && entry->iou > context->iou &&
                                                        !context->is_suppressed[undecided[entry->object]];
            }
        }
        for (size_t i = round_size; i < count; i++)
            if (!context->is_suppressed[undecided[i]])
                undecided[remaining_count++] = undecided[i];
        count = remaining_count;
    }
    return true;
}

static bool suppress_images_task(void *argument, size_t task, unsigned worker_index) {
    const nms_context *context = argument;
    nms_worker *worker = &context->workers[worker_index];
    const size_t end = BE_MIN((task + 1) * IMAGES_PER_TASK, context->eval_set->image_count);
    bool ok = true;
    for (size_t image = task * IMAGES_PER_TASK; ok && image < end; image++) {
        const be_span rows = be_get_prediction_rows(context->eval_set, image);
        if (rows.count > 1)
            ok = context->eval_set->overlaps ? suppress_shapes(context, image, rows, worker)
                                             : suppress_boxes(context, rows, &worker->spatial_index);
    }
    return ok;
}

static void free_worker(nms_worker *worker, const be_iou_type *iou_type) {
    be_spatial_index_free(&worker->spatial_index);
    be_overlap_table_free(&worker->table);
    if (worker->type_worker && iou_type->free_worker)
        iou_type->free_worker(worker->type_worker);
    free(worker->type_worker);
    free(worker->undecided_rows);
}

static bool find_suppressed_rows(nms_context *context, const be_runtime *runtime, be_arena *scratch) {
    const be_eval_set *eval_set = context->eval_set;
    const unsigned threads = be_choose_thread_count(runtime, eval_set->predictions.count);
    context->is_suppressed = be_arena_alloc_zero(scratch, eval_set->predictions.count, sizeof(bool));
    context->workers = be_arena_alloc_zero(scratch, threads, sizeof *context->workers);
    if (eval_set->overlaps) {
        context->overlaps = *eval_set->overlaps;
        context->overlaps.params.min_overlap = context->iou;
        context->overlaps.params.is_same_class_only = true;
        context->target_rows = be_arena_alloc(scratch, eval_set->image_count, sizeof(be_span));
        context->query_rows = be_arena_alloc(scratch, eval_set->image_count, sizeof(be_span));
    }
    if (scratch->failed)
        return false;
    const bool ok = be_parallel_for(threads, (eval_set->image_count + IMAGES_PER_TASK - 1) / IMAGES_PER_TASK,
                                    suppress_images_task, context);
    for (unsigned i = 0; i < threads; i++)
        free_worker(&context->workers[i], be_get_iou_type(eval_set));
    return ok;
}

static bool remove_rows(be_eval_set *eval_set, const bool *is_suppressed, be_arena *scratch) {
    be_arena *arena = &eval_set->arena;
    uint32_t *kept_rows = be_arena_alloc(scratch, eval_set->predictions.count, sizeof *kept_rows), count = 0;
    be_span *spans = be_arena_alloc(arena, eval_set->image_count, sizeof *spans);
    if (!kept_rows || !spans)
        return false;
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span rows = be_get_prediction_rows(eval_set, image);
        const uint32_t first = count;
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
            if (!is_suppressed[row])
                kept_rows[count++] = row;
        spans[image] = (be_span){first, count - first};
    }
    double *areas = eval_set->prediction_areas ? be_arena_alloc(arena, count, sizeof *areas) : NULL;
    for (size_t i = 0; areas && i < count; i++)
        areas[i] = eval_set->prediction_areas[kept_rows[i]];
    eval_set->suppressed_count = eval_set->predictions.count - count;
    eval_set->predictions = gather_rows(&eval_set->predictions, kept_rows, count, arena);
    eval_set->prediction_rows = spans;
    eval_set->prediction_areas = areas;
    return !arena->failed;
}

static bool check_mask_summaries(const be_eval_set *eval_set, double iou, boxeval_error *error) {
    for (size_t row = 0;
         be_get_iou_type(eval_set)->shape_kind == BE_SHAPE_MASK && row < eval_set->predictions.count; row++) {
        const be_mask_summary *summary =
            be_get_mask_summary(be_get_shape(&eval_set->predictions, BE_SHAPE_MASK, row));
        if (summary && !(summary->min_nms_iou > 0 && summary->min_nms_iou <= (float)iou))
            return be_fail(error,
                           "the masks were discarded without the overlaps that NMS at %g needs; set --nms to "
                           "that or less before adding them",
                           iou);
    }
    return true;
}

bool be_apply_nms(be_eval_set *eval_set, double iou, const be_runtime *runtime, boxeval_error *error) {
    if (!be_check_not_canceled(runtime, error) || !check_mask_summaries(eval_set, iou, error))
        return false;
    be_arena scratch = {};
    nms_context context = {.eval_set = eval_set, .iou = iou};
    const bool ok = find_suppressed_rows(&context, runtime, &scratch) &&
                    remove_rows(eval_set, context.is_suppressed, &scratch);
    eval_set->nms_iou = iou;
    be_arena_free(&scratch);
    return ok || be_fail_memory(error);
}
