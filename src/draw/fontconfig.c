/* System fonts from fontconfig. */
#include <fontconfig/fontconfig.h>

#include "base/memory.h"
#include "draw/system_fonts.h"

#define LISTING_BYTES ((size_t)16 << 20)

struct be_system_fonts {
    FcConfig *config;
    FcFontSet *list; /* the closest match to regular sans-serif first */
    FT_Face *faces;  /* for each in the list; NULL until needed */
};

/* fontconfig can hang when an allocation fails, so it is started only if LISTING_BYTES can be allocated. */
static bool has_free_memory(void) {
    void *volatile block = malloc(LISTING_BYTES);
    const bool is_allocated = block;
    free(block);
    return is_allocated;
}

/* False if memory runs out. */
static bool list_fonts(be_system_fonts *fonts) {
    fonts->config = has_free_memory() ? FcConfigCreate() : NULL;
    if (!fonts->config)
        return false;
    /* FcInitLoadConfigAndFonts would print an error on a machine that has no configuration. */
    const bool loaded =
        FcConfigParseAndLoad(fonts->config, NULL, FcFalse) && FcConfigBuildFonts(fonts->config);
    FcPattern *pattern = FcNameParse((const FcChar8 *)"sans-serif:regular:roman:outline=true:color=false");
    FcResult result;
    if (loaded && pattern && FcConfigSubstitute(fonts->config, pattern, FcMatchPattern))
        fonts->list = FcFontSort(fonts->config, pattern, FcTrue, NULL, &result);
    if (pattern)
        FcPatternDestroy(pattern);
    if (fonts->list)
        fonts->faces = be_alloc_zero((size_t)fonts->list->nfont, sizeof *fonts->faces);
    return pattern && (!fonts->list || fonts->faces);
}

be_system_fonts *be_list_system_fonts(void) {
    be_system_fonts *fonts = be_alloc_zero(1, sizeof *fonts);
    if (fonts && list_fonts(fonts))
        return fonts;
    be_system_fonts_free(fonts);
    return NULL;
}

FT_Face be_open_font_file(FT_Library library, const char *path, FT_Long face_index) {
    FT_Face face;
    return FT_New_Face(library, path, face_index, &face) ? NULL : face;
}

static bool has_character(const FcPattern *font, uint32_t character) {
    FcCharSet *characters;
    return FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
           FcCharSetHasChar(characters, character);
}

static FT_Face open_face(FT_Library library, const FcPattern *font) {
    FcChar8 *path;
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    if (FcPatternGetString(font, FC_FILE, 0, &path) != FcResultMatch)
        return NULL;
    FT_Face face = be_open_font_file(library, (const char *)path, index);
    if (face)
        face->generic.data = path;
    return face;
}

FT_Face be_find_system_face(be_system_fonts *fonts, FT_Library library, uint32_t character) {
    for (int i = 0; fonts->faces && i < fonts->list->nfont; i++) {
        if (!has_character(fonts->list->fonts[i], character))
            continue;
        if (!fonts->faces[i])
            fonts->faces[i] = open_face(library, fonts->list->fonts[i]);
        if (fonts->faces[i] && FT_IS_SCALABLE(fonts->faces[i]))
            return fonts->faces[i];
    }
    return NULL;
}

void be_system_fonts_free(be_system_fonts *fonts) {
    if (!fonts)
        return;
    free(fonts->faces);
    if (fonts->list)
        FcFontSetDestroy(fonts->list);
    if (fonts->config)
        FcConfigDestroy(fonts->config);
    free(fonts);
}
