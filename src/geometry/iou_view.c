#include "geometry/iou_view.h"

#include "base/error.h"
#include "base/parallel.h"

constexpr size_t CHUNKS_PER_THREAD = 64;

static bool check_invalid_shapes(const be_eval_set *eval_set, const be_instances *instances,
                                 be_shape_kind kind, boxeval_error *error) {
    if (kind == BE_SHAPE_NONE || !be_may_have_shape_flag(instances, kind, BE_SHAPE_INVALID))
        return true;
    size_t invalid_count = 0, first_row = 0;
    for (size_t row = 0; row < instances->count; row++) {
        const be_shape *shape = be_get_shape(instances, kind, row);
        if (shape && (shape->flags & BE_SHAPE_INVALID) &&
            (!invalid_count++ ||
             be_get_source_index(instances, row) < be_get_source_index(instances, first_row)))
            first_row = row;
    }
    if (!invalid_count)
        return true;
    const char *message = ((const be_invalid_shape *)be_get_shape(instances, kind, first_row))->message;
    if (invalid_count == 1)
        (void)be_fail(error, "%s", message);
    else
        (void)be_fail(error, "%s (the first of %zu invalid records)", message, invalid_count);
    return be_fail_at_row(eval_set, instances, first_row, error);
}

be_iou_view *be_iou_view_new(const be_eval_set *eval_set, const be_iou_type *iou_type,
                             const be_geometry_params *params, const be_options *options,
                             boxeval_error *error) {
    be_iou_view *view = malloc(sizeof *view);
    if (!view) {
        (void)be_fail_memory(error);
        return NULL;
    }
    *view = (be_iou_view){be_borrow_eval_set(eval_set),
                          {.iou_type = iou_type, .params = *params, .runtime = options->runtime},
                          eval_set};
    view->eval_set.overlaps = &view->overlaps;
    if (check_invalid_shapes(eval_set, &eval_set->objects, iou_type->shape_kind, error) &&
        check_invalid_shapes(eval_set, &eval_set->predictions, iou_type->shape_kind, error) &&
        (!iou_type->prepare || iou_type->prepare(view, options, error)))
        return view;
    be_iou_view_free(view);
    return NULL;
}

bool be_compute_overlaps(be_iou_view *view, boxeval_error *error) {
    const be_eval_set *eval_set = &view->eval_set;
    const be_overlap_rule rule_count = view->overlaps.iou_type->depends_on_rule ? BE_OVERLAP_RULE_COUNT : 1;
    for (be_overlap_rule rule = BE_OVERLAP_PLAIN; rule < rule_count; rule++) {
        const be_overlap_request request = {eval_set, &eval_set->predictions, eval_set->prediction_rows,
                                            rule};
        if (!be_compute_overlap_table(&view->overlaps.tables[rule], &request, error))
            return false;
    }
    return true;
}

void be_iou_view_free(be_iou_view *view) {
    if (!view)
        return;
    for (size_t rule = 0; rule < BE_OVERLAP_RULE_COUNT; rule++)
        be_overlap_table_free(&view->overlaps.tables[rule]);
    be_notes_free(&view->eval_set.notes);
    be_arena_free(&view->eval_set.arena);
    free(view);
}

/* Each chunk of images is filled into a buffer that shares the table's `rows`, then appended to the table. */
typedef struct table_builder {
    be_overlap_table *table;
    const be_overlap_request *request;
    size_t chunk_count, worker_stride;
    char *workers;
    struct slot {
        be_overlap_table buffer;
        bool failed;
        char padding[BE_CACHE_LINE];
    } *slots;
    bool failed, is_full;
} table_builder;

static size_t get_first_image(const table_builder *build, size_t chunk) {
    return be_get_chunk_start(build->request->eval_set->image_count, build->chunk_count, chunk);
}

static void fill_chunk(void *context, size_t chunk, unsigned slot_index, unsigned worker) {
    const table_builder *build = context;
    const be_overlap_request *request = build->request;
    struct slot *slot = &build->slots[slot_index];
    slot->buffer.rows = build->table->rows;
    slot->buffer.entry_count = 0;
    const size_t end = get_first_image(build, chunk + 1);
    for (size_t image = get_first_image(build, chunk); !slot->failed && image < end; image++)
        if (request->query_rows[image].count && be_get_object_rows(request->eval_set, image).count)
            slot->failed = !be_get_iou_type(request->eval_set)
                                ->add_image_pairs(&slot->buffer, request, image,
                                                  build->workers + worker * build->worker_stride);
}

static bool append_chunk(void *context, size_t chunk, unsigned slot_index, unsigned) {
    table_builder *build = context;
    be_overlap_table *table = build->table;
    const struct slot *slot = &build->slots[slot_index];
    const size_t count = slot->buffer.entry_count, total = table->entry_count + count;
    build->is_full = total >= BE_MAX_OVERLAP_ENTRIES;
    /* A block that grows gets no huge pages, and untouched pages use no memory. */
    if (!chunk && !build->is_full)
        (void)BE_RESERVE(table->entries, table->capacity,
                         BE_MIN(count * build->chunk_count * 3 / 2, 2 * build->request->queries->count));
    build->failed = slot->failed || build->is_full || !BE_RESERVE(table->entries, table->capacity, total);
    if (build->failed || !count)
        return !build->failed;
    memcpy(table->entries + table->entry_count, slot->buffer.entries, count * sizeof *table->entries);
    const size_t end = get_first_image(build, chunk + 1);
    for (size_t image = get_first_image(build, chunk); image < end; image++) {
        const be_span rows = build->request->query_rows[image];
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
            table->rows[row].first += (uint32_t)table->entry_count;
    }
    table->entry_count = total;
    return true;
}

bool be_compute_overlap_table(be_overlap_table *table, const be_overlap_request *request,
                              boxeval_error *error) {
    const be_eval_set *eval_set = request->eval_set;
    const be_iou_type *iou_type = be_get_iou_type(eval_set);
    if (!be_overlap_table_init(table, request->queries->count, error))
        return false;
    const unsigned threads = eval_set->overlaps->runtime.threads;
    const size_t slot_count = (size_t)threads * BE_SLOTS_PER_THREAD;
    table_builder build = {table, request, BE_MIN(eval_set->image_count, threads * CHUNKS_PER_THREAD),
                           (iou_type->worker_size / BE_CACHE_LINE + 2) * BE_CACHE_LINE, .failed = true};
    build.workers = be_alloc_zero(threads, build.worker_stride);
    build.slots = be_alloc_zero(slot_count, sizeof *build.slots);
    if (build.workers && build.slots) {
        build.failed = false;
        be_pipeline_run(&(be_pipeline){fill_chunk, append_chunk, &build, NULL}, threads, build.chunk_count);
        for (size_t i = 0; i < slot_count; i++)
            free(build.slots[i].buffer.entries);
        for (size_t i = 0; iou_type->free_worker && i < threads; i++)
            iou_type->free_worker(build.workers + i * build.worker_stride);
    }
    free(build.workers);
    free(build.slots);
    if (build.is_full)
        return be_fail(error, "more than %u overlapping pairs, which is the limit; evaluate fewer images",
                       BE_MAX_OVERLAP_ENTRIES);
    return !build.failed || be_fail_memory(error);
}
