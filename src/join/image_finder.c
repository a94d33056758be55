#include "join/image_finder.h"

#include <ctype.h>

#include "base/path.h"
#include "base/unicode.h"

constexpr size_t MAX_SUFFIX_DEPTH = 8; /* directories */
constexpr size_t PREFETCH_IMAGES = 8;

typedef enum table {
    IDS,
    NAMES,
    NAME_SUFFIXES,
    FOLDED_NAME_SUFFIXES,
    STEMS,
    STEM_SUFFIXES,
    FOLDED_STEM_SUFFIXES,
    FLAT_STEMS, /* a/1.jpg as a_1 */
    NUMBERS,    /* 0127.jpg as 127 */
} table;

/* The suffixes of a/b/c are a/b/c, b/c and c. */
static const struct {
    bool folded, has_suffixes;
} forms[BE_IMAGE_TABLE_COUNT] = {
    [NAME_SUFFIXES] = {false, true}, [FOLDED_NAME_SUFFIXES] = {true, true},
    [STEM_SUFFIXES] = {false, true}, [FOLDED_STEM_SUFFIXES] = {true, true},
    [FLAT_STEMS] = {true, true},
};

static const be_image_match no_match = {BE_NONE, 0};

/* The end of "frame.001" is not an extension. */
static size_t get_stem_length(const char *name) {
    const char *extension = be_get_extension(name);
    const bool is_extension = *extension && isascii(extension[1]) && isalpha(extension[1]) &&
                              (strlen(extension) <= 5 || be_path_is_image(name));
    return is_extension ? (size_t)(extension - name) : strlen(name);
}

static char *make_key(const char *text, bool strip_extension, bool folded) {
    char *key = folded ? be_casefold(text) : strdup(text);
    if (key && strip_extension)
        key[get_stem_length(key)] = '\0';
    for (char *at = key; at && (at = strchr(at, '\\'));)
        *at = '/';
    return key;
}

static const char *skip_leading_zeros(const char *digits) {
    while (digits[0] == '0' && be_is_digit(digits[1]))
        digits++;
    return digits;
}

static void add_suffixes(be_lookup *lookup, char *key, bool flatten, uint32_t image) {
    for (size_t at = strlen(key), depth = 0; at && depth < MAX_SUFFIX_DEPTH; at--)
        if (key[at - 1] == '/') {
            be_lookup_add(lookup, key + at, image);
            key[at - 1] = flatten ? '_' : '/';
            depth++;
        }
}

static void add_text(be_image_finder *finder, table kind, const char *text, bool strip_extension,
                     uint32_t image) {
    be_lookup *lookup = &finder->tables[kind];
    if (!text || (kind == NUMBERS && !be_is_digit(*be_get_basename(text))))
        return;
    char *key = make_key(text, strip_extension, forms[kind].folded);
    if (!key) {
        finder->failed = true;
        return;
    }
    if (forms[kind].has_suffixes)
        add_suffixes(lookup, key, kind == FLAT_STEMS, image);
    if (kind != NUMBERS)
        be_lookup_add(lookup, key, image);
    else if (be_is_digits(be_get_basename(key)))
        be_lookup_add(lookup, skip_leading_zeros(be_get_basename(key)), image);
    free(key);
}

static const be_lookup *get_table(be_image_finder *finder, table kind) {
    for (uint32_t i = 0; !finder->is_built[kind] && i < finder->count; i++) {
        const be_image *image = &finder->images[i];
        /* The images are sorted by id, and their strings are in file order. */
        const be_image *later = &finder->images[BE_MIN(i + PREFETCH_IMAGES, finder->count - 1)];
        __builtin_prefetch(kind == IDS ? later->id : later->name);
        if (kind == IDS) {
            be_lookup_add(&finder->tables[IDS], image->id, i);
            continue;
        }
        add_text(finder, kind, image->name, kind >= STEMS, i);
        if (kind >= STEMS)
            add_text(finder, kind, image->name || image->stem ? image->stem : image->id, false, i);
    }
    finder->is_built[kind] = true;
    finder->failed |= finder->tables[kind].failed;
    return &finder->tables[kind];
}

