#include <criterion/criterion.h>

#include "base/string_buffer.h"
#include "formats/json/record.h"
#include "support/test_utils.h"

enum {
    ID,
    BOX,
    SCORE
};

static const be_json_schema schema = {{[ID] = {"id", 0}, [BOX] = {"box", 2}, [SCORE] = {"score", 1}}};

/* Every value that a scan passed on, as text. */
typedef struct scan_log {
    be_string_buffer text;
    size_t batched_count;
} scan_log;

static void log_record(scan_log *log, be_json_value id, const double *x, const double *y,
                       const double *score) {
    be_string_appendf(&log->text, "%.*s %a %a %a\n", (int)id.length, id.bytes, x ? *x : -1, y ? *y : -1,
                      score ? *score : -1);
}

static bool visit_record(void *context, const be_json_record *record) {
    const bool has_box = be_json_is_converted(record, BOX);
    log_record(context, be_json_get_field(record, ID), has_box ? &record->numbers[BOX][0] : NULL,
               has_box ? &record->numbers[BOX][1] : NULL,
               be_json_is_converted(record, SCORE) ? record->numbers[SCORE] : NULL);
    return true;
}

static bool visit_batch(void *context, const be_json_batch *batch) {
    scan_log *log = context;
    const be_json_column *id = batch->fields[ID], *box = batch->fields[BOX], *score = batch->fields[SCORE];
    for (size_t i = 0; i < batch->count; i++) {
        const be_json_value value = be_json_get_batch_field(batch, ID, i);
        const bool is_short_integer =
            value.length && value.length <= 8 && strspn(value.bytes, "0123456789") == value.length;
        if (id && id->words[i] !=
                      (is_short_integer ? be_load_word(value.bytes) & be_mask_low_bits(8 * value.length) : 0))
            return false;
        log_record(log, value, box ? &box[0].numbers[i] : NULL, box ? &box[1].numbers[i] : NULL,
                   score ? &score->numbers[i] : NULL);
    }
    log->batched_count += batch->count;
    return true;
}

/* '#' is a number and '$' an id. A separator without a comma makes JSON Lines. */
static const char *const forms[][2] = {
    {"{\"id\": $, \"box\": [#, #], \"score\": #}", ", "},
    {"{\"score\":#,\"box\":[#,#],\"id\":$}", ","},
    {"{\"id\":$,\"box\":[#,#],\"score\":#}", "\r\n"},
    {"{\"id\":$,\"a,b\":#,\"box\":[\"#\",\"#\"],\"score\":#,\"id\":$}", ","},
    {"{\"id\":$,\"mask\":{\"size\":[#,#]},\"box\":[#,#],\"{\":[[#,#]],\"score\":#}", ","},
    {"{\n        \"id\": $,\n        \"box\": [\n            #,\n            #\n        ],\n        "
     "\"score\": #\n    }",
     ",\n    "},
};

static void append_number(be_string_buffer *text, uint64_t *seed, bool is_id, bool is_long) {
    static const char *const rare_ids[] = {"\"a\"", "\"a,b\"", "null",  "123456789",
                                           "1.5",   "-3",      "\"{\"", "{\"id\":1}"};
    static const char *const rare_numbers[] = {"-0.5", "1e-05", "0", "0.0", "12345678", "0.12345678901234567",
                                               ".5",   "NaN"};
    const size_t choice = generate_random_index(seed, 400);
    if (choice < 8)
        be_string_append(text, (is_id ? rare_ids : rare_numbers)[choice]);
    else if (is_long && !is_id)
        be_string_appendf(
            text, "%.17g",
            (float)(generate_random_fraction(seed) * (double)(1U << generate_random_index(seed, 31))));
    else
        be_string_appendf(text, "%.*f", is_id ? 0 : (int)generate_random_index(seed, 7),
                          generate_random_fraction(seed) * (double)(1U << generate_random_index(seed, 20)));
}

static be_string_buffer generate_list(const char *const form[2], uint64_t *seed, bool is_json_lines) {
    be_string_buffer text = {};
    const bool is_long = generate_random_index(seed, 4) == 0;
    for (int record = 200; record--;) {
        for (const char *byte = form[0]; *byte; byte++)
            if (*byte == '#' || *byte == '$')
                append_number(&text, seed, *byte == '$', is_long);
            else
                be_string_append_bytes(&text, byte, 1);
        be_string_append(&text, record ? form[1] : is_json_lines ? "" : "]");
    }
    be_string_append_repeated(&text, '\0', BE_PADDING);
    return text;
}

/* Returns the number of records that were in batches. */
static size_t scan_list(be_string_buffer *result, const be_string_buffer *text, size_t limit,
                        bool is_json_lines, bool uses_batches) {
    scan_log log = {};
    be_json_scan_state state = {.schema = &schema,
                                .visit = visit_record,
                                .visit_batch = uses_batches ? visit_batch : NULL,
                                .context = &log,
                                .is_json_lines = is_json_lines,
                                .cursor = text->bytes,
                                .limit = text->bytes + limit,
                                .file_end = text->bytes + text->length - BE_PADDING};
    const be_json_scan_status status = BE_CHOOSE_KERNEL(be_json_scan, be_detect_isa())(&state);
    be_string_appendf(&log.text, "%d %zu %td", status, state.count, state.cursor - text->bytes);
    *result = log.text;
    return log.batched_count;
}

Test(json_batch, batches_equal_single_records_even_in_damaged_text) {
    static const char damage[] = "0019..,,-e \"]{}:x\n";
    uint64_t seed = 1;
    for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
        const bool is_json_lines = !strchr(forms[form][1], ',');
        size_t batched_count = 0;
        for (int round = 0; round < 300; round++) {
            be_string_buffer text = generate_list(forms[form], &seed, is_json_lines), expected, actual;
            const size_t length = text.length - BE_PADDING,
                         limit = round % 4 ? length : generate_random_index(&seed, length);
            if (round % 8)
                text.bytes[generate_random_index(&seed, length)] =
                    damage[generate_random_index(&seed, sizeof damage - 1)];
            scan_list(&expected, &text, limit, is_json_lines, false);
            batched_count += scan_list(&actual, &text, limit, is_json_lines, true);
            cr_assert_str_eq(actual.bytes, expected.bytes, "form %zu, round %d", form, round);
            be_string_free(&text);
            be_string_free(&expected);
            be_string_free(&actual);
        }
        cr_expect(be_detect_isa() != BE_ISA_AVX2 || batched_count > 15000, "form %zu: %zu", form,
                  batched_count);
    }
}
