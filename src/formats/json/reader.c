#include "formats/json/reader.h"

#include "base/error.h"
#include "base/memory.h"

#define FIRST_WINDOW_BYTES ((size_t)16 << 10)

/* Hints for common errors in files that were edited by hand, or printed rather than serialized. */
static const char *get_fix_hint(const char *expected, unsigned char found) {
    if (found == '/' || found == '#' || found == '`')
        return "remove comments and any other text around the JSON";
    if (found == '\'')
        return "use double quotes, as a JSON library writes them";
    if ((found == ']' || found == '}') && strncmp(expected, "a ", 2) == 0)
        return "remove any comma before it, or add what is missing";
    return "fix or regenerate the file";
}

void be_json_format_syntax_error(const be_json_syntax_error *syntax_error, const be_window *window,
                                 boxeval_error *error) {
    /* Only this byte is guaranteed to be in the window, and messages must not depend on its size. */
    const unsigned char byte = (unsigned char)*syntax_error->position;
    char found[16];
    be_format(found, sizeof found, byte >= ' ' && byte < 0x7f ? "`%c`" : "byte 0x%02x", byte);
    if (!syntax_error->expected)
        (void)be_fail(error, "arrays and objects are nested over %d deep, which is the limit; flatten them",
                      BE_MAX_NESTING);
    else if (syntax_error->position == window->bytes + window->length)
        (void)be_fail(error,
                      "the file ends in the middle of its JSON, so it is truncated; write or copy it again");
    else
        (void)be_fail(error, "malformed JSON: expected %s but found %s; %s", syntax_error->expected,
                      byte == '\n' || byte == '\r' ? "a line break" : found,
                      get_fix_hint(syntax_error->expected, byte));
}

static const char *get_cursor(const be_json_reader *reader) {
    return reader->window.bytes + (reader->offset - reader->window.offset);
}

static bool fail_syntax(const be_json_reader *reader, const be_json_syntax_error *syntax_error,
                        boxeval_error *error) {
    be_json_format_syntax_error(syntax_error, &reader->window, error);
    return be_source_fail_at(reader->source, be_window_get_offset(&reader->window, syntax_error->position),
                             error);
}

bool be_json_fail_expecting(const be_json_reader *reader, const char *expected, boxeval_error *error) {
    return fail_syntax(reader, &(be_json_syntax_error){get_cursor(reader), expected}, error);
}

static bool load_window(be_json_reader *reader, size_t min_length, boxeval_error *error) {
    const size_t length =
        reader->is_sequential ? reader->chunk_bytes : BE_MIN(reader->chunk_bytes, FIRST_WINDOW_BYTES);
    return be_window_load(&reader->window, reader->source, reader->offset, BE_MAX(min_length, length), error);
}

/* For a token at the reader's offset that does not fit. */
static bool grow_window(be_json_reader *reader, boxeval_error *error) {
    return load_window(reader, 2 * (reader->window.offset + reader->window.length - reader->offset), error);
}

bool be_json_peek(be_json_reader *reader, char *next, boxeval_error *error) {
    const be_window *window = &reader->window;
    for (bool loaded = window->bytes && reader->offset - window->offset < window->length;; loaded = false) {
        if (!loaded && !load_window(reader, 0, error))
            return false;
        const char *cursor = be_json_skip_space(get_cursor(reader));
        reader->offset = be_window_get_offset(window, cursor);
        *next = *cursor;
        if (!be_json_needs_more_input(window, cursor))
            return true;
    }
}

/* Skips a key, or a value if `key` is NULL. Doubles the window until the token fits. */
static bool skip_token(be_json_reader *reader, be_json_value *key, boxeval_error *error) {
    const be_window *window = &reader->window;
    const be_isa isa = reader->runtime->isa;
    char next;
    for (bool ok = be_json_peek(reader, &next, error); ok; ok = grow_window(reader, error)) {
        be_json_syntax_error syntax_error;
        const char *end =
            key ? BE_CHOOSE_KERNEL(be_json_skip_key, isa)(get_cursor(reader), key, &syntax_error)
                : BE_CHOOSE_KERNEL(be_json_skip, isa)(get_cursor(reader), reader->depth, &syntax_error);
        if (be_json_needs_more_input(window, end ? end : syntax_error.position))
            continue;
        if (!end)
            return fail_syntax(reader, &syntax_error, error);
        reader->offset = be_window_get_offset(window, end);
        return true;
    }
    return false;
}

