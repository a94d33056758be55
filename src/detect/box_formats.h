/* The box format of each input. An option's format is never checked. A file format's is kept unless the data
 * contradicts it, which is an error. Any other is detected from the data. */
#ifndef BE_DETECT_BOX_FORMATS_H
#define BE_DETECT_BOX_FORMATS_H

#include "detect/sample.h"

constexpr size_t BE_MAX_FORMAT_CANDIDATES = 6; /* three layouts in one unit, and two score columns */
constexpr size_t BE_MAX_FORMAT_FINDINGS = 16;  /* each check adds at most one for each input */

typedef struct be_format_declaration {
    be_box_format format;
    size_t row_count;
    bool is_layout_explicit, is_column_explicit; /* given as an option */
    bool has_score_column, is_column_declared;   /* rows of five numbers; the file format orders them */
    be_layout baseline_layout;                   /* both break ties; 0 if there is no baseline */
    be_score_column baseline_column;
} be_format_declaration;

typedef enum be_format_finding_kind : uint8_t {
    /* Notes */
    BE_FORMAT_ALL_NORMALIZED,
    BE_FORMAT_DETECTED,
    BE_FORMAT_DOUBTFUL,
    /* Errors */
    BE_FORMAT_UNDECIDED,
    BE_FORMAT_SHARD_LAYOUTS,
    BE_FORMAT_SHARD_UNITS,
    BE_FORMAT_ORDERED_VALUES,
    BE_FORMAT_OUT_OF_BOUNDS,
    BE_FORMAT_LOW_OVERLAP,
    BE_FORMAT_PIXEL_VALUES,
    BE_FORMAT_NORMALIZED_VALUES,
    BE_FORMAT_INVERTED_SIZES,
} be_format_finding_kind;

typedef struct be_format_list {
    be_box_format items[BE_MAX_FORMAT_CANDIDATES];
    size_t count;
} be_format_list;

typedef struct be_format_finding {
    be_format_finding_kind kind;
    be_input_id input;
    be_box_format format;      /* in force before the finding */
    be_format_list candidates; /* empty if none fits; for shards, one for each of `paths` */
    size_t count, total;       /* affected rows, and rows checked */
    const char *paths[2];      /* conflicting shards; for units, the normalized one first */
} be_format_finding;

/* After an error, detection continues with the first candidate, so that lint can report every error. */
typedef struct be_format_decision {
    be_box_format formats[BE_INPUT_COUNT];
    be_format_finding findings[BE_MAX_FORMAT_FINDINGS];
    size_t finding_count;
} be_format_decision;

/* `declarations` has one entry for each input. samples[0] covers all predictions; the shards follow it. */
be_format_decision be_detect_box_formats(const be_format_declaration *declarations,
                                         const be_overlap_sample *samples, size_t shard_count);

#endif
