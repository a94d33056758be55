#include "formats/tables/rows.h"

#include <csv.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/simd.h"

#define CHUNK_BYTES ((size_t)64 << 10)

static bool fail_row(const be_row_tokenizer *rows, boxeval_error *error) {
    return be_fail_at(error, "%s:%zu", rows->source->name, rows->line);
}

static bool fail_too_long(const be_row_tokenizer *rows, boxeval_error *error) {
    return be_fail(error, "%s:%zu: the row is over %u MiB, which is the limit; check its quotes and line end",
                   rows->source->name, rows->line, BE_MAX_ROW_BYTES >> 20);
}

static bool fail_add_cell(const be_row_tokenizer *rows, boxeval_error *error) {
    if (rows->count < BE_MAX_COLUMNS)
        return be_fail_memory(error);
    (void)be_fail(error, "more than %d columns, which is the limit; check the line ends", BE_MAX_COLUMNS);
    return fail_row(rows, error);
}

BE_INLINE bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

BE_INLINE bool add_cell(be_row_tokenizer *rows, const char *text, const char *end) {
    while (text < end && BE_UNLIKELY(is_blank(*text)))
        text++;
    while (text < end && BE_UNLIKELY(is_blank(end[-1])))
        end--;
    if (BE_UNLIKELY(*text == '\'') && be_has_formula_guard(text, (size_t)(end - text)))
        text++;
    if (BE_UNLIKELY(text == end) && rows->delimiter == ' ')
        return true;
    if (rows->count == BE_MAX_COLUMNS || !BE_RESERVE(rows->cells, rows->capacity, rows->count + 1))
        return false;
    rows->cells[rows->count++] = (be_cell){text, (size_t)(end - text)};
    return true;
}

/* Adds the cells up to the first line end, quote or NUL byte, and returns its address. NULL if a cell does
 * not fit. */
static const char *split_unquoted(be_row_tokenizer *rows, const char *start) {
    const signed char delimiter = (signed char)rows->delimiter;
    const signed char other_delimiter = (signed char)(delimiter == ' ' ? '\t' : delimiter);
    rows->count = 0;
    for (const char *block = start;; block += BE_VECTOR_BYTES) {
        const be_bytes bytes = be_load_bytes(block);
        const uint64_t terminators =
            be_pack_byte_mask((bytes == '\n') | (bytes == '\r') | (bytes == '"') | (bytes == 0));
        const uint64_t boundaries =
            be_pack_byte_mask((bytes == delimiter) | (bytes == other_delimiter)) | terminators;
        BE_FOR_EACH_BIT (index, boundaries & (terminators ^ (terminators - 1))) {
            if (!add_cell(rows, start, block + index))
                return NULL;
            start = block + index + 1;
        }
        if (terminators)
            return start - 1;
    }
}

/* Whether a line that ends at `line_end` may continue beyond the window. A final CR may be half of a CRLF. */
static bool may_be_truncated(const be_row_tokenizer *rows, const char *line_end) {
    const be_window *window = &rows->window;
    return line_end + 1 >= window->bytes + window->length &&
           window->offset + window->length < rows->source->size;
}

static bool load_next_chunk(be_row_tokenizer *rows, boxeval_error *error) {
    const size_t buffered_size = rows->window.length - rows->cursor,
                 offset = rows->window.offset + rows->cursor;
    if (buffered_size > BE_MAX_ROW_BYTES)
        return fail_too_long(rows, error);
    rows->cursor = 0;
    const size_t requested_size =
        BE_MIN(BE_MAX(2 * buffered_size, CHUNK_BYTES), BE_MAX_ROW_BYTES + strlen("\r\n"));
    return be_window_load(&rows->window, rows->source, offset, requested_size, error);
}

static bool is_at_end(const be_row_tokenizer *rows) {
    return rows->window.offset + rows->cursor >= rows->source->size;
}

static bool consume_line(be_row_tokenizer *rows, const char *line_end, boxeval_error *error) {
    if (!*line_end && line_end < rows->window.bytes + rows->window.length) {
        (void)be_fail(error, "a NUL byte, so this is not text; save the table as UTF-8 CSV");
        return fail_row(rows, error);
    }
    rows->cursor = (size_t)(line_end - rows->window.bytes) + (*line_end != '\0') +
                   (line_end[0] == '\r' && line_end[1] == '\n');
    rows->lines_read++;
    return true;
}

