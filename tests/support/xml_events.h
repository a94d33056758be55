/* A reader that logs its events, for comparing the XML scanner with expat. */
#ifndef BE_TESTS_SUPPORT_XML_EVENTS_H
#define BE_TESTS_SUPPORT_XML_EVENTS_H

#include "base/error.h"
#include "formats/xml/scanner.h"

/* The handlers fail for the attribute or text "reject". */
static bool log_start(void *log, const be_xml_element *element, const char **attributes,
                      boxeval_error *error) {
    be_string_appendf(log, "<%s", element->path);
    for (const char **pair = attributes; *pair; pair += 2)
        be_string_appendf(log, " %s=[%s]", pair[0], pair[1]);
    return !be_xml_get_attribute(attributes, "reject") || be_fail(error, "rejected start");
}

static bool log_end(void *log, const be_xml_element *element, be_xml_content content, const char *text,
                    boxeval_error *error) {
    static const char *const marks[] = {[BE_XML_TEXT] = "", [BE_XML_CHILDREN] = "+", [BE_XML_MIXED] = "?"};
    be_string_appendf(log, "[%s]%s%s>", text, marks[content], element->path);
    return strcmp(text, "reject") != 0 || be_fail(error, "rejected end");
}

static void log_record_error(void *log) {
    be_string_append(log, "!");
}

static inline be_xml_reader make_logging_reader(be_string_buffer *log, be_error_list *error_list) {
    return (be_xml_reader){"a", "a test", NULL, log_start, log_end, log, error_list, log_record_error};
}

/* The events, recorded errors and final error of a document with the root <a>. The caller frees the log. */
static inline char *log_xml_events(const be_source *source, bool uses_scanner, bool collects_errors) {
    be_string_buffer log = {};
    be_error_list errors = {};
    boxeval_error error;
    const be_xml_reader reader = make_logging_reader(&log, collects_errors ? &errors : NULL);
    if (!(uses_scanner ? be_read_xml(source, &reader, &error)
                       : be_parse_xml_with_expat(source, &reader, (be_xml_progress){}, &error)))
        be_string_append(&log, error.message);
    for (size_t i = 0; errors.count && i < BE_MIN(errors.items->count, BE_MAX_ERROR_EXAMPLES); i++)
        be_string_append(&log, errors.items->examples[i]);
    be_error_list_free(&errors);
    return be_string_release(&log, &error);
}

static inline bool scanner_matches_expat(const be_source *source, bool collects_errors) {
    char *actual = log_xml_events(source, true, collects_errors);
    char *expected = log_xml_events(source, false, collects_errors);
    const bool is_equal = strcmp(actual, expected) == 0;
    free(actual);
    free(expected);
    return is_equal;
}

#endif
