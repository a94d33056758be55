#include "formats/json/list.h"

#include "base/error.h"
#include "base/parallel.h"

#define OVERLAP_BYTES ((size_t)4 << 10) /* loaded past a chunk's end, for its last record */
#define MAX_START_CANDIDATES 64
#define MAX_SPECULATIVE_CHUNKS 4 /* the maximum length of a speculatively parsed record */
#define CACHE_LINE 64

/* A range of records, as file offsets. */
typedef struct record_range {
    size_t start, end, count;
    be_json_scan_status stop;
} record_range;

typedef struct chunk_slot {
    record_range range;
    void *buffer;
} chunk_slot;

typedef struct list_job {
    const be_json_reader *reader;
    const be_json_list *list;
    bool is_json_lines;
    record_range committed;
    be_window *windows; /* one for each worker */
    chunk_slot *slots;
    const be_window *serial_window; /* the window that `read_record` is reading */
    size_t record_count;
    boxeval_error *error;
} list_job;

static be_json_scan_state make_scan_state(const list_job *job, bool (*visit)(void *, const be_json_record *),
                                          void *context) {
    return (be_json_scan_state){.schema = job->list->schema,
                                .visit = visit,
                                .context = context,
                                .is_json_lines = job->is_json_lines,
                                .depth = job->reader->depth + !job->is_json_lines};
}

static bool load_chunk(const list_job *job, be_window *window, size_t offset, size_t limit, size_t min_length,
                       boxeval_error *error) {
    const size_t length =
        (limit > offset ? limit - offset : 0) + BE_MIN(job->reader->chunk_bytes, OVERLAP_BYTES);
    return be_window_load(window, job->reader->source, offset, BE_MAX(length, min_length), error);
}

/* Scans from `range->end`, which must be in `window`, to `limit`. The window doubles for a record that does
 * not fit, up to `max_record_length`. Returns false on a read error. */
static bool scan_range(const list_job *job, be_window *window, be_json_scan_state *state, record_range *range,
                       size_t limit, size_t max_record_length, boxeval_error *error) {
    for (;;) {
        const size_t window_end = window->offset + window->length;
        state->cursor = window->bytes + (range->end - window->offset);
        state->limit = window->bytes + (BE_MAX(BE_MIN(limit, window_end), window->offset) - window->offset);
        state->file_end = window->has_end ? window->bytes + window->length : NULL;
        state->count = range->count;
        range->stop = BE_CHOOSE_KERNEL(be_json_scan, job->reader->runtime->isa)(state);
        range->end = be_window_get_offset(window, state->cursor);
        range->count = state->count;
        if (range->stop != BE_JSON_MALFORMED ||
            !be_json_needs_more_input(window, state->syntax_error.position) ||
            window_end - range->end > max_record_length)
            return true;
        if (!load_chunk(job, window, range->end, limit, 2 * (window_end - range->end), error))
            return false;
    }
}

static bool fail_in_record(const list_job *job, const char *cursor) {
    be_error_prefix(job->error, "%s %zu", job->list->record_name, job->record_count + 1);
    return be_source_fail_at(job->reader->source, be_window_get_offset(job->serial_window, cursor),
                             job->error);
}

static bool visit_record(void *context, const be_json_record *record) {
    list_job *job = context;
    const be_json_list *list = job->list;
    be_note_code code = BE_CODE_NONE;
    if (!list->read_record(list->context, record, &code, job->error)) {
        /* Finding a line number reads the file again, so only a message that will be shown gets one. */
        if (job->error->status == BOXEVAL_ERROR_INPUT && (!code || be_is_error_shown(list->error_list, code)))
            fail_in_record(job, record->start);
        if (!code || !be_record_error(list->error_list, code, job->error))
            return false;
    }
    job->record_count++;
    return true;
}

static void read_records_serially(list_job *job, be_window *window, size_t limit) {
    be_json_scan_state state = make_scan_state(job, visit_record, job);
    job->serial_window = window;
    job->record_count = job->committed.count;
    if (!load_chunk(job, window, job->committed.end, limit, 0, job->error) ||
        !scan_range(job, window, &state, &job->committed, limit, SIZE_MAX, job->error)) {
        job->committed.stop = BE_JSON_REJECTED;
    } else if (job->committed.stop == BE_JSON_MALFORMED) {
        be_json_format_syntax_error(&state.syntax_error, window, job->error);
        fail_in_record(job, state.syntax_error.position);
    }
}

/* Returns a possible record start, after a closing brace between `from` and `limit`. */
static const char *find_candidate_start(const list_job *job, const be_window *window, size_t from,
                                        size_t limit) {
    const char *cursor = window->bytes + (from - window->offset);
    const char *end = window->bytes + BE_MIN(limit - window->offset, window->length);
    while (cursor < end && (cursor = memchr(cursor, '}', (size_t)(end - cursor)))) {
        cursor = be_json_skip_space(cursor + 1);
        if (!job->is_json_lines && *cursor != ',')
            continue;
        cursor = be_json_skip_space(cursor + !job->is_json_lines);
        if (*cursor == '{')
            return cursor;
    }
    return NULL;
}

static size_t get_chunk_start(const list_job *job, size_t chunk) {
    return job->reader->offset + chunk * job->reader->chunk_bytes;
}

