/* The accuracy of each keypoint in the output of `errors`. For other IoU types nothing is added. */
#ifndef BE_REPORT_ERRORS_KEYPOINTS_H
#define BE_REPORT_ERRORS_KEYPOINTS_H

#include "analysis/errors/keypoint_errors.h"
#include "report/writers/document.h"

/* With `with_total`, the row "all" comes first. */
be_report_table be_make_keypoint_table(const be_keypoint_errors *errors, bool with_total);
void be_write_keypoint_errors(be_document_writer *document, const be_keypoint_errors *errors);
/* Adds "keypoint_errors" to the root. */
void be_json_add_keypoint_errors(be_json *json, const be_keypoint_errors *errors);
/* The caller frees the text; NULL after an error. */
char *be_render_keypoint_csv(const be_keypoint_errors *errors, boxeval_error *error);

#endif
