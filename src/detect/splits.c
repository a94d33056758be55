#include "detect/splits.h"

#include <string.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "detect/column_names.h"

const char *const be_split_names[BE_SPLIT_COUNT] = {"val", "valid", "validation", "test", "train", "minival"};

#define MAX_SYNONYMS 3
static const char *const synonyms[][MAX_SYNONYMS] = {
    {"val", "valid", "validation"}, {"test", "testing"}, {"train", "training"}, {"trainval"}, {"minival"}};

const char *be_find_split_word(const char *word, size_t length) {
    for (size_t kind = 0; kind < BE_COUNT(synonyms); kind++)
        for (size_t i = 0; i < MAX_SYNONYMS && synonyms[kind][i]; i++)
            if (strlen(synonyms[kind][i]) == length && be_ncasecmp(word, synonyms[kind][i], length) == 0)
                return synonyms[kind][0];
    return NULL;
}

static bool is_validation(const char *name) {
    return be_find_split_word(name, strlen(name)) == synonyms[0][0];
}

bool be_is_requested_split(const char *name, const char *requested) {
    return !requested || is_validation(requested) ? is_validation(name) : be_casecmp(name, requested) == 0;
}

bool be_is_train_or_val(const char *name) {
    const char *kind = be_find_split_word(name, strlen(name));
    return kind && (is_validation(kind) || strcmp(kind, "train") == 0);
}

static bool is_letter(char byte) {
    return be_to_lower(byte) >= 'a' && be_to_lower(byte) <= 'z';
}

const char *be_find_split_kind(const char *name, size_t length) {
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && is_letter(name[end]))
            end++;
        const size_t suffix_length = strlen("set");
        const bool has_suffix =
            end - start > suffix_length && be_ncasecmp(name + end - suffix_length, "set", suffix_length) == 0;
        const char *kind = be_find_split_word(name + start, end - start - (has_suffix ? suffix_length : 0));
        if (kind)
            return kind;
    }
    return NULL;
}

bool be_refers_to_split(const char *name, const char *requested) {
    const char *kind = be_find_split_word(requested, strlen(requested));
    return kind ? be_find_split_kind(name, strlen(name)) == kind : be_casecmp(name, requested) == 0;
}

void be_compare_split_name(be_split_choice *choice, const char *name, size_t index, const char *requested) {
    const be_name_evidence evidence = requested && strcmp(name, requested) == 0 ? BE_NAME_EXACT
                                      : be_is_requested_split(name, requested)  ? BE_NAME_SYNONYM
                                      : be_refers_to_split(name, requested ? requested : "val")
                                          ? BE_NAME_CONTAINS
                                          : BE_NAME_UNRELATED;
    if (evidence > choice->evidence)
        *choice = (be_split_choice){index, 0, evidence};
    choice->match_count += evidence && evidence == choice->evidence;
}

void be_add_split_kind(be_split_kinds *kinds, const char *kind) {
    kinds->has_several |= kind && kinds->first && kind != kinds->first;
    kinds->first = kinds->first ? kinds->first : kind;
}

/* One name that merely contains a split's, such as "test_track", is not evidence. Neither is one split's name
 * inside a split's directory: COCO has a class "train". */
bool be_has_split_directories(const be_directory_statistics *children, const char *parent_name,
                              bool is_requested) {
    const bool is_inside_split = be_find_split_word(parent_name, strlen(parent_name));
    return children->has_data && (children->kinds.has_several ||
                                  (is_inside_split ? children->has_split_word && children->has_validation
                                                   : children->has_split_word || is_requested));
}

/* Digits may follow a name, as in "val2017". */
bool be_add_split_value(be_split_column *column, const char *value, const char *requested) {
    const size_t length = strcspn(value, "0123456789");
    const char *kind =
        value[length + strspn(value + length, "0123456789")] ? NULL : be_find_split_word(value, length);
    be_add_split_kind(&column->kinds, kind);
    column->has_other_value |= !kind && *value;
    column->has_requested_value |= requested && be_casecmp(value, requested) == 0;
    return column->has_suggestive_name || length || !*value || column->kinds.first;
}

/* 0, 1, or 2 for several. */
static unsigned count_column_splits(const be_split_column *column) {
    if (column->kinds.has_several)
        return 2;
    return column->has_suggestive_name && (column->kinds.first || column->has_requested_value)
               ? 1U + column->has_other_value
               : 0;
}

be_split_column_choice be_choose_split_column(const be_split_column *columns, size_t count) {
    be_split_column_choice choice = {BE_NO_COLUMN, BE_NO_COLUMN};
    unsigned max_split_count = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned split_count = count_column_splits(&columns[i]);
        if (split_count > 1 && max_split_count > 1)
            return (be_split_column_choice){choice.column, columns[i].column};
        choice.column = split_count > max_split_count ? columns[i].column : choice.column;
        max_split_count = BE_MAX(max_split_count, split_count);
    }
    return choice;
}
