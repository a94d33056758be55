#include <boxeval/inputs.h>

#include "base/error.h"
#include "base/runtime.h"
#include "formats/json/reader.h"

typedef struct member_search {
    be_json_reader reader;
    const char *key;
    size_t start, end; /* of its value; both 0 until found */
} member_search;

static bool skip_member(void *context, const char *key, char, boxeval_error *error) {
    member_search *state = context;
    const size_t start = state->reader.offset;
    const bool is_requested = strcmp(key, state->key) == 0;
    if (!be_json_skip_value(&state->reader, error))
        return false;
    if (is_requested) {
        state->start = start;
        state->end = state->reader.offset;
    }
    return true;
}

static bool load_member(member_search *state, boxeval_error *error) {
    be_json_reader *reader = &state->reader;
    char first;
    return be_json_peek(reader, &first, error) &&
           (first == '{' || be_json_fail_expecting(reader, "an object", error)) &&
           be_json_read_object(reader, skip_member, state, error) && be_json_read_end(reader, error) &&
           be_window_load(&reader->window, reader->source, state->start, state->end - state->start, error);
}

char *boxeval_json_member(const boxeval_input *input, const char *key, boxeval_error *error) {
    be_source source;
    if (!(input->json || be_fail_usage(error, "the input's `json` is NULL")) ||
        !be_source_open_memory(&source, input->name ? input->name : "JSON", input->json, input->json_size,
                               error))
        return NULL;
    const be_runtime runtime = be_get_default_runtime();
    member_search state = {{.source = &source, .runtime = &runtime, .chunk_bytes = BE_JSON_CHUNK_BYTES},
                           .key = key};
    const bool ok = load_member(&state, error);
    be_source_close(&source);
    if (!ok)
        be_window_free(&state.reader.window);
    return state.reader.window.bytes;
}
