/* The elements of one Pascal VOC file. */
#ifndef BE_FORMATS_XML_VOC_DOCUMENT_H
#define BE_FORMATS_XML_VOC_DOCUMENT_H

#include "formats/xml/scanner.h"
#include "model/options.h"

typedef struct be_voc_document {
    const char *path;
    const char *name;        /* the path below the dataset's directory, or "-" */
    const be_source *source; /* if NULL, the next two are as for be_read_loaded_xml */
    be_window *content;
    be_xml_path_cache *cache;
} be_voc_document;

/* Adds the document's image, with its objects or predictions. */
[[nodiscard]] bool be_read_voc_document(be_dataset *dataset, const be_voc_document *document,
                                        const be_options *options, boxeval_error *error);

#endif
