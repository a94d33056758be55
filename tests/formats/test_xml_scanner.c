#include <criterion/criterion.h>

#include "base/bytes.h"
#include "support/test_utils.h"
#include "support/xml_events.h"

static const char PLAIN_DOCUMENT[] = "<?xml version='1.0' encoding='UTF-8' standalone='no' ?>\r\n<A>\n"
                                     "<b x=\"1\" y = '&lt;\t\"\r\n'> caf\xc3\xa9 &amp;]]\r\nx </b >\n"
                                     "<long_name.1 z=''/><long_name.2/><b><c>7</c> </b></A>\n";

static void expect_same_events(const char *text, size_t length) {
    const be_source source = {.name = "t", .size = length, .descriptor = -1, .memory = (char *)text};
    cr_assert(scanner_matches_expat(&source, false), "%.300s", text);
    cr_assert(scanner_matches_expat(&source, true), "%.300s", text);
}

Test(xml_scanner, reads_a_plain_document_without_expat) {
    char text[sizeof PLAIN_DOCUMENT + BE_PADDING] = {};
    memcpy(text, PLAIN_DOCUMENT, sizeof PLAIN_DOCUMENT);
    be_string_buffer log = {};
    be_xml_path_cache cache = {};
    boxeval_error error;
    const be_xml_reader reader = make_logging_reader(&log, NULL);
    be_window content = {.bytes = text, .length = strlen(text)};
    cr_assert(be_read_loaded_xml(&content, "missing.xml", &cache, &reader, &error), "%s", error.message);
    cr_expect_str_eq(log.bytes, "<<b x=[1] y=[< \" ][caf\xc3\xa9 &]]\nx]b><long_name.1 z=[][]long_name.1>"
                                "<long_name.2[]long_name.2><b<b/c[7]b/c>[]+b>[]+>");
    be_xml_path_cache_free(&cache);
    be_string_free(&log);
}

Test(xml_scanner, matches_expat_after_any_insertion_deletion_or_truncation) {
    static const char *const insertions[] = {"",
                                             " ",
                                             "\r",
                                             "\x01",
                                             "\x7f",
                                             "<",
                                             ">",
                                             "/",
                                             "&",
                                             "=",
                                             "\"",
                                             "'",
                                             "]]>",
                                             "1",
                                             ":",
                                             "?",
                                             "&#10;",
                                             "&nbsp;",
                                             "\xc3\xa9",
                                             "\xc3",
                                             "\xed\xa0\x80",
                                             "\xef\xbf\xbe",
                                             "\xef\xbb\xbf",
                                             "\xf4\x90\x80\x80",
                                             " x='2'",
                                             " reject=''",
                                             "<c>reject</c>",
                                             "<a/>",
                                             "</a>",
                                             "<!-- c -->",
                                             "<![CDATA[<]]>",
                                             "<?p q?>",
                                             "<!DOCTYPE a>"};
    for (int position = 0; position < (int)strlen(PLAIN_DOCUMENT); position++) {
        expect_same_events(PLAIN_DOCUMENT, (size_t)position);
        for (size_t i = 0; i < BE_COUNT(insertions); i++) {
            char text[2 * sizeof PLAIN_DOCUMENT];
            const int deleted_count = !*insertions[i];
            expect_same_events(text, be_format(text, sizeof text, "%.*s%s%s", position, PLAIN_DOCUMENT,
                                               insertions[i], PLAIN_DOCUMENT + position + deleted_count));
        }
    }
}

Test(xml_scanner, matches_expat_wherever_a_window_ends) {
    static const char tail[] = "<b x='&lt;\r\n'>\xc3\xa9&amp;\r\n1</b><c>reject</c></a> ";
    constexpr size_t WINDOW_BYTES = 256 << 10;
    for (size_t overlap = 0; overlap <= sizeof tail; overlap++) {
        be_string_buffer text = {};
        be_string_append(&text, "<a>");
        be_string_append_repeated(&text, ' ', WINDOW_BYTES - overlap - strlen("<a><c/>"));
        be_string_appendf(&text, "<c/>%s", tail);
        const be_source source = {.name = "t", .size = text.length, .descriptor = -1, .memory = text.bytes};
        cr_expect(scanner_matches_expat(&source, true), "overlap %zu", overlap);
        be_string_free(&text);
    }
}

Test(xml_scanner, matches_expat_beyond_its_capacities) {
    /* A prefix, the text before and after each of 300 indices, and a suffix */
    static const char *const patterns[][4] = {{"<a>", "<b", "/>", "</a>"},
                                              {"<a><b/><b", "", "", "/></a>"},
                                              {"<a><b", " x", "=''", "/></a>"},
                                              {"<a>", "<b>", "", "</a>"}};
    for (size_t i = 0; i < BE_COUNT(patterns); i++) {
        be_string_buffer text = {};
        be_string_append(&text, patterns[i][0]);
        for (int index = 0; index < 300; index++)
            be_string_appendf(&text, "%s%d%s", patterns[i][1], index, patterns[i][2]);
        be_string_append(&text, patterns[i][3]);
        expect_same_events(text.bytes, text.length);
        be_string_free(&text);
    }
}
