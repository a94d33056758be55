/* Predictions of which some images have another box layout, as after concatenating shards. */
#ifndef BE_DETECT_MIXED_LAYOUTS_H
#define BE_DETECT_MIXED_LAYOUTS_H

#include "detect/sample.h"

typedef struct be_second_layout {
    be_layout layout;
    size_t image_count; /* the sampled images that fit only `layout`; 0 if there is no second layout */
    uint32_t example_image;
} be_second_layout;

/* `formats` has the format in force for each input. */
be_second_layout be_detect_second_layout(const be_overlap_sample *sample, const be_box_format *formats);

#endif
