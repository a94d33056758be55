#include "base/source.h"

#include <errno.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/spool.h"

#define CHUNK_BYTES ((size_t)1 << 20)
#define MAX_UNSTREAMED_BYTES ((size_t)256 << 10)

static be_raw_input get_raw_input(const be_source *source) {
    return (be_raw_input){source->name, source->descriptor, source->memory, source->size};
}

static void set_memory_content(be_source *source, char *memory, size_t size) {
    be_source_close(source);
    source->memory = memory;
    source->size = size;
}

/* Replaces the spool with its content, if that has at most `max_size` bytes. */
static bool load_spool(be_source *source, size_t max_size, boxeval_error *error) {
    size_t size;
    if (!be_spool_fill(source->spool, max_size, &size, error))
        return false;
    if (size != BE_UNKNOWN_SIZE) {
        char *content = be_spool_take_content(source->spool);
        source->spool = NULL;
        set_memory_content(source, content, size - source->bom_length);
    }
    return true;
}

static bool start_spool(be_source *source, boxeval_error *error) {
    source->spool = be_spool_new(get_raw_input(source), error);
    source->size = BE_UNKNOWN_SIZE;
    return source->spool && load_spool(source, MAX_UNSTREAMED_BYTES, error);
}

bool be_source_stop_streaming(be_source *source, boxeval_error *error) {
    return !source->spool || load_spool(source, SIZE_MAX, error);
}

static bool read_bytes(const be_source *source, size_t offset, char *destination, size_t length,
                       boxeval_error *error) {
    if (source->spool)
        be_spool_copy(source->spool, offset + source->bom_length, destination, length);
    const be_raw_input input = get_raw_input(source);
    return source->spool ||
           be_read_raw_input(&input, offset + source->bom_length, destination, length, error);
}

/* After be_os_decode_text failed. */
static bool fail_decoding(const be_source *source, const char *encoding, size_t invalid_offset,
                          boxeval_error *error) {
    if (errno == ENOMEM)
        return be_fail_memory(error);
    if (errno == EILSEQ)
        return be_fail(error,
                       "invalid bytes for the declared encoding \"%.60s\"; declare the file's encoding",
                       encoding) ||
               be_source_fail_at(source, invalid_offset, error);
    if (errno == ENOTSUP)
        return be_fail(
            error,
            "%s: the static executable cannot decode the encoding \"%.60s\"; save the file as UTF-8 and "
            "declare that, or use a dynamically linked build",
            source->name, encoding);
    return be_fail(error,
                   "%s: the encoding \"%.60s\" is not supported; save the file as UTF-8 and declare that",
                   source->name, encoding);
}

bool be_source_convert(be_source *converted, const be_source *source, const char *encoding,
                       boxeval_error *error) {
    be_window encoded = {};
    be_string_buffer decoded = {};
    size_t invalid_offset = 0;
    const bool ok = be_window_load(&encoded, source, 0, SIZE_MAX, error) &&
                    (be_os_decode_text(encoding, encoded.bytes, encoded.length, &decoded, &invalid_offset) ||
                     fail_decoding(source, encoding, invalid_offset, error));
    be_window_free(&encoded);
    if (!ok)
        be_string_free(&decoded);
    *converted = (be_source){.name = source->name,
                             .size = decoded.length,
                             .descriptor = -1,
                             .memory = decoded.bytes,
                             .is_utf8 = true};
    return ok;
}

/* A byte-order mark is how XML declares UTF-16. */
static bool convert_utf16_xml(be_source *source, boxeval_error *error) {
    be_source converted;
    if (!be_source_convert(&converted, source, "UTF-16", error))
        return false;
    be_source_close(source);
    *source = converted;
    return true;
}

static bool read_magic(const be_source *source, char magic[4], boxeval_error *error) {
    memset(magic, 0, 4);
    return read_bytes(source, 0, magic, BE_MIN(source->size, 4), error);
}

