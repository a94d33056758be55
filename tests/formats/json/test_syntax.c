#include <criterion/criterion.h>

#include "base/limits.h"
#include "base/string_buffer.h"
#include "formats/json/record.h"
#include "support/test_utils.h"

/* The reference parser: RFC 8259 with the documented extensions. Each function returns the end of what it
 * skipped, or NULL. */
static const char *skip_value(const char *cursor);

static const char *skip_whitespace(const char *cursor) {
    return cursor ? cursor + strspn(cursor, " \t\r\n") : NULL;
}

static const char *skip_digits(const char *cursor) {
    const size_t count = strspn(cursor, "0123456789");
    return count ? cursor + count : NULL;
}

static const char *skip_number(const char *cursor) {
    cursor += *cursor == '-';
    cursor = *cursor == '0' ? cursor + 1 : *cursor == '.' ? cursor : skip_digits(cursor);
    if (cursor && *cursor == '.')
        cursor = skip_digits(cursor + 1);
    if (cursor && (*cursor == 'e' || *cursor == 'E'))
        cursor = skip_digits(cursor + 1 + (cursor[1] == '+' || cursor[1] == '-'));
    return cursor;
}

static const char *skip_string(const char *cursor) {
    if (*cursor++ != '"')
        return NULL;
    for (; *cursor != '"'; cursor++) {
        if ((unsigned char)*cursor < ' ')
            return NULL;
        if (*cursor == '\\' && (!*++cursor || !strchr("\"\\/bfnrtu", *cursor) ||
                                (*cursor == 'u' && strspn(cursor + 1, "0123456789abcdefABCDEF") < 4)))
            return NULL;
    }
    return cursor + 1;
}

static const char *skip_container(const char *cursor, char closing_bracket) {
    if (*skip_whitespace(cursor + 1) == closing_bracket)
        return skip_whitespace(cursor + 1) + 1;
    do {
        cursor = skip_whitespace(cursor + 1);
        if (closing_bracket == '}') {
            cursor = skip_whitespace(skip_string(cursor));
            cursor = cursor && *cursor == ':' ? skip_whitespace(cursor + 1) : NULL;
        }
        cursor = cursor ? skip_whitespace(skip_value(cursor)) : NULL;
    } while (cursor && *cursor == ',');
    return cursor && *cursor == closing_bracket ? cursor + 1 : NULL;
}

static const char *skip_value(const char *cursor) {
    const char *literals[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < BE_COUNT(literals); i++)
        if (strncmp(cursor, literals[i], strlen(literals[i])) == 0)
            return cursor + strlen(literals[i]);
    if (*cursor == '[' || *cursor == '{')
        return skip_container(cursor, *cursor == '[' ? ']' : '}');
    return *cursor == '"' ? skip_string(cursor) : skip_number(cursor);
}

typedef struct padded_buffer {
    char bytes[1024 + BE_PADDING];
} padded_buffer;

static bool is_valid_by_reference(const char *text) {
    const char *end = skip_value(text);
    return end && !*end;
}

static bool is_valid_by_kernel(const char *text, be_isa isa, size_t *error_offset) {
    padded_buffer copy = {};
    be_format(copy.bytes, sizeof copy.bytes - BE_PADDING, "%s", text);
    be_json_syntax_error error;
    const char *end = BE_CHOOSE_KERNEL(be_json_skip, isa)(copy.bytes, 0, &error);
    *error_offset = (size_t)((end ? end : error.position) - copy.bytes);
    return end && !*end;
}

static bool accept_record(void *context, const be_json_record *record) {
    (void)context, (void)record;
    return true;
}

/* Puts the value where a learned pattern expects a number, and where it expects an id. */
static void expect_validity_in_records(const char *value, be_isa isa) {
    static const be_json_schema schema = {{{"number", 1}, {"id", 0}}};
    for (int as_id = 0; as_id < 2; as_id++) {
        padded_buffer text = {};
        be_format(text.bytes, sizeof text.bytes - BE_PADDING,
                  "[{\"id\":1,\"number\":1.5,\"padding\":\"to be followed\"},"
                  "{\"id\":%s,\"number\":%s,\"padding\":\"to be followed\"}]",
                  as_id ? value : "1", as_id ? "1.5" : value);
        be_json_scan_state run = {.schema = &schema,
                                  .visit = accept_record,
                                  .cursor = text.bytes + 1,
                                  .limit = text.bytes + sizeof text.bytes};
        const bool scanned = BE_CHOOSE_KERNEL(be_json_scan, isa)(&run) == BE_JSON_CLOSED && !*run.cursor;
        if (scanned != is_valid_by_reference(text.bytes))
            cr_assert_fail("%s", text.bytes);
    }
}

static void expect_validity(const char *text, bool valid) {
    for (be_isa isa = 0; isa <= be_get_default_runtime().isa; isa++) {
        size_t offset;
        if (is_valid_by_kernel(text, isa, &offset) != valid)
            cr_assert_fail("`%s` should be %s", text, valid ? "accepted" : "rejected");
    }
}

