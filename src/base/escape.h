/* Escaping user-supplied text for each output format. */
#ifndef BE_BASE_ESCAPE_H
#define BE_BASE_ESCAPE_H

#include "base/string_buffer.h"

/* Without control characters. */
void be_string_append_printable(be_string_buffer *text, const char *string);
/* For XML, SVG and HTML, in content and in quoted attributes. */
void be_string_append_xml(be_string_buffer *text, const char *string);
/* For Markdown, also inside a table cell. */
void be_string_append_markdown(be_string_buffer *text, const char *string);
/* For LaTeX, also inside a table cell, in any font encoding. Common symbols become math, and other
 * characters outside ASCII stay UTF-8. */
void be_string_append_latex(be_string_buffer *text, const char *string);
/* One CSV field, quoted as needed. Text that a spreadsheet would run as a formula is prefixed with an
 * apostrophe. */
void be_string_append_csv(be_string_buffer *text, const char *string);
/* Whether the first byte of `cell` is that apostrophe. */
bool be_has_formula_guard(const char *cell, size_t length);

#endif
