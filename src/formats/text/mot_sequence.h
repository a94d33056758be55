/* What the files around a MOTChallenge text file declare: SEQUENCE/seqinfo.ini and SEQUENCE/gt/labels.txt. */
#ifndef BE_FORMATS_TEXT_MOT_SEQUENCE_H
#define BE_FORMATS_TEXT_MOT_SEQUENCE_H

#include "formats/reader.h"

typedef struct be_mot_sequence {
    const char *name;
    size_t frame_count; /* 0 if undeclared, as are the width and height */
    double width, height;
    const char *image_directory, *image_extension; /* NULL unless the directory exists */
    const char **class_names;                      /* of the classes from 1, as CVAT exports them */
    size_t class_count;
} be_mot_sequence;

/* Whether the file is a gt.txt or a det.txt, and so is named after its directory. */
bool be_has_mot_name(const char *path, bool is_ground_truth);

/* For predictions, only the name is set. The dataset owns the strings. */
[[nodiscard]] bool be_read_mot_sequence(be_mot_sequence *sequence, be_dataset *dataset, const char *path,
                                        boxeval_error *error);

/* The image "SEQUENCE/FRAME", or BE_NONE after an error. */
uint32_t be_add_frame(be_dataset *dataset, const be_mot_sequence *sequence, size_t frame,
                      const be_options *options, boxeval_error *error);

#endif
