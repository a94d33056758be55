/* The JSON formats that have one record for each image, and recognizing them by their keys. */
#ifndef BE_FORMATS_RECORDS_RECORD_FORMATS_H
#define BE_FORMATS_RECORDS_RECORD_FORMATS_H

#include "formats/records/records.h"

extern const be_record_format be_createml_format, be_darknet_format, be_hugging_face_format,
    be_label_studio_format, be_labelme_format, be_ndjson_format, be_odgt_format, be_roboflow_format;

/* A directory matches by one of its first JSON files. */
be_probe be_is_record_file_format, be_is_record_directory;
be_reader be_read_record_format;

#endif