/* The longest suffix of the text that the table contains. */
static be_image_match search_table(be_image_finder *finder, table kind, const char *text,
                                   bool strip_extension) {
    const be_lookup *lookup = get_table(finder, kind);
    if (!lookup->keys.count)
        return no_match;
    char *key = make_key(text, strip_extension, forms[kind].folded);
    finder->failed |= !key;
    be_image_match match = no_match;
    for (const char *suffix = key; suffix && match.image == BE_NONE;) {
        match = (be_image_match){be_lookup_find(lookup, suffix), (uint32_t)strlen(suffix)};
        suffix = forms[kind].has_suffixes ? strchr(suffix, '/') : NULL;
        suffix = suffix ? suffix + 1 : NULL;
    }
    free(key);
    return match;
}

/* Tries successively looser tables until exactly one image matches. */
static be_image_match search_tables(be_image_finder *finder, be_image_match best, table first, table last,
                                    const char *text, bool strip_extension) {
    for (table kind = first; kind <= last && !be_is_valid_index(best.image); kind++) {
        const be_image_match match = search_table(finder, kind, text, strip_extension);
        best = match.image == BE_NONE ? best : match;
    }
    return best;
}

static be_image_match find_name(be_image_finder *finder, const char *name) {
    const bool is_full_path = finder->directories_given;
    be_image_match match = search_tables(finder, no_match, is_full_path ? NAMES : NAME_SUFFIXES,
                                         FOLDED_NAME_SUFFIXES, name, false);
    if (match.image == BE_NONE) /* the stem of a.jpg.png */
        match = search_table(finder, STEM_SUFFIXES, name, false);
    if (match.image == BE_NONE)
        match = search_tables(finder, match, is_full_path ? STEMS : STEM_SUFFIXES, FLAT_STEMS, name, true);
    return match;
}

static be_image_match find_number(be_image_finder *finder, const char *digits) {
    return (be_image_match){be_lookup_find(get_table(finder, NUMBERS), skip_leading_zeros(digits)), 0};
}

static be_image_match find_stem(be_image_finder *finder, const char *stem, bool is_full_path) {
    be_image_match match =
        search_tables(finder, no_match, is_full_path ? STEMS : STEM_SUFFIXES, FLAT_STEMS, stem, false);
    if (match.image == BE_NONE && be_path_is_image(stem))
        match = find_name(finder, stem);
    if (match.image == BE_NONE)
        match = search_tables(finder, match, NAME_SUFFIXES, NAME_SUFFIXES, stem, false);
    return match.image == BE_NONE && be_is_digits(stem) ? find_number(finder, stem) : match;
}

be_image_match be_find_image_id(be_image_finder *finder, const char *id) {
    return (be_image_match){be_lookup_find(get_table(finder, IDS), id), 0};
}

be_image_match be_find_image_file(be_image_finder *finder, const be_image *query) {
    if (query->name) {
        const be_image_match match = find_name(finder, query->name);
        const be_image_match stem_match =
            query->stem && !be_is_valid_index(match.image) ? find_stem(finder, query->stem, false) : no_match;
        return be_is_valid_index(stem_match.image) ? stem_match : match;
    }
    if (query->stem)
        return find_stem(finder, query->stem, true);
    /* An integer has lost its leading zeros, so 7 is no closer to 7.jpg than to 007.png. */
    if (!query->id_is_text && be_is_digits(query->id))
        return find_number(finder, query->id);
    return find_stem(finder, query->id, finder->directories_given);
}

uint32_t be_find_typed_image(be_image_finder *finder, const char *entry) {
    const uint32_t by_id = be_find_image_id(finder, entry).image;
    if (by_id != BE_NONE)
        return by_id;
    return (be_path_is_image(entry) ? find_name(finder, entry) : find_stem(finder, entry, true)).image;
}

bool be_is_same_file_name(be_image_finder *finder, const char *a, const char *b) {
    char *first = make_key(a, false, true), *second = make_key(b, false, true);
    finder->failed |= !first || !second;
    const bool is_same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return is_same;
}

void be_image_finder_free(be_image_finder *finder) {
    for (size_t i = 0; i < BE_IMAGE_TABLE_COUNT; i++)
        be_lookup_free(&finder->tables[i]);
}

bool be_is_named_by_id(const be_image *image) {
    if (!image->name || !image->id)
        return false;
    const char *base = skip_leading_zeros(be_get_basename(image->name)), *id = skip_leading_zeros(image->id);
    return strncmp(base, id, strlen(id)) == 0 && get_stem_length(base) == strlen(id);
}

char *be_make_short_name(const be_image *image) {
    return make_key(be_get_basename(be_get_image_label(image)), image->name != NULL, true);
}
