/* The regions of a Label Studio annotation or prediction, whose coordinates are percentages. */
#ifndef BE_FORMATS_RECORDS_LABEL_STUDIO_REGIONS_H
#define BE_FORMATS_RECORDS_LABEL_STUDIO_REGIONS_H

#include "formats/records/records.h"

/* The first member of the format's state. */
typedef struct be_region_counts {
    size_t skipped_count; /* in the file: regions that are neither rectangles nor polygons */
    /* In this task. With a <Labels> tag, each region has one result without a label and one with it. */
    size_t unlabeled_count, separate_label_count;
} be_region_counts;

/* Reads a "result" list, or the list of one control in JSON-MIN. */
[[nodiscard]] bool be_read_regions(be_record_reader *reader, const char *key, char first);

#endif