static void parse_chunk(void *context, size_t chunk, unsigned slot_index, unsigned worker) {
    const list_job *job = context;
    const be_json_chunk_callbacks *callbacks = job->list->chunk_callbacks;
    chunk_slot *slot = &job->slots[slot_index];
    be_window *window = &job->windows[worker];
    const size_t start = get_chunk_start(job, chunk), limit = get_chunk_start(job, chunk + 1);
    boxeval_error ignored_error; /* the commit gets the same error, and reports it */
    slot->range = (record_range){.start = start, .stop = BE_JSON_REJECTED};
    if (!callbacks || !load_chunk(job, window, start, limit, 0, &ignored_error))
        return;
    be_json_scan_state state = make_scan_state(job, callbacks->add, slot->buffer);
    state.visit_batch = callbacks->add_batch;
    state.unbatched_fields = job->list->unbatched_fields;
    /* Objects nested in a record look like records too, but are rejected immediately; then try the next. */
    for (int attempt = 0; attempt < (chunk ? MAX_START_CANDIDATES : 1) && window->offset == start;
         attempt++) {
        const char *cursor =
            chunk ? find_candidate_start(job, window, slot->range.start, limit) : window->bytes;
        if (!cursor)
            return;
        callbacks->clear(slot->buffer, job->list->context);
        record_range range = {.start = be_window_get_offset(window, cursor),
                              .end = be_window_get_offset(window, cursor)};
        if (!scan_range(job, window, &state, &range, limit, MAX_SPECULATIVE_CHUNKS * job->reader->chunk_bytes,
                        &ignored_error))
            return;
        slot->range = range;
        if (range.count)
            return;
    }
}

static bool commit_buffer(list_job *job, const chunk_slot *slot, size_t source_size) {
    const record_range *range = &slot->range;
    if (range->start != job->committed.end ||
        (range->stop != BE_JSON_PAUSED && range->stop != BE_JSON_CLOSED))
        return false;
    const size_t remaining_bytes =
        range->stop == BE_JSON_CLOSED ? 0 : BE_MAX(source_size, range->end) - range->end;
    if (!job->list->chunk_callbacks->commit(slot->buffer, job->list->context,
                                            (double)remaining_bytes / (double)(range->end - range->start)))
        return false;
    job->committed =
        (record_range){.end = range->end, .count = job->committed.count + range->count, .stop = range->stop};
    return true;
}

static bool commit_chunk(void *context, size_t chunk, unsigned slot_index, unsigned worker) {
    list_job *job = context;
    const size_t limit = get_chunk_start(job, chunk + 1);
    const size_t source_size = be_source_estimate_size(job->reader->source);
    if (!commit_buffer(job, &job->slots[slot_index], source_size) && job->committed.end < limit)
        read_records_serially(job, &job->windows[worker], limit);
    if (job->list->chunk_callbacks) /* after any other list, the caller may start again */
        be_source_release(job->reader->source, BE_MIN(job->committed.end, limit));
    if (source_size)
        be_report_progress(job->reader->runtime, "Reading", BE_MIN(job->committed.end, source_size),
                           source_size);
    if (job->committed.stop == BE_JSON_PAUSED && !be_check_not_canceled(job->reader->runtime, job->error))
        job->committed.stop = BE_JSON_REJECTED;
    return job->committed.stop == BE_JSON_PAUSED;
}

static void run_between_chunks(void *context) {
    const list_job *job = context;
    job->list->chunk_callbacks->between_chunks(job->list->context);
}

static size_t count_chunks(const be_json_reader *reader) {
    return (reader->source->size - reader->offset) / reader->chunk_bytes + 1;
}

unsigned be_json_choose_thread_count(const be_json_reader *reader) {
    return (unsigned)BE_MIN(reader->runtime->threads, count_chunks(reader));
}

static bool run_chunks(list_job *job) {
    const be_json_reader *reader = job->reader;
    const be_json_chunk_callbacks *callbacks = job->list->chunk_callbacks;
    const unsigned thread_count = callbacks ? be_json_choose_thread_count(reader) : 1;
    const size_t slot_count = thread_count * BE_SLOTS_PER_THREAD,
                 stride = (callbacks ? callbacks->buffer_size : 0) + CACHE_LINE;
    be_arena arena = {};
    job->windows = be_arena_alloc_zero(&arena, thread_count, sizeof *job->windows);
    job->slots = be_arena_alloc_zero(&arena, slot_count, sizeof *job->slots);
    char *buffers = be_arena_alloc_zero(&arena, slot_count, stride);
    const bool ok = !arena.failed || be_fail_memory(job->error);
    if (ok) {
        for (size_t i = 0; i < slot_count; i++)
            job->slots[i].buffer = buffers + i * stride;
        be_pipeline_run(
            &(be_pipeline){parse_chunk, commit_chunk, job, thread_count > 1 ? run_between_chunks : NULL},
            thread_count, count_chunks(reader));
        for (size_t i = 0; callbacks && i < slot_count; i++)
            callbacks->release(job->slots[i].buffer);
        for (size_t i = 0; i < thread_count; i++)
            be_window_free(&job->windows[i]);
    }
    be_arena_free(&arena);
    return ok && job->committed.stop == BE_JSON_CLOSED;
}

bool be_json_read_list(be_json_reader *reader, const be_json_list *list, boxeval_error *error) {
    char next;
    if (!be_json_peek(reader, &next, error))
        return false;
    list_job job = {.reader = reader, .list = list, .is_json_lines = next == '{', .error = error};
    reader->offset += !job.is_json_lines;
    if (!be_json_peek(reader, &next, error))
        return false;
    job.committed.end = reader->offset + (next == ']');
    if (next != ']' && !run_chunks(&job))
        return false;
    reader->offset = job.committed.end;
    return true;
}
