/* Recognizing archives and binary formats, which are not read, so that the error names the cause. */
#ifndef BE_FORMATS_UNREAD_FORMATS_H
#define BE_FORMATS_UNREAD_FORMATS_H

#include "base/source.h"

/* Fails if the path has the extension of such a format, or `head`, unless NULL, has its signature. */
[[nodiscard]] bool be_check_format_is_read(const char *path, const be_window *head, boxeval_error *error);

#endif
