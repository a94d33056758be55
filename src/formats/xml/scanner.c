#include "formats/xml/scanner.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "formats/xml/tokens.h"

constexpr size_t WINDOW_BYTES = 256 << 10;
/* A document beyond any of these is left to expat. */
constexpr size_t MAX_NODES = 256;
constexpr size_t MAX_PATH_BYTES = 160;
constexpr size_t MAX_NAME_BYTES = 48;
static_assert(MAX_PATH_BYTES / 2 + 2 < BE_MAX_NESTING && MAX_NAME_BYTES < BE_PADDING);

/* One distinct element path. The first node is the document. */
typedef struct be_xml_node {
    uint64_t name_word, name_mask; /* the first eight bytes of `name` */
    size_t name_length;
    struct be_xml_node *parent, *first_child, *next_sibling;
    /* The elements that last followed this one's start tag and end tag, which predict the next. */
    struct be_xml_node *after_start, *after_end;
    be_xml_element element;
    char name[MAX_NAME_BYTES], path[MAX_PATH_BYTES];
} be_xml_node;

typedef struct xml_scanner {
    be_xml_path_cache *cache;
    const be_xml_reader *reader;
    be_xml_node *open_node, **prediction;
    be_xml_progress progress;
    bool is_root_closed;
    boxeval_error *error;
} xml_scanner;

BE_INLINE bool starts_with_name(const char *text, const be_xml_node *node) {
    return (be_load_word(text) & node->name_mask) == node->name_word &&
           (node->name_length <= 8 || memcmp(text + 8, node->name + 8, node->name_length - 8) == 0) &&
           !be_is_xml_name_byte(text[node->name_length]);
}

static be_xml_node *add_child(xml_scanner *scanner, const char *name, size_t length) {
    be_xml_path_cache *cache = scanner->cache;
    const be_xml_reader *reader = scanner->reader;
    be_xml_node *parent = scanner->open_node, *node = cache->nodes + cache->count;
    if (length >= MAX_NAME_BYTES || cache->count == MAX_NODES)
        return NULL;
    *node = (be_xml_node){.name_mask = be_mask_low_bits(8 * length),
                          .name_length = length,
                          .parent = parent,
                          .next_sibling = parent->first_child};
    memcpy(node->name, name, length);
    node->name_word = be_load_word(node->name);
    if (parent == cache->nodes ? be_casecmp(node->name, reader->root) != 0
                               : be_format(node->path, MAX_PATH_BYTES, "%s%s%s", parent->path,
                                           *parent->path ? "/" : "", node->name) >= MAX_PATH_BYTES)
        return NULL;
    for (char *cursor = node->path; *cursor; cursor++)
        *cursor = (char)be_to_lower(*cursor);
    node->element = be_classify_xml_element(reader, node->path);
    cache->count++;
    return parent->first_child = node;
}

static be_xml_node *find_child(xml_scanner *scanner, char *name) {
    for (be_xml_node *node = scanner->open_node->first_child; node; node = node->next_sibling)
        if (starts_with_name(name, node))
            return node;
    const char *end = be_scan_xml_name(name);
    return end && *end ? add_child(scanner, name, (size_t)(end - name)) : NULL;
}

BE_INLINE bool count_event(xml_scanner *scanner, bool is_handled) {
    scanner->progress.event_count += is_handled;
    scanner->progress.has_handler_error = !is_handled;
    return is_handled;
}

BE_INLINE bool close_element(xml_scanner *scanner, be_xml_content content, const char *text) {
    const be_xml_reader *reader = scanner->reader;
    be_xml_node *node = scanner->open_node;
    scanner->open_node = node->parent;
    scanner->prediction = &node->after_end;
    if (!count_event(scanner, be_end_xml_element(reader, &node->element, content, text, scanner->error)))
        return false;
    scanner->is_root_closed = !node->parent->parent;
    return true;
}

/* These two take the text after '<' or "</", and return the end of the tag, or NULL. */

BE_INLINE char *scan_start_tag(xml_scanner *scanner, char *cursor) {
    be_xml_node *node = *scanner->prediction;
    if (!(node && starts_with_name(cursor, node)) &&
        !(node = *scanner->prediction = find_child(scanner, cursor)))
        return NULL;
    cursor += node->name_length;
    const char *attributes[2 * BE_MAX_SCANNED_ATTRIBUTES + 1];
    attributes[0] = NULL;
    if (*cursor != '>' && !(cursor = be_scan_xml_attributes(cursor, attributes)))
        return NULL;
    const bool is_empty = *cursor == '/';
    if (cursor[is_empty] != '>')
        return NULL;
    scanner->open_node = node;
    scanner->prediction = &node->after_start;
    return count_event(scanner,
                       be_start_xml_element(scanner->reader, &node->element, attributes, scanner->error)) &&
                   (!is_empty || close_element(scanner, BE_XML_TEXT, ""))
               ? cursor + is_empty + 1
               : NULL;
}

