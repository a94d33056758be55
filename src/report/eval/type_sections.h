/* How every output arranges the results of several IoU types: the primary type is where a run of that type
 * alone has it, and the others follow under their names. */
#ifndef BE_REPORT_EVAL_TYPE_SECTIONS_H
#define BE_REPORT_EVAL_TYPE_SECTIONS_H

#include "metrics/type_lists.h"
#include "report/writers/document.h"

/* Starts a document whose version tells release 0.1.0 whether it is of boxes without --nms or --merge. */
be_json be_json_start_for_type(const char *format, const be_evaluation *primary);
/* The root for the type at index 0, otherwise a new object "iou_types"."NAME". Adds "iou_type" and
 * "similarity". The caller merges the result's `failed` into `json`. */
be_json be_json_add_type_section(be_json *json, const be_evaluation *evaluation, size_t index);

/* Writes nothing unless `type_count` is above 1. */
void be_write_type_heading(be_document_writer *document, const be_evaluation *evaluation, size_t type_count);

/* Puts tables with the same rows side by side, and frees them. Those of further types add their columns from
 * `first_key` on, with keys like "segm.mAP". */
be_report_table be_join_type_tables(be_report_table *tables, const be_iou_types *types,
                                    const char *first_key);

#endif
