/* System fonts from the files of the font directories. */
#include <string.h>

#include "base/ascii.h"
#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"
#include "draw/system_fonts.h"

/* The regular sans-serif fonts of Windows, Chinese first. */
static const char *const preferred_files[] = {
    "msyh.ttc",   "msyh.ttf",    "msjh.ttc",    "YuGothR.ttc", "meiryo.ttc",   "malgun.ttf",   "simhei.ttf",
    "simsun.ttc", "segoeui.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf", "seguisym.ttf", "ebrima.ttf",
};

typedef struct font_file {
    const char *path;
    bool is_opened;
    FT_Face face; /* NULL if it cannot be opened */
} font_file;

struct be_system_fonts {
    font_file *files; /* in order of preference */
    size_t count, capacity;
    be_listing listings[2]; /* one for each directory */
};

static size_t get_preference_rank(const char *path) {
    size_t rank = 0;
    while (rank < BE_COUNT(preferred_files) && be_casecmp(be_get_basename(path), preferred_files[rank]) != 0)
        rank++;
    return rank;
}

static int compare_files(const void *first, const void *second) {
    const char *a = ((const font_file *)first)->path, *b = ((const font_file *)second)->path;
    const int order = (int)get_preference_rank(a) - (int)get_preference_rank(b);
    return order ? order : strcmp(a, b);
}

/* False if memory runs out. */
static bool add_directory(be_system_fonts *fonts, size_t index) {
    be_listing *listing = &fonts->listings[index];
    char directory[BE_PATH_CAPACITY];
    boxeval_error error = {};
    if (!be_os_get_font_directory(index, directory) || !be_list_directory(listing, directory, false, &error))
        return error.status != BOXEVAL_ERROR_MEMORY;
    if (!BE_RESERVE(fonts->files, fonts->capacity, fonts->count + listing->count))
        return false;
    for (size_t i = 0; i < listing->count; i++) {
        const char *path = listing->paths[i];
        if (be_path_has_extension(path, ".ttf") || be_path_has_extension(path, ".ttc") ||
            be_path_has_extension(path, ".otf"))
            fonts->files[fonts->count++] = (font_file){.path = path};
    }
    return true;
}

be_system_fonts *be_list_system_fonts(void) {
    be_system_fonts *fonts = be_alloc_zero(1, sizeof *fonts);
    if (!fonts || !add_directory(fonts, 0) || !add_directory(fonts, 1)) {
        be_system_fonts_free(fonts);
        return NULL;
    }
    if (fonts->count)
        qsort(fonts->files, fonts->count, sizeof *fonts->files, compare_files);
    return fonts;
}

/* A `count` of 0 is a seek, for which 0 means success. */
static unsigned long read_stream(FT_Stream stream, unsigned long offset, unsigned char *bytes,
                                 unsigned long count) {
    if (!count)
        return offset > stream->size;
    const ptrdiff_t read_count = be_os_read_at((int)stream->descriptor.value, bytes, count, offset);
    return (unsigned long)BE_MAX(read_count, 0);
}

static void close_stream(FT_Stream stream) {
    be_os_close((int)stream->descriptor.value);
    free(stream);
}

/* FT_New_Face cannot open a path with characters outside the system's code page. */
FT_Face be_open_font_file(FT_Library library, const char *path, FT_Long face_index) {
    be_file_status status;
    FT_Stream stream = be_os_stat(path, &status) ? malloc(sizeof *stream) : NULL;
    const int descriptor = stream ? be_os_open(path, BE_OPEN_READ) : -1;
    if (descriptor < 0) {
        free(stream);
        return NULL;
    }
    *stream = (FT_StreamRec){.size = (unsigned long)status.size,
                             .descriptor.value = descriptor,
                             .read = read_stream,
                             .close = close_stream};
    FT_Face face; /* FreeType closes the stream, also on failure */
    return FT_Open_Face(library, &(FT_Open_Args){.flags = FT_OPEN_STREAM, .stream = stream}, face_index,
                        &face)
               ? NULL
               : face;
}

FT_Face be_find_system_face(be_system_fonts *fonts, FT_Library library, uint32_t character) {
    for (size_t i = 0; i < fonts->count; i++) {
        font_file *file = &fonts->files[i];
        if (!file->is_opened)
            file->face = be_open_font_file(library, file->path, 0);
        file->is_opened = true;
        if (file->face && FT_IS_SCALABLE(file->face) && FT_Get_Char_Index(file->face, character)) {
            file->face->generic.data = (void *)file->path;
            return file->face;
        }
    }
    return NULL;
}

void be_system_fonts_free(be_system_fonts *fonts) {
    if (!fonts)
        return;
    for (size_t i = 0; i < BE_COUNT(fonts->listings); i++)
        be_listing_free(&fonts->listings[i]);
    free(fonts->files);
    free(fonts);
}