bool be_json_skip_value(be_json_reader *reader, boxeval_error *error) {
    return skip_token(reader, NULL, error);
}

bool be_json_read_value(be_json_reader *reader, be_json_value *value, boxeval_error *error) {
    char next;
    if (!be_json_peek(reader, &next, error))
        return false;
    const size_t start = reader->offset;
    if (!skip_token(reader, NULL, error))
        return false;
    *value = (be_json_value){get_cursor(reader) - (reader->offset - start), reader->offset - start};
    return true;
}

static bool read_container(be_json_reader *reader, char closing_bracket, be_json_member_reader *read_member,
                           void *context, boxeval_error *error) {
    char next;
    reader->offset++;
    reader->depth++;
    if (!be_json_peek(reader, &next, error))
        return false;
    for (bool has_next = next != closing_bracket; has_next; reader->offset += has_next) {
        be_json_value key = {"", 0};
        be_json_text name;
        if (!(closing_bracket == '}' ? skip_token(reader, &key, error) : be_json_peek(reader, &next, error)))
            return false;
        be_json_to_text(key, &name);
        if (!read_member(context, strlen(name.bytes) == name.length ? name.bytes : "", *get_cursor(reader),
                         error) ||
            !be_json_peek(reader, &next, error))
            return false;
        has_next = next == ',';
        if (!has_next && next != closing_bracket)
            return be_json_fail_expecting(reader, closing_bracket == '}' ? "',' or '}'" : "',' or ']'",
                                          error);
    }
    reader->offset++;
    reader->depth--;
    return true;
}

bool be_json_read_object(be_json_reader *reader, be_json_member_reader *read_member, void *context,
                         boxeval_error *error) {
    return read_container(reader, '}', read_member, context, error);
}

bool be_json_read_array(be_json_reader *reader, be_json_member_reader *read_element, void *context,
                        boxeval_error *error) {
    return read_container(reader, ']', read_element, context, error);
}

bool be_json_scan_array(be_json_reader *reader, const be_json_schema *schema,
                        bool (*visit)(void *context, const be_json_record *record), void *context,
                        boxeval_error *error) {
    const be_window *window = &reader->window;
    char next;
    reader->offset++;
    if (!be_json_peek(reader, &next, error))
        return false;
    if (next == ']') {
        reader->offset++;
        return true;
    }
    be_json_scan_state state = {
        .schema = schema, .visit = visit, .context = context, .depth = reader->depth + 1};
    do {
        state.cursor = get_cursor(reader);
        state.limit = window->bytes + window->length;
        const be_json_scan_status status = BE_CHOOSE_KERNEL(be_json_scan, reader->runtime->isa)(&state);
        reader->offset = be_window_get_offset(window, state.cursor);
        if (status != BE_JSON_MALFORMED)
            return status == BE_JSON_CLOSED;
        if (!be_json_needs_more_input(window, state.syntax_error.position))
            return fail_syntax(reader, &state.syntax_error, error);
    } while (grow_window(reader, error));
    return false;
}

bool be_json_read_end(be_json_reader *reader, boxeval_error *error) {
    char next;
    if (!be_json_peek(reader, &next, error))
        return false;
    if (next != '[' && next != '{')
        return be_json_is_at_end(reader) || be_json_fail_expecting(reader, "the end of the file", error);
    (void)be_fail(error,
                  "a second JSON document starts here; keep one in each file, and pass several files of "
                  "predictions as separate arguments");
    return be_source_fail_at(reader->source, reader->offset, error);
}
