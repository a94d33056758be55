/* Writing the objects or the predictions of an evaluation set in another format. */
#ifndef BE_REPORT_CONVERT_EXPORT_H
#define BE_REPORT_CONVERT_EXPORT_H

#include "analysis/convert/catalog.h"
#include "base/output.h"
#include "detect/iou_types.h"
#include "geometry/mask/mask.h"
#include "geometry/outline/outline.h"

typedef struct be_export_format be_export_format;

/* Rows that a format changed, in order to hold them. */
typedef struct be_export_counts {
    size_t clipped, traced, repeated, unwritten_quads;
} be_export_counts;

/* What identifies a row's class in a table. */
typedef enum be_class_columns : uint8_t {
    BE_CLASS_NAME_COLUMN,
    BE_CLASS_ID_COLUMN,
    BE_BOTH_CLASS_COLUMNS,
} be_class_columns;

typedef struct be_export {
    const be_export_format *format;
    be_catalog *catalog;
    const be_eval_set *eval_set;
    const be_options *options;
    const be_instances *rows; /* the objects or the predictions */
    const be_span *spans;     /* of each image */
    be_layout layout;         /* of the input */
    be_shape_statistics shapes;
    unsigned shape_kinds; /* a bit for each be_shape_kind that is written */
    uint32_t keypoint_count;
    be_class_columns class_columns;
    bool is_normalized;       /* coordinates are written as fractions of the image's size */
    uint8_t flags;            /* the union of the objects' */
    const char **class_texts; /* of each class: what `append_class` wrote */
    size_t omitted_count;     /* the rows that be_is_row_exported excludes */
    be_export_counts counts;
    be_notes *notes;
    be_arena arena;
} be_export;

/* The state of one thread. */
typedef struct be_export_writer {
    const be_export *export;
    be_string_buffer text;
    be_string_buffer scratch; /* empty at the start of each image */
    size_t image;
    be_point extent; /* the image's size, or the nominal one */
    be_export_counts counts;
    be_runs runs;
    be_outline outline;
    boxeval_error error;
} be_export_writer;

/* What a format can hold, besides boxes, classes and scores. */
enum be_export_feature : unsigned {
    BE_EXPORT_FLAGS = 1,    /* crowd, ignore, difficult and ignore region */
    BE_EXPORT_METADATA = 2, /* ids, areas, class lists and sequences */
    BE_EXPORT_CLASS_LIST = 4,
};

struct be_export_format {
    const char *name;
    const char *extension; /* of each image's file; NULL if the format is one file */
    unsigned features, shape_kinds;
    /* May be NULL. Rejects what the format cannot store, and may change `shape_kinds` and `is_normalized`. */
    bool (*prepare)(be_export *export, boxeval_error *error);
    void (*append_class)(be_string_buffer *text, const be_export *export, size_t class_index);
    /* Appends the rows of `writer->image`. False after setting `writer->error`. */
    bool (*append_image)(be_export_writer *writer);
    /* Of one file; both may be NULL. */
    void (*append_header)(be_string_buffer *text, const be_export *export);
    void (*append_footer)(be_string_buffer *text, const be_export *export);
    /* Of a directory; both may be NULL. */
    void (*append_label_directory)(be_string_buffer *text, const be_export *export);
    bool (*add_other_files)(be_export *export, const be_output_directory *directory, boxeval_error *error);
};

extern const be_export_format be_coco_export_format, be_yolo_export_format, be_voc_export_format,
    be_csv_export_format;

/* Writes the predictions if `are_predictions`, else the objects. Adds a note for each loss. */
[[nodiscard]] bool be_write_export(be_catalog *catalog, bool are_predictions, const char *format_name,
                                   const char *path, const be_options *options, be_notes *notes,
                                   boxeval_error *error);

/* losses.c */
void be_add_loss_notes(const be_export *export);

/* Labels in a format with a list of classes make a prediction of any other class an error. */
static inline bool be_is_row_exported(const be_export *export, size_t row) {
    return !(export->format->features & BE_EXPORT_CLASS_LIST) ||
           export->rows->class_index[row] < export->catalog->listed_class_count;
}

static inline bool be_writes_shapes(const be_export *export, be_shape_kind kind) {
    return export->shape_kinds >> kind & 1;
}

/* NULL if the row has no such shape, or the export does not write that kind. */
static inline const be_shape *be_get_exported_shape(const be_export *export, be_shape_kind kind, size_t row) {
    return be_writes_shapes(export, kind) ? be_get_shape(export->rows, kind, row) : NULL;
}

#endif
