/* Reading XML. A scanner takes the subset that labelling tools write, several times as fast as expat: UTF-8,
 * with elements, attributes and the predefined entities, and without mixed content. At any other construct,
 * and at any error, expat continues, so every message and line number is expat's. */
#ifndef BE_FORMATS_XML_SCANNER_H
#define BE_FORMATS_XML_SCANNER_H

#include "formats/xml/xml.h"

/* The element paths seen so far, with their kinds. Initialize with {}, and reuse it only for readers with one
 * root and one classification. */
typedef struct be_xml_path_cache {
    struct be_xml_node *nodes;
    size_t count;
} be_xml_path_cache;

[[nodiscard]] bool be_read_xml(const be_source *source, const be_xml_reader *reader, boxeval_error *error);
/* The same for the file at `path`, whose start `content` holds. Modifies `content`, and opens the file unless
 * that is a complete document. */
[[nodiscard]] bool be_read_loaded_xml(be_window *content, const char *path, be_xml_path_cache *cache,
                                      const be_xml_reader *reader, boxeval_error *error);
void be_xml_path_cache_free(be_xml_path_cache *cache);

#endif
