/* Keypoints whose scale or layout contradicts their format. */
#ifndef BE_DETECT_POSE_ERRORS_H
#define BE_DETECT_POSE_ERRORS_H

#include "detect/export_errors.h"

typedef struct be_pose_findings {
    be_sample_finding planar;  /* all x, then all y, then all visibilities */
    be_sample_finding distant; /* most points are far outside the row's own box */
} be_pose_findings;

/* `instances` are the objects or the predictions of `eval_set`. */
be_pose_findings be_detect_pose_errors(const be_eval_set *eval_set, const be_instances *instances);

#endif
