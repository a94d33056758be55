/* Parses each option's text into be_options. The text must outlive them. */
#ifndef BE_OPTIONS_PARSERS_H
#define BE_OPTIONS_PARSERS_H

#include "model/options.h"

/* `field` is the member of `options` that the option's row names. */
typedef bool be_option_parser(be_options *options, void *field, const char *text, boxeval_error *error);

be_option_parser be_parse_text, be_parse_flag_option, be_parse_score, be_parse_layout, be_parse_score_column,
    be_parse_protocol, be_parse_iou_types, be_parse_thresholds, be_parse_max_dets, be_parse_area_ranges,
    be_parse_image_size, be_parse_slice, be_parse_group_by, be_parse_threads, be_parse_cpu,
    be_parse_resamples, be_parse_frame_offset, be_parse_seed, be_parse_pred_area, be_parse_sigmas,
    be_parse_nms, be_parse_merge;

#endif
