/* The match table as CSV. It is built and written in parallel chunks, so the full table is never in memory.
 */
#include <errno.h>

#include "base/output.h"
#include "base/parallel.h"
#include "report/errors/errors.h"
#include "report/eval/type_sections.h"
#include "report/writers/csv_rows.h"

static constexpr size_t ROWS_PER_CHUNK = 1024; /* the table and its text fit the L2 cache */

typedef struct chunk_buffer {
    be_string_buffer text;
    char padding[BE_CACHE_LINE];
} chunk_buffer;

typedef struct csv_context {
    const be_evaluation *evaluation;
    const be_error_labels *labels;
    size_t chunk_count;
    chunk_buffer *slots;
    be_string_buffer *output; /* NULL to write to `descriptor` */
    int descriptor;
    int error_number;
} csv_context;

static void write_chunk(void *argument, size_t index, unsigned slot, unsigned) {
    const csv_context *context = argument;
    const size_t image_count = context->evaluation->eval_set->image_count;
    const be_iou_types types = be_list_iou_types(context->evaluation);
    be_report_table tables[BE_MAX_IOU_TYPES];
    for (size_t i = 0; i < types.count; i++)
        tables[i] = be_make_match_table(be_get_type_evaluation(context->evaluation, i), &context->labels[i],
                                        be_get_chunk_start(image_count, context->chunk_count, index),
                                        be_get_chunk_start(image_count, context->chunk_count, index + 1));
    be_report_table table = be_join_type_tables(tables, &types, "verdict");
    be_string_buffer *text = &context->slots[slot].text;
    text->length = 0;
    if (index)
        be_write_csv_rows(&table, text);
    else
        be_report_table_write(&table, BOXEVAL_FORMAT_CSV, text);
    be_report_table_free(&table);
}

static bool append_chunk(void *argument, size_t index, unsigned slot, unsigned) {
    csv_context *context = argument;
    const be_string_buffer *text = &context->slots[slot].text;
    be_report_progress(&context->evaluation->runtime, "Listing boxes", index, context->chunk_count);
    if (context->output)
        be_string_append_bytes(context->output, be_string_get(text), text->length);
    if (text->failed || (context->output && context->output->failed))
        context->error_number = ENOMEM;
    else if (!context->output && !be_write_all(context->descriptor, text->bytes, text->length))
        context->error_number = errno;
    return !context->error_number;
}

/* Sets errno on failure. */
static bool write_chunks(void *argument, int descriptor) {
    csv_context *context = argument;
    const be_eval_set *eval_set = context->evaluation->eval_set;
    const unsigned thread_count = context->evaluation->runtime.threads;
    const size_t slot_count = (size_t)thread_count * BE_SLOTS_PER_THREAD;
    context->descriptor = descriptor;
    context->chunk_count = 1 + (eval_set->objects.count + eval_set->predictions.count) / ROWS_PER_CHUNK;
    context->slots = be_alloc_zero(slot_count, sizeof(chunk_buffer));
    if (context->slots)
        be_pipeline_run(&(be_pipeline){write_chunk, append_chunk, context, NULL}, thread_count,
                        context->chunk_count);
    else
        context->error_number = ENOMEM;
    for (size_t i = 0; context->slots && i < slot_count; i++)
        be_string_free(&context->slots[i].text);
    free(context->slots);
    errno = context->error_number;
    return !context->error_number;
}

char *be_render_match_csv(const be_evaluation *evaluation, const be_error_labels *labels,
                          boxeval_error *error) {
    be_string_buffer text = {};
    if (!write_chunks(&(csv_context){.evaluation = evaluation, .labels = labels, .output = &text}, -1))
        text.failed = true;
    return be_string_release(&text, error);
}

bool be_write_match_csv(const char *path, const be_evaluation *evaluation, const be_error_labels *labels,
                        boxeval_error *error) {
    return be_stream_file(path, write_chunks, &(csv_context){.evaluation = evaluation, .labels = labels},
                          error);
}
