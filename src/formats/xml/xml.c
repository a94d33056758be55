#include "formats/xml/xml.h"

#include <expat.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/localized_number.h"
#include "base/number.h"
#include "base/path.h"

#define CHUNK_BYTES ((size_t)1 << 20)
#define XML_SPACE " \t\r\n"

typedef struct parser_state {
    XML_Parser parser;
    const be_source *source;
    const be_xml_reader *reader;
    be_string_buffer path, text;
    be_string_buffer values; /* padded copies of the attribute values of one element */
    size_t depth, path_lengths[BE_MAX_NESTING];
    bool has_text[BE_MAX_NESTING]; /* of each open element: whether text precedes one of its children */
    bool has_children;             /* of the innermost open element */
    size_t skipped_lines;
    be_xml_progress progress; /* the events that are still to be skipped */
    char encoding[64];        /* the declared one, if expat does not have it built in */
    bool failed;
    boxeval_error *error;
} parser_state;

static void add_error_location(const parser_state *state) {
    be_error_prefix(state->error, "%s:%zu", state->source->name,
                    (size_t)XML_GetCurrentLineNumber(state->parser) + state->skipped_lines);
}

static void stop_parser(parser_state *state) {
    state->failed = true;
    XML_StopParser(state->parser, XML_FALSE);
}

static void reject_document(parser_state *state) {
    add_error_location(state);
    stop_parser(state);
}

static void reject_record(parser_state *state) {
    add_error_location(state);
    if (be_record_error(state->reader->error_list, BE_CODE_MALFORMED_RECORD, state->error))
        state->reader->on_record_error(state->reader->context);
    else
        stop_parser(state);
}

static const char *trim_text(be_string_buffer *text) {
    while (text->length && strchr(XML_SPACE, text->bytes[text->length - 1]))
        text->length--;
    if (!text->length)
        return "";
    text->bytes[text->length] = '\0';
    return text->bytes + strspn(text->bytes, XML_SPACE);
}

static bool enter_element(parser_state *state, const char *name) {
    if (state->depth == BE_MAX_NESTING)
        return be_fail(state->error, "nested over %d deep, which is the limit; export the file again",
                       BE_MAX_NESTING);
    if (!state->depth && be_casecmp(name, state->reader->root) != 0)
        return be_fail(state->error,
                       "the root is <%.60s>, but %s has <%s>; export as Pascal VOC or CVAT for images", name,
                       state->reader->kind, state->reader->root);
    if (state->depth && *trim_text(&state->text))
        state->has_text[state->depth - 1] = true;
    state->has_text[state->depth] = state->has_children = false;
    const size_t start = state->path_lengths[state->depth++] = state->path.length;
    be_string_append(&state->path, state->depth > 2 ? "/" : "");
    be_string_append(&state->path, state->depth > 1 ? name : "");
    if (state->path.failed)
        return be_fail_memory(state->error);
    for (char *cursor = state->path.bytes + start; cursor < state->path.bytes + state->path.length; cursor++)
        if (*cursor >= 'A' && *cursor <= 'Z')
            *cursor |= 0x20;
    state->text.length = 0;
    return true;
}

/* Whether the event was handled already. Reports the error of that call, which still lacks its location. */
static bool skip_event(parser_state *state) {
    if (state->progress.event_count) {
        state->progress.event_count--;
        return true;
    }
    if (!state->progress.has_handler_error)
        return false;
    state->progress.has_handler_error = false;
    reject_record(state);
    return true;
}

/* Replaces the values in `attributes`, which expat rewrites for each element, with padded copies. */
static bool pad_values(parser_state *state, const char **attributes) {
    be_string_buffer *values = &state->values;
    values->length = 0;
    for (const char **pair = attributes; *pair; pair += 2)
        be_string_append_bytes(values, pair[1], strlen(pair[1]) + 1);
    be_string_append_repeated(values, '\0', BE_PADDING);
    const char *copy = values->bytes;
    for (const char **pair = attributes; !values->failed && *pair; pair += 2) {
        pair[1] = copy;
        copy += strlen(copy) + 1;
    }
    return !values->failed || be_fail_memory(state->error);
}

static void on_start(void *context, const char *name, const char **attributes) {
    parser_state *state = context;
    if (state->failed)
        return;
    if (!enter_element(state, name) || !pad_values(state, attributes)) {
        reject_document(state);
    } else if (!skip_event(state)) {
        const be_xml_element element = be_classify_xml_element(state->reader, be_string_get(&state->path));
        if (!be_start_xml_element(state->reader, &element, attributes, state->error))
            reject_record(state);
    }
}

static void on_end(void *context, const char *) {
    parser_state *state = context;
    if (state->failed)
        return;
    const size_t length = state->text.length;
    be_string_append_repeated(&state->text, '\0', BE_PADDING);
    state->text.length = length;
    if (state->text.failed) {
        (void)be_fail_memory(state->error);
        stop_parser(state);
    } else if (!skip_event(state)) {
        const be_xml_element element = be_classify_xml_element(state->reader, be_string_get(&state->path));
        const char *text = trim_text(&state->text);
        const be_xml_content content = !state->has_children                         ? BE_XML_TEXT
                                       : *text || state->has_text[state->depth - 1] ? BE_XML_MIXED
                                                                                    : BE_XML_CHILDREN;
        if (!be_end_xml_element(state->reader, &element, content, content == BE_XML_TEXT ? text : "",
                                state->error))
            reject_record(state);
    }
    state->text.length = 0;
    state->has_children = true;
    state->path.length = state->path_lengths[--state->depth];
    if (state->path.bytes)
        state->path.bytes[state->path.length] = '\0';
}

