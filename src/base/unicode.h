/* UTF-8 validation, display width and case folding. */
#ifndef BE_BASE_UNICODE_H
#define BE_BASE_UNICODE_H

#include <stddef.h>

bool be_is_utf8(const char *bytes, size_t length);
/* The terminal columns that the text occupies. */
size_t be_measure_display_width(const char *text);
/* Replaces with '?' each control character, direction override and byte that is not UTF-8. */
void be_make_printable(char *text);
/* A comparison key that ignores case and Unicode normalization form. The caller frees it. */
char *be_casefold(const char *text);
/* Removes leading and trailing whitespace, and replaces each other run by one space. Returns `text`, which
 * may be NULL. */
char *be_normalize_whitespace(char *text);
/* be_casefold's key with normalized whitespace, without a final period, and with '_' and '-' as spaces: text
 * formats cannot contain a space in a class name. */
char *be_fold_class_name(const char *name);

#endif