static const char *const valid_texts[] = {"0",
                                          "-0",
                                          "1e5",
                                          "1E+5",
                                          "-1.5e-05",
                                          ".88",
                                          "-.5",
                                          "123456789012345678901234567890",
                                          "NaN",
                                          "Infinity",
                                          "-Infinity",
                                          "true",
                                          "false",
                                          "null",
                                          "\"\"",
                                          "\"\\u00e9\\ud83d\\\\\\\"\\/\\b\\f\\n\\r\\t\"",
                                          "\"\xe9\x7f\"",
                                          "[]",
                                          "{}",
                                          "[ ]",
                                          "[1 ,2\r\n,\t3 ]",
                                          "{\"\":{\"a\" : [[],{}]}}",
                                          "[0.5,-0.25,10,0,1e3,NaN,2]"};

Test(json_syntax, the_grammar_and_its_extensions_are_accepted) {
    for (size_t i = 0; i < BE_COUNT(valid_texts); i++)
        expect_validity(valid_texts[i], true);
}

Test(json_syntax, invalid_texts_are_rejected) {
    const char *texts[] = {"",     "01",    "-01",     "+1",         "1.",        "1.e5",        ".",
                           "-",    "1e",    "1e+",     "0x1",        "nan",       "inf",         "-NaN",
                           "True", "None",  "'a'",     "\"a",        "\"\\x\"",   "\"\\u12g4\"", "\"\t\"",
                           "[1,]", "[,1]",  "[1 2]",   "[1,,2]",     "[1.2.3]",   "[1-2]",       "[1,02]",
                           "[1}",  "{a:1}", "{\"a\"}", "{\"a\":1,}", "{\"a\":1]", "[1,/*c*/2]",  "[\f]"};
    for (size_t i = 0; i < BE_COUNT(texts); i++)
        expect_validity(texts[i], false);
}

Test(json_syntax, truncated_text_fails_at_its_end) {
    for (size_t i = 0; i < BE_COUNT(valid_texts); i++)
        for (be_isa isa = 0; isa <= be_get_default_runtime().isa; isa++) {
            char text[128];
            for (size_t length = be_format(text, sizeof text, "[%s]", valid_texts[i]); length--;) {
                text[length] = '\0';
                size_t offset;
                cr_assert(!is_valid_by_kernel(text, isa, &offset) && offset == length, "%s", text);
            }
        }
}

Test(json_syntax, every_short_token_agrees_with_the_reference_parser) {
    const char alphabet[] = "01.-e+, ";
    for (unsigned length = 1; length <= 5; length++)
        for (unsigned code = 0; code < 1U << 3 * length; code++) {
            char token[8] = {}, array[16];
            for (unsigned i = 0; i < length; i++)
                token[i] = alphabet[code >> 3 * i & 7];
            be_format(array, sizeof array, "[7,%s]", token);
            expect_validity(array, is_valid_by_reference(array));
            expect_validity_in_records(token, BE_ISA_BASELINE);
            expect_validity_in_records(token, be_get_default_runtime().isa);
        }
}

Test(json_syntax, corrupted_long_values_agree_with_the_reference_parser) {
    const char *elements[] = {"0",
                              "12",
                              "0.5",
                              "-3.25",
                              "100.0",
                              " 7.125",
                              "\n    640",
                              "337.49200439453125",
                              "1e-5",
                              "[1.5,2]",
                              "\"\\\\0\\\\\\\\1\\\\\\\"23456789012345678\\\\0\\\\\\\\\\n\\\\\"",
                              "{\"k\":\"a\\\\b\\\"c, 0123456789012345678901234567890\"}"};
    const char replacement_bytes[] = "0019..--,, \n\"\\[]{}:eE+x\x01\xc3";
    uint64_t seed = 1;
    size_t valid = 0;
    for (int round = 0; round < 20000; round++) {
        char text[1024] = "[";
        size_t length = 1;
        for (size_t remaining = 1 + generate_random_index(&seed, 18); remaining--;)
            length += be_format(text + length, sizeof text - length, "%s%c",
                                elements[generate_random_index(&seed, round % 2 ? 8 : BE_COUNT(elements))],
                                remaining ? ',' : ']');
        text[1 + generate_random_index(&seed, length - 1)] =
            replacement_bytes[generate_random_index(&seed, sizeof replacement_bytes - 1)];
        valid += is_valid_by_reference(text);
        expect_validity(text, is_valid_by_reference(text));
    }
    cr_expect(valid > 2000 && valid < 18000, "%zu", valid);
}

Test(json_syntax, nesting_is_limited) {
    for (size_t depth = BE_MAX_NESTING; depth <= BE_MAX_NESTING + 1; depth++) {
        char text[1024] = {};
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        expect_validity(text, depth == BE_MAX_NESTING);
    }
}