static void on_text(void *context, const char *text, int length) {
    be_string_append_bytes(&((parser_state *)context)->text, text, (size_t)length);
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value, int length,
                      const char *base, const char *system_id, const char *public_id, const char *notation) {
    (void)is_parameter, (void)value, (void)length, (void)base, (void)system_id, (void)public_id,
        (void)notation;
    parser_state *state = context;
    if (state->failed)
        return;
    (void)be_fail(state->error,
                  "declares the entity \"%.60s\", and the limit on entities is %d; write its text out", name,
                  BE_MAX_XML_ENTITIES);
    reject_document(state);
}

/* expat's own hook takes a byte table, which cannot describe encodings such as GB18030. */
static int on_unknown_encoding(void *context, const char *name, XML_Encoding *) {
    parser_state *state = context;
    be_format(state->encoding, sizeof state->encoding, "%s", name);
    return XML_STATUS_ERROR;
}

static bool fail_syntax(const parser_state *state) {
    const enum XML_Error code = XML_GetErrorCode(state->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return be_fail_memory(state->error);
    (void)be_fail(state->error,
                  "not valid XML: %s; fix it and save as UTF-8, or copy it again if it is truncated",
                  XML_ErrorString(code));
    add_error_location(state);
    return false;
}

/* Editors leave blank lines before the declaration, which XML forbids. */
static size_t skip_leading_space(parser_state *state, const char *text) {
    const size_t length = strspn(text, XML_SPACE);
    for (size_t i = 0; i < length; i++)
        state->skipped_lines += text[i] == '\n';
    return length;
}

static bool parse_document(parser_state *state, be_window *chunk) {
    /* expat scans an unfinished token again with each chunk, so chunks grow to keep that linear. */
    for (size_t offset = 0, is_last = false; !is_last; offset += chunk->length) {
        if (!be_window_load(chunk, state->source, offset, BE_MIN(CHUNK_BYTES + offset / 8, INT32_MAX / 4),
                            state->error))
            return false;
        const size_t skipped_size = offset ? 0 : skip_leading_space(state, chunk->bytes);
        is_last = offset + chunk->length == state->source->size;
        if (XML_Parse(state->parser, chunk->bytes + skipped_size, (int)(chunk->length - skipped_size),
                      (int)is_last) != XML_STATUS_OK)
            return !state->failed && fail_syntax(state);
    }
    return !state->failed;
}

static bool read_converted(const parser_state *state) {
    be_source converted;
    if (!be_source_convert(&converted, state->source, state->encoding, state->error))
        return false;
    const bool ok = be_parse_xml_with_expat(&converted, state->reader, state->progress, state->error);
    be_source_close(&converted);
    return ok;
}

bool be_parse_xml_with_expat(const be_source *source, const be_xml_reader *reader, be_xml_progress progress,
                             boxeval_error *error) {
    parser_state state = {.parser = XML_ParserCreate(source->is_utf8 ? "UTF-8" : NULL),
                          .source = source,
                          .reader = reader,
                          .progress = progress,
                          .error = error};
    if (!state.parser)
        return be_fail_memory(error);
    XML_SetUserData(state.parser, &state);
    XML_SetElementHandler(state.parser, on_start, on_end);
    XML_SetCharacterDataHandler(state.parser, on_text);
    XML_SetEntityDeclHandler(state.parser, on_entity);
    XML_SetUnknownEncodingHandler(state.parser, on_unknown_encoding, &state);
    be_window chunk = {};
    const bool ok = parse_document(&state, &chunk);
    be_window_free(&chunk);
    be_string_free(&state.path);
    be_string_free(&state.text);
    be_string_free(&state.values);
    XML_ParserFree(state.parser);
    return *state.encoding ? read_converted(&state) : ok;
}

bool be_check_xml_text(const be_xml_element *element, be_xml_content content, boxeval_error *error) {
    return content == BE_XML_TEXT || be_fail(error,
                                             "<%.60s> has a child element, but must have only text; remove "
                                             "the child, or write `<` as `&lt;`",
                                             be_get_basename(element->path));
}

const char *be_xml_get_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if ((((attributes[0][0] ^ name[0]) | (attributes[0][1] ^ name[1])) & ~0x20) == 0 &&
            be_casecmp(*attributes, name) == 0)
            return attributes[1];
    return NULL;
}

bool be_xml_parse_number(const char *name, const char *text, double *value, boxeval_error *error) {
    if (!text)
        return be_fail(error, "`%s` is missing; add it", name);
    const char *end = *text ? be_scan_short_double(text, value) : NULL;
    return (end && !*end) || be_parse_double(text, strlen(text), value) ||
           be_parse_localized_number(text, ',', value) ||
           be_fail(error, "`%s` is \"%.60s\", not a finite number; fix it", name, text);
}
