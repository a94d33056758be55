/* The fonts installed on this machine. Meson compiles fontconfig.c or, for Windows, font_directories.c. */
#ifndef BE_DRAW_SYSTEM_FONTS_H
#define BE_DRAW_SYSTEM_FONTS_H

#include <freetype/freetype.h>
#include <stdint.h>

typedef struct be_system_fonts be_system_fonts;

/* Slow, so defer it until a character is missing. NULL if memory runs out. */
be_system_fonts *be_list_system_fonts(void);
/* A face that has the character, or NULL. It belongs to `library`, and its `generic.data` is its path. */
FT_Face be_find_system_face(be_system_fonts *fonts, FT_Library library, uint32_t character);
/* NULL on failure. */
FT_Face be_open_font_file(FT_Library library, const char *path, FT_Long face_index);
/* Accepts NULL. */
void be_system_fonts_free(be_system_fonts *fonts);

#endif
