/* What a reader of XML provides, and parsing for it with expat: in the declared encoding, and within the
 * limits on input. Readers start at scanner.h. */
#ifndef BE_FORMATS_XML_XML_H
#define BE_FORMATS_XML_XML_H

#include "base/error_list.h"
#include "base/source.h"

typedef struct be_xml_element {
    /* The name after the ancestors' names, in lower case and without the root's: "object/name", or "" for the
     * root. */
    const char *path;
    int kind;
} be_xml_element;

typedef enum be_xml_content : uint8_t {
    BE_XML_TEXT,     /* no child elements */
    BE_XML_CHILDREN, /* child elements and whitespace */
    BE_XML_MIXED,    /* child elements and text */
} be_xml_content;

/* An error that a handler sets is prefixed with the file and line. A `text` or an attribute's value is
 * padded (see base/bytes.h) unless it is empty. */
typedef struct be_xml_reader {
    const char *root; /* the name that the root must have */
    const char *kind; /* the format, for a message */
    /* The kind of an element, which must depend on nothing but `path` and the options. The handlers are not
     * called for kind 0. If NULL, every kind is 1. */
    int (*classify)(void *context, const char *path);
    /* Attributes alternate between names and values, and end with NULL. */
    bool (*start)(void *context, const be_xml_element *element, const char **attributes,
                  boxeval_error *error);
    /* `text` is trimmed, and is "" unless `content` is BE_XML_TEXT. May be NULL. */
    bool (*end)(void *context, const be_xml_element *element, be_xml_content content, const char *text,
                boxeval_error *error);
    void *context;
    /* If set, a handler error calls `on_record_error`, and parsing continues. */
    be_error_list *error_list;
    void (*on_record_error)(void *context);
} be_xml_reader;

static inline be_xml_element be_classify_xml_element(const be_xml_reader *reader, const char *path) {
    return (be_xml_element){path, reader->classify ? reader->classify(reader->context, path) : 1};
}

static inline bool be_start_xml_element(const be_xml_reader *reader, const be_xml_element *element,
                                        const char **attributes, boxeval_error *error) {
    return !element->kind || reader->start(reader->context, element, attributes, error);
}

static inline bool be_end_xml_element(const be_xml_reader *reader, const be_xml_element *element,
                                      be_xml_content content, const char *text, boxeval_error *error) {
    return !element->kind || !reader->end || reader->end(reader->context, element, content, text, error);
}

/* How much of a document was handled already. An event is the start or the end of an element. */
typedef struct be_xml_progress {
    size_t event_count;
    bool has_handler_error; /* the next event's handler ran too, and set the error */
} be_xml_progress;

/* Parses the whole document, and calls the handlers for the events after `progress`. */
[[nodiscard]] bool be_parse_xml_with_expat(const be_source *source, const be_xml_reader *reader,
                                           be_xml_progress progress, boxeval_error *error);

/* For an element whose text is read. Parsers disagree on the text of one with children, so that is an error.
 */
[[nodiscard]] bool be_check_xml_text(const be_xml_element *element, be_xml_content content,
                                     boxeval_error *error);
/* An attribute's value, or NULL. `name` starts with a lower-case letter. */
const char *be_xml_get_attribute(const char **attributes, const char *name);
/* `text` is NULL, empty or padded, and may have a decimal comma. */
[[nodiscard]] bool be_xml_parse_number(const char *name, const char *text, double *value,
                                       boxeval_error *error);

#endif
