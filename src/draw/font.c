#include "draw/font.h"

#include <freetype/freetype.h>
#include <freetype/ftadvanc.h>
#include <freetype/ftmodapi.h>
#include <freetype/ftoutln.h>
#include <math.h>
#include <utf8proc.h>

#include "base/error.h"
#include "base/intern.h"
#include "base/notes.h"
#include "draw/system_fonts.h"

static const FT_Byte default_font[] = {
#embed BE_DEFAULT_FONT
};

#define SUBPIXELS 64 /* FreeType's unit of position */

struct be_font {
    struct FT_MemoryRec_ memory;
    FT_Library library;
    FT_Face face;
    be_system_fonts *system; /* NULL until needed */
    be_glyph *glyphs;
    size_t capacity;
    be_character_set missing_characters;
    be_intern mask_keys;
    be_glyph_mask **masks; /* for each key; may be NULL */
    size_t mask_capacity;
    bool failed;
};

/* When out of memory, FreeType continues without kerning or a renderer, so its allocations are checked here.
 */
static void *resize_block(FT_Memory memory, long, long size, void *block) {
    be_font *font = memory->user;
    void *resized = realloc(block, (size_t)size);
    font->failed |= !resized;
    return resized;
}

static void *allocate_block(FT_Memory memory, long size) {
    return resize_block(memory, 0, size, NULL);
}

static void free_block(FT_Memory, void *block) {
    free(block);
}

static bool load_default_font(be_font *font) {
    font->memory = (struct FT_MemoryRec_){font, allocate_block, free_block, resize_block};
    if (FT_New_Library(&font->memory, &font->library))
        return false;
    FT_Add_Default_Modules(font->library);
    return !font->failed &&
           !FT_New_Memory_Face(font->library, default_font, (FT_Long)sizeof default_font, 0, &font->face);
}

be_font *be_font_open(void) {
    be_font *font = be_alloc_zero(1, sizeof *font);
    if (font && load_default_font(font))
        return font;
    be_font_close(font);
    return NULL;
}

void be_font_close(be_font *font) {
    if (font) {
        be_system_fonts_free(font->system);
        FT_Done_Library(font->library);
        free(font->glyphs);
        for (size_t i = 0; i < font->mask_keys.count; i++)
            free(font->masks[i]);
        free(font->masks);
        be_intern_free(&font->mask_keys);
    }
    free(font);
}

bool be_font_has_failed(const be_font *font) {
    return font->failed;
}

static void add_character(be_character_set *set, uint32_t character) {
    for (size_t i = 0; i < set->count; i++)
        if (set->characters[i] == character)
            return;
    if (set->count < BE_COUNT(set->characters))
        set->characters[set->count++] = character;
}

void be_character_set_merge(be_character_set *set, const be_character_set *other) {
    for (size_t i = 0; i < other->count; i++)
        add_character(set, other->characters[i]);
}

be_character_advice be_describe_missing_characters(const be_character_set *set) {
    be_examples examples = {};
    for (size_t i = 0; i < set->count; i++) {
        char bytes[5] = "", example[24];
        utf8proc_encode_char((utf8proc_int32_t)set->characters[i], (uint8_t *)bytes);
        be_format(example, sizeof example, "%s (U+%04X)", bytes, set->characters[i]);
        be_examples_add(&examples, example);
    }
    be_character_advice advice;
    be_format(advice.text, sizeof advice.text,
              "empty boxes for characters that no installed font has: %s; install a font with them, such as "
              "fonts-noto-cjk or fonts-noto-core",
              examples.text);
    return advice;
}

be_character_set be_font_get_missing_characters(const be_font *font) {
    return font->missing_characters;
}

void *be_font_get_default_face(const be_font *font) {
    return font->face;
}

be_font *be_font_copy_face(const be_font *font, const void *face) {
    be_font *copy = be_font_open();
    if (!copy || face == font->face)
        return copy;
    const FT_FaceRec *original = face;
    copy->face = be_open_font_file(copy->library, original->generic.data, original->face_index);
    if (copy->face)
        return copy;
    be_font_close(copy);
    return NULL;
}

static FT_Face find_fallback_face(be_font *font, uint32_t character) {
    if (!font->system && !font->failed)
        font->system = be_list_system_fonts();
    font->failed |= !font->system;
    return font->system ? be_find_system_face(font->system, font->library, character) : NULL;
}

/* A character that no font has gets the default font's .notdef glyph. */
static be_glyph find_glyph(be_font *font, uint32_t character) {
    const unsigned index = FT_Get_Char_Index(font->face, character);
    FT_Face fallback = index ? NULL : find_fallback_face(font, character);
    if (!index && !fallback)
        add_character(&font->missing_characters, character);
    return fallback ? (be_glyph){.face = fallback, .index = FT_Get_Char_Index(fallback, character)}
                    : (be_glyph){.face = font->face, .index = index};
}