static void handle_cell_end(void *text, size_t length, void *context) {
    be_row_tokenizer *rows = context;
    be_string_append_bytes(&rows->unquoted, length ? text : "", length);
    be_string_append_bytes(&rows->unquoted, "", 1);
}

static void handle_row_end(int, void *context) {
    ((be_row_tokenizer *)context)->row_ended = true;
}

static bool start_parser(be_row_tokenizer *rows, boxeval_error *error) {
    rows->parser = malloc(sizeof *rows->parser);
    if (!rows->parser)
        return be_fail_memory(error);
    csv_init(rows->parser, 0);
    csv_set_delim(rows->parser, (unsigned char)rows->delimiter);
    csv_set_blk_size(rows->parser, CHUNK_BYTES);
    return true;
}

static bool feed_parser(be_row_tokenizer *rows, const char *bytes, size_t length) {
    return csv_parse(rows->parser, bytes, length, handle_cell_end, handle_row_end, rows) == length;
}

/* Feeds lines to libcsv until a row is complete. */
static bool parse_quoted_row(be_row_tokenizer *rows, boxeval_error *error) {
    rows->unquoted.length = 0;
    rows->row_ended = false;
    for (const size_t first = rows->window.offset + rows->cursor; !rows->row_ended;) {
        const char *start = rows->window.bytes + rows->cursor, *line_end = start + strcspn(start, "\r\n");
        if (is_at_end(rows)) {
            (void)be_fail(error,
                          "a quote is never closed; close it, or copy the file again if it is truncated");
            return fail_row(rows, error);
        }
        if (rows->window.offset + rows->cursor - first > BE_MAX_ROW_BYTES)
            return fail_too_long(rows, error);
        if (may_be_truncated(rows, line_end)) {
            if (!load_next_chunk(rows, error))
                return false;
        } else if (!feed_parser(rows, start, (size_t)(line_end - start)) || !feed_parser(rows, "\n", 1)) {
            return be_fail_memory(error);
        } else if (!consume_line(rows, line_end, error)) {
            return false;
        }
    }
    return true;
}

static bool split_quoted(be_row_tokenizer *rows, boxeval_error *error) {
    if (!(rows->parser || start_parser(rows, error)) || !parse_quoted_row(rows, error))
        return false;
    const size_t length = rows->unquoted.length;
    be_string_append_repeated(&rows->unquoted, '\0', BE_PADDING);
    if (rows->unquoted.failed)
        return be_fail_memory(error);
    rows->count = 0;
    for (const char *text = rows->unquoted.bytes, *end; text < rows->unquoted.bytes + length;
         text = end + 1) {
        end = text + strlen(text);
        if (!add_cell(rows, text, end))
            return fail_add_cell(rows, error);
    }
    return true;
}

/* Most lines contain no quote, and are split in place at several times libcsv's speed. */
static bool split_row(be_row_tokenizer *rows, boxeval_error *error) {
    rows->line = rows->lines_read + 1;
    for (bool is_loaded = rows->window.bytes; is_loaded || load_next_chunk(rows, error); is_loaded = false) {
        const char *line_end = split_unquoted(rows, rows->window.bytes + rows->cursor);
        if (!line_end)
            return fail_add_cell(rows, error);
        if (*line_end == '"')
            return split_quoted(rows, error);
        if (!may_be_truncated(rows, line_end))
            return consume_line(rows, line_end, error);
    }
    return false;
}

bool be_row_tokenizer_next(be_row_tokenizer *rows, boxeval_error *error) {
    while (!rows->failed && !is_at_end(rows)) {
        rows->failed = !split_row(rows, error);
        rows->filled_count = 0;
        for (size_t i = 0; !rows->failed && i < rows->count; i++) {
            ((char *)rows->cells[i].text)[rows->cells[i].length] = '\0';
            rows->filled_count = rows->cells[i].length ? i + 1 : rows->filled_count;
        }
        if (rows->filled_count)
            return true;
    }
    return false;
}

void be_restart_row_tokenizer(be_row_tokenizer *rows, const be_source *source) {
    rows->source = source;
    rows->window.offset = rows->window.length = rows->cursor = rows->lines_read = rows->line = 0;
    if (rows->window.bytes)
        rows->window.bytes[0] = '\0';
}

void be_row_tokenizer_free(be_row_tokenizer *rows) {
    if (rows->parser)
        csv_free(rows->parser);
    free(rows->parser);
    free(rows->cells);
    be_window_free(&rows->window);
    be_string_free(&rows->unquoted);
    *rows = (be_row_tokenizer){.source = rows->source, .delimiter = rows->delimiter};
}