BE_INLINE char *scan_end_tag(xml_scanner *scanner, char *cursor, char *text, char *text_end) {
    const be_xml_node *node = scanner->open_node;
    const bool has_children = scanner->prediction != &node->after_start;
    if (!node->parent || !starts_with_name(cursor, node) || (has_children && text_end != text))
        return NULL;
    cursor = be_skip_xml_space(cursor + node->name_length);
    if (*cursor != '>')
        return NULL;
    while (text_end > text && be_is_xml_space(text_end[-1]))
        text_end--;
    *text_end = '\0';
    return close_element(scanner, has_children ? BE_XML_CHILDREN : BE_XML_TEXT, text) ? cursor + 1 : NULL;
}

/* Returns the end of the last complete tag, or of the whitespace after the root. */
static char *scan_tags(xml_scanner *scanner, char *cursor) {
    while (!scanner->is_root_closed) {
        char *text = be_skip_xml_space(cursor), *text_end = text, *tag = text;
        if (*tag != '<' &&
            !(scanner->open_node->parent && (tag = be_scan_xml_characters(text, '<', &text_end))))
            return cursor;
        char *end = tag[1] == '/' ? scan_end_tag(scanner, tag + 2, text, text_end)
                    : tag == text ? scan_start_tag(scanner, tag + 1)
                                  : NULL;
        if (!end)
            return cursor;
        cursor = end;
    }
    return be_skip_xml_space(cursor);
}

/* Returns the number of bytes that were consumed. */
static size_t scan_window(xml_scanner *scanner, be_window *window) {
    char *cursor = window->offset ? window->bytes : be_skip_xml_declaration(window->bytes);
    return cursor ? (size_t)(scan_tags(scanner, cursor) - window->bytes) : 0;
}

static bool start_scanner(xml_scanner *scanner) {
    be_xml_path_cache *cache = scanner->cache;
    if (!cache->nodes) {
        if (!(cache->nodes = be_alloc(MAX_NODES, sizeof *cache->nodes)))
            return be_fail_memory(scanner->error);
        cache->nodes[cache->count++] = (be_xml_node){};
    }
    scanner->open_node = cache->nodes;
    scanner->prediction = &cache->nodes->after_start;
    return true;
}

/* A tag that crosses the end of a window fails to scan, and starts the next window. */
static bool scan_source(xml_scanner *scanner, const be_source *source, bool *is_complete) {
    be_window window = {};
    bool ok = start_scanner(scanner);
    size_t offset = 0;
    for (size_t length = 1; ok && length && offset < source->size && !scanner->progress.has_handler_error;
         offset += length) {
        ok = be_window_load(&window, source, offset, WINDOW_BYTES, scanner->error);
        length = ok ? scan_window(scanner, &window) : 0;
    }
    be_window_free(&window);
    *is_complete = scanner->is_root_closed && offset == source->size;
    return ok;
}

bool be_read_xml(const be_source *source, const be_xml_reader *reader, boxeval_error *error) {
    be_xml_path_cache cache = {};
    xml_scanner scanner = {&cache, reader, .error = error};
    bool is_complete;
    const bool ok = scan_source(&scanner, source, &is_complete);
    be_xml_path_cache_free(&cache);
    return ok && (is_complete || be_parse_xml_with_expat(source, reader, scanner.progress, error));
}

bool be_read_loaded_xml(be_window *content, const char *path, be_xml_path_cache *cache,
                        const be_xml_reader *reader, boxeval_error *error) {
    xml_scanner scanner = {cache, reader, .error = error};
    if (!start_scanner(&scanner))
        return false;
    if (scan_window(&scanner, content) == content->length && scanner.is_root_closed)
        return true;
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    const bool ok = be_parse_xml_with_expat(&source, reader, scanner.progress, error);
    be_source_close(&source);
    return ok;
}

void be_xml_path_cache_free(be_xml_path_cache *cache) {
    free(cache->nodes);
    *cache = (be_xml_path_cache){};
}