static double get_kerning(const be_glyph *left, const be_glyph *right) {
    FT_Face face = left->face;
    FT_Vector shift = {};
    if (face == right->face)
        FT_Get_Kerning(face, left->index, right->index, FT_KERNING_UNSCALED, &shift);
    return (double)shift.x / face->units_per_EM;
}

static double get_advance(const be_glyph *glyph) {
    FT_Face face = glyph->face;
    FT_Fixed units = 0;
    FT_Get_Advance(face, glyph->index, FT_LOAD_NO_SCALE, &units);
    return (double)units / face->units_per_EM;
}

be_glyph_run be_font_shape(be_font *font, const char *text) {
    static const be_glyph sentinel = {};
    be_glyph_run run = {};
    for (size_t offset = 0;; run.count++) {
        if (!BE_RESERVE(font->glyphs, font->capacity, run.count + 1)) {
            font->failed = true;
            return (be_glyph_run){.glyphs = &sentinel};
        }
        utf8proc_int32_t character;
        const utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text + offset, -1, &character);
        be_glyph *glyph = &font->glyphs[run.count];
        if (character <= 0) {
            *glyph = (be_glyph){.offset = offset, .x = run.width};
            run.glyphs = font->glyphs;
            return run;
        }
        *glyph = find_glyph(font, (uint32_t)character);
        glyph->offset = offset;
        glyph->x = run.width + (run.count ? get_kerning(glyph - 1, glyph) : 0);
        run.width = glyph->x + get_advance(glyph);
        offset += (size_t)size;
    }
}

typedef struct mask_key {
    FT_Face face;
    int64_t index;
    FT_Fixed em_x, em_y; /* from font units to subpixels, in 16.16 fixed point */
    FT_Pos offset_x, offset_y;
} mask_key;

static void store_spans(int y, int count, const FT_Span *spans, void *user) {
    be_glyph_mask *mask = user;
    uint8_t *row = mask->coverage + (ptrdiff_t)(y - mask->top) * mask->pitch;
    for (int i = 0; i < count; i++)
        memset(row + (spans[i].x - mask->left), spans[i].coverage, spans[i].len);
}

static be_glyph_mask *render_mask(be_font *font, const mask_key *key) {
    FT_Face face = key->face;
    if (FT_Load_Glyph(face, (FT_UInt)key->index, FT_LOAD_NO_SCALE) ||
        face->glyph->format != FT_GLYPH_FORMAT_OUTLINE)
        return NULL;
    FT_Outline *outline = &face->glyph->outline;
    /* The font's y points up. */
    FT_Outline_Transform(outline,
                         &(FT_Matrix){.xx = key->em_x, .xy = key->em_y, .yx = key->em_y, .yy = -key->em_x});
    FT_Outline_Translate(outline, key->offset_x, key->offset_y);
    FT_BBox box;
    FT_Outline_Get_CBox(outline, &box);
    box = (FT_BBox){box.xMin >> 6, box.yMin >> 6, (box.xMax + 63) >> 6, (box.yMax + 63) >> 6}; /* in pixels */
    const int width = (int)(box.xMax - box.xMin), height = (int)(box.yMax - box.yMin), pitch = width + 7;
    be_glyph_mask *mask = be_alloc_zero(1, sizeof *mask + (size_t)pitch * (size_t)height);
    font->failed |= !mask;
    if (!mask)
        return NULL;
    *mask = (be_glyph_mask){(int)box.xMin, (int)box.yMin, width, height, pitch};
    FT_Raster_Params parameters = {.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                                   .gray_spans = store_spans,
                                   .user = mask,
                                   .clip_box = box};
    FT_Outline_Render(font->library, outline, &parameters);
    return mask;
}

const be_glyph_mask *be_font_render_glyph(be_font *font, const be_glyph *glyph, be_point offset,
                                          be_point em) {
    FT_Face face = glyph->face;
    const double scale = 65536.0 * SUBPIXELS / face->units_per_EM;
    const mask_key key = {face,
                          glyph->index,
                          lround(em.x * scale),
                          lround(em.y * scale),
                          lround(offset.x * SUBPIXELS),
                          lround(offset.y * SUBPIXELS)};
    const size_t mask_count = font->mask_keys.count;
    const uint32_t index = BE_RESERVE(font->masks, font->mask_capacity, mask_count + 1)
                               ? be_intern_add(&font->mask_keys, (const char *)&key, sizeof key)
                               : BE_NONE;
    font->failed |= index == BE_NONE;
    if (index == mask_count)
        font->masks[index] = render_mask(font, &key);
    return index == BE_NONE ? NULL : font->masks[index];
}
