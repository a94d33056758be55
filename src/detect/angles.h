/* Rotated boxes whose angles have another unit or direction than their format defines. */
#ifndef BE_DETECT_ANGLES_H
#define BE_DETECT_ANGLES_H

#include "detect/export_errors.h"

/* Sets the range of each input, by be_input_id, whose angles in radians look like degrees; any other has
 * a `count` of 0. */
void be_detect_degrees(const be_eval_set *eval_set, be_value_range ranges[static BE_INPUT_COUNT]);

/* For an input that be_detect_degrees accepts: the source index of an angle in degrees, if one of its files
 * or a part of its rows has those; otherwise BE_NONE. */
uint32_t be_find_minority_degrees(const be_eval_set *eval_set, be_input_id input);

/* The predictions that match an object far better with their angles negated; none unless they are decisive.
 */
be_sample_finding be_detect_negated_angles(const be_eval_set *eval_set);

#endif
