#include "model/labels.h"

#include <math.h>

#include "base/ascii.h"
#include "base/localized_number.h"
#include "base/unicode.h"

#define MAX_EXACT_INTEGER 1e15
#define MAX_SYMBOL_BYTES 2 /* case is significant in letters and genotypes */

bool be_parse_label_number(const char *text, double *value) {
    double comma_value;
    if (!be_parse_localized_number(text, '.', value))
        return be_parse_localized_number(text, ',', value);
    if (be_parse_localized_number(text, ',', &comma_value) && comma_value != floor(comma_value))
        *value = comma_value;
    return true;
}

bool be_is_fraction(const char *text) {
    double value;
    return be_parse_label_number(text, &value) && value != floor(value);
}

/* Plain digits are kept unchanged: "007" may be a code. */
static const char *normalize_integer(const char *text, be_decimal *buffer) {
    double value;
    if (!strpbrk(text, ".,+") || !be_parse_label_number(text, &value) || value != floor(value) ||
        fabs(value) > MAX_EXACT_INTEGER)
        return text;
    *buffer = be_format_double(value + 0.0);
    return buffer->text;
}

be_boolean_label be_parse_boolean_label(const char *text) {
    be_decimal buffer;
    text = normalize_integer(text, &buffer);
    if (strcmp(text, "1") == 0 || be_casecmp(text, "true") == 0 || be_casecmp(text, "yes") == 0)
        return BE_LABEL_TRUE;
    if (strcmp(text, "0") == 0 || be_casecmp(text, "false") == 0 || be_casecmp(text, "no") == 0)
        return BE_LABEL_FALSE;
    return BE_LABEL_NOT_BOOLEAN;
}

/* The key that all spellings of one label share. The caller frees it; NULL if memory runs out. */
static char *make_key(const be_labels *labels, const char *text) {
    be_decimal buffer;
    text = normalize_integer(text, &buffer);
    const be_boolean_label boolean_label = be_parse_boolean_label(text);
    if (labels->are_boolean && boolean_label != BE_LABEL_NOT_BOOLEAN)
        return strdup(boolean_label == BE_LABEL_TRUE ? "1" : "0");
    const bool is_exact =
        labels->is_exact || (strlen(text) <= MAX_SYMBOL_BYTES && boolean_label == BE_LABEL_NOT_BOOLEAN);
    double value; /* a number keeps its sign */
    return is_exact                              ? strdup(text)
           : be_parse_label_number(text, &value) ? be_casefold(text)
                                                 : be_fold_class_name(text);
}

typedef struct label_entry {
    const char *name;
    double sort_value; /* infinite for text */
    uint32_t key;
} label_entry;

static int compare_entries(const void *first, const void *second) {
    const label_entry *a = first, *b = second;
    return a->sort_value != b->sort_value ? (a->sort_value > b->sort_value) - (a->sort_value < b->sort_value)
                                          : strcmp(a->name, b->name);
}

/* A label's name is its first spelling in the table. Returns its key's index, or BE_NONE. */
static uint32_t add_label(be_labels *labels, const char *spelling, label_entry *entries) {
    char *key = make_key(labels, spelling);
    const uint32_t index = key ? be_intern_add(&labels->keys, key, strlen(key)) : BE_NONE;
    be_decimal buffer;
    const char *name = normalize_integer(spelling, &buffer);
    if (index == labels->count) {
        label_entry *added = &entries[labels->count++];
        *added = (label_entry){be_arena_copy_string(&labels->arena, name, strlen(name)), 0, index};
        if (!be_parse_label_number(labels->are_boolean ? key : name, &added->sort_value))
            added->sort_value = INFINITY;
    } else if (index != BE_NONE && !labels->are_boolean && strcmp(name, entries[index].name) != 0) {
        be_examples_add(&labels->merged_variants, name);
    }
    free(key);
    return labels->arena.failed ? BE_NONE : index;
}

bool be_build_labels(be_labels *labels) {
    const size_t count = labels->spellings.count;
    label_entry *entries = be_arena_alloc(&labels->arena, count, sizeof *entries);
    labels->label_by_spelling = be_arena_alloc(&labels->arena, count, sizeof *labels->label_by_spelling);
    labels->label_by_key = be_arena_alloc(&labels->arena, count, sizeof *labels->label_by_key);
    labels->names = be_arena_alloc(&labels->arena, count, sizeof *labels->names);
    if (labels->arena.failed)
        return false;
    labels->are_boolean = true;
    for (size_t i = 0; labels->are_boolean && i < count; i++)
        labels->are_boolean =
            be_parse_boolean_label(labels->spellings.items[i].bytes) != BE_LABEL_NOT_BOOLEAN;
    for (size_t i = 0; i < count; i++)
        if ((labels->label_by_spelling[i] = add_label(labels, labels->spellings.items[i].bytes, entries)) ==
            BE_NONE)
            return false;
    qsort(entries, labels->count, sizeof *entries, compare_entries);
    for (uint32_t label = 0; label < labels->count; label++) {
        labels->names[label] = entries[label].name;
        labels->label_by_key[entries[label].key] = label;
    }
    for (size_t i = 0; i < count; i++)
        labels->label_by_spelling[i] = labels->label_by_key[labels->label_by_spelling[i]];
    return true;
}

void be_labels_free(be_labels *labels) {
    be_intern_free(&labels->spellings);
    be_intern_free(&labels->keys);
    be_arena_free(&labels->arena);
}

bool be_find_label(const be_labels *labels, const char *text, uint32_t *label) {
    char *key = make_key(labels, text);
    const uint32_t index = key ? be_intern_find(&labels->keys, key, strlen(key)) : BE_NONE;
    const bool ok = key != NULL;
    *label = index == BE_NONE ? BE_NONE : labels->label_by_key[index];
    free(key);
    return ok;
}

be_examples be_get_label_examples(const be_labels *labels) {
    be_examples examples = {};
    for (size_t label = 0; label < labels->count; label++)
        be_examples_add(&examples, labels->names[label]);
    return examples;
}