static bool decode_source(be_source *source, boxeval_error *error) {
    char magic[4];
    const bool is_pipe = source->size == BE_UNKNOWN_SIZE;
    if (!is_pipe && !read_magic(source, magic, error))
        return false;
    if ((is_pipe || be_is_gzip(magic, source->size)) &&
        !(start_spool(source, error) && read_magic(source, magic, error)))
        return false;
    if (memcmp(magic, "\xff\xfe<\0", 4) == 0 || memcmp(magic, "\xfe\xff\0<", 4) == 0)
        return convert_utf16_xml(source, error);
    if (memcmp(magic, "\xff\xfe", 2) == 0 || memcmp(magic, "\xfe\xff", 2) == 0)
        return be_fail(error, "%s: the file is UTF-16; save it as UTF-8", source->name);
    source->bom_length = memcmp(magic, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    source->is_utf8 = source->bom_length > 0;
    source->size -= source->spool ? 0 : source->bom_length;
    return true;
}

static bool prepare_source(be_source *source, boxeval_error *error) {
    be_file_status status;
    if (!be_os_stat_descriptor(source->descriptor, &status))
        return be_fail_system(error, "read", source->name);
    source->size = (size_t)status.size;
    const bool seekable = status.type == BE_FILE_REGULAR && be_os_is_at_start(source->descriptor);
    if (status.type == BE_FILE_DEVICE && be_os_is_at_start(source->descriptor))
        set_memory_content(source, calloc(1, 1), 0); /* /dev/null is empty, and /dev/zero would never end */
    else if (!seekable)
        source->size = BE_UNKNOWN_SIZE;
    if (source->descriptor < 0 && !source->memory)
        return be_fail_memory(error);
    return decode_source(source, error);
}

bool be_source_open_streaming(be_source *source, const char *path, boxeval_error *error) {
    const bool is_stdin = strcmp(path, "-") == 0;
    *source = (be_source){
        .name = is_stdin ? "standard input" : path,
        .descriptor = is_stdin ? be_os_duplicate_standard_input() : be_os_open(path, BE_OPEN_READ),
    };
    if (source->descriptor < 0)
        return be_fail_system(error, "read", source->name);
    if (prepare_source(source, error))
        return true;
    be_source_close(source);
    return false;
}

bool be_source_open(be_source *source, const char *path, boxeval_error *error) {
    if (be_source_open_streaming(source, path, error) && be_source_stop_streaming(source, error))
        return true;
    be_source_close(source);
    return false;
}

bool be_source_open_memory(be_source *source, const char *name, const char *bytes, size_t size,
                           boxeval_error *error) {
    *source =
        (be_source){.name = name, .size = size, .descriptor = -1, .memory = (char *)bytes, .borrowed = true};
    if (decode_source(source, error) && be_source_stop_streaming(source, error))
        return true;
    be_source_close(source);
    return false;
}

void be_source_close(be_source *source) {
    be_spool_free(source->spool);
    source->spool = NULL;
    if (source->descriptor >= 0)
        be_os_close(source->descriptor);
    if (!source->borrowed)
        free(source->memory);
    source->borrowed = false;
    source->descriptor = -1;
    source->memory = NULL;
}

bool be_window_load(be_window *window, const be_source *source, size_t offset, size_t length,
                    boxeval_error *error) {
    size_t size = source->size;
    window->length = 0;
    if (source->spool) {
        const size_t start = offset + source->bom_length;
        if (!be_spool_fill(source->spool, start + BE_MIN(length, SIZE_MAX - start), &size, error))
            return false;
        size -= size == BE_UNKNOWN_SIZE ? 0 : source->bom_length;
    }
    offset = BE_MIN(offset, size);
    length = BE_MIN(length, size - offset);
    if (!BE_RESERVE(window->bytes, window->capacity, length + BE_PADDING) || !window->bytes)
        return be_fail_memory(error);
    if (!read_bytes(source, offset, window->bytes, length, error))
        return false;
    memset(window->bytes + length, 0, BE_PADDING);
    window->offset = offset;
    window->length = length;
    window->has_end = offset + length == size;
    return true;
}

void be_source_release(const be_source *source, size_t end) {
    if (source->spool)
        be_spool_release(source->spool, end + source->bom_length);
}

size_t be_source_estimate_size(const be_source *source) {
    return source->spool ? be_spool_estimate_size(source->spool) : source->size;
}

void be_source_check_corruption(const be_source *source, boxeval_error *error) {
    boxeval_error gzip_error;
    if (source->spool && error->status == BOXEVAL_ERROR_INPUT && !be_spool_verify(source->spool, &gzip_error))
        *error = gzip_error;
}

void be_window_free(be_window *window) {
    free(window->bytes);
    *window = (be_window){};
}

bool be_read_file(be_window *window, const char *path, boxeval_error *error) {
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    const bool ok = be_window_load(window, &source, 0, SIZE_MAX, error);
    be_source_close(&source);
    return ok;
}

bool be_source_fail_at(const be_source *source, size_t offset, boxeval_error *error) {
    be_window window = {};
    boxeval_error ignored_error;
    be_line_position line = {1, 0};
    const size_t bom_length = source->bom_length,
                 start = source->spool ? be_spool_get_start(source->spool, &line) : 0;
    line.offset = BE_MAX(line.offset, bom_length) - bom_length;
    offset = BE_MIN(offset, source->size);
    for (size_t position = BE_MAX(start, bom_length) - bom_length;
         position < offset && !window.has_end &&
         be_window_load(&window, source, position, BE_MIN(CHUNK_BYTES, offset - position), &ignored_error);
         position += window.length)
        be_advance_lines(&line, window.bytes, position, window.length);
    be_window_free(&window);
    return be_fail_at(error, "%s:%zu:%zu", source->name, line.number, offset - line.offset + 1);
}

char *be_split_line(char **remainder) {
    char *line = *remainder;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *remainder = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}

char *be_trim(char *text) {
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    text[length] = '\0';
    return text;
}
