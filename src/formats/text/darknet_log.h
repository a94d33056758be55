/* The console output of `darknet detector test -ext_output`. */
#ifndef BE_FORMATS_TEXT_DARKNET_LOG_H
#define BE_FORMATS_TEXT_DARKNET_LOG_H

#include "formats/reader.h"

be_probe be_is_darknet_log;
be_reader be_read_darknet_log;

#endif
