/* Kerned, unhinted text: the embedded font, with system fonts as a fallback for the characters that it lacks.
 */
#ifndef BE_DRAW_FONT_H
#define BE_DRAW_FONT_H

#include "draw/canvas.h"

typedef struct be_font be_font; /* not thread-safe */

typedef struct be_glyph {
    void *face;
    unsigned index;
    size_t offset; /* of its character in the text */
    double x;      /* ems from the start */
} be_glyph;

/* `glyphs[count]` is a sentinel at the end of the text. Valid until the next be_font_shape. */
typedef struct be_glyph_run {
    const be_glyph *glyphs;
    size_t count;
    double width; /* ems */
} be_glyph_run;

/* The first few distinct characters of a sequence. Initialize with {}. */
typedef struct be_character_set {
    uint32_t characters[8];
    size_t count;
} be_character_set;

void be_character_set_merge(be_character_set *set, const be_character_set *other);

typedef struct be_character_advice {
    char text[400];
} be_character_advice;
/* "empty boxes for characters that no installed font has: ...", with the remedy. */
be_character_advice be_describe_missing_characters(const be_character_set *set);

/* NULL if memory runs out. */
be_font *be_font_open(void);
void be_font_close(be_font *font);
/* Whether memory ran out since it was opened. */
bool be_font_has_failed(const be_font *font);

/* The characters laid out so far that no font has. */
be_character_set be_font_get_missing_characters(const be_font *font);
void *be_font_get_default_face(const be_font *font);
/* Opens a font whose default face is a copy of a glyph's `face` in `font`. NULL on failure. */
be_font *be_font_copy_face(const be_font *font, const void *face);

/* Lays out one line of valid UTF-8. */
be_glyph_run be_font_shape(be_font *font, const char *text);

typedef struct be_glyph_mask {
    int left, top; /* relative to the pixel that contains the glyph's origin */
    int width, height;
    int pitch;          /* each row ends in at least 7 zeros, so that it can be read in vectors */
    uint8_t coverage[]; /* 0 to 255 */
} be_glyph_mask;

/* `offset` is the origin's position in its pixel, and `em` is one em along the baseline. The font owns and
 * caches the mask. NULL if the glyph has no outline, or memory runs out. */
const be_glyph_mask *be_font_render_glyph(be_font *font, const be_glyph *glyph, be_point offset, be_point em);

#endif
