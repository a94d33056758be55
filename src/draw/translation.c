#include "draw/translation.h"

#include <boxeval/plot_settings.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/source.h"
#include "base/string_buffer.h"
#include "base/unicode.h"

constexpr size_t MAX_VALUES = 4;
constexpr size_t PLACEHOLDER_LENGTH = sizeof "{1}" - 1;
constexpr unsigned MAX_DEPTH = 2; /* of values that match a key themselves, such as "IoU 0.5" */

/* Of two keys with placeholders that match the same text, the more specific one comes first. */
// clang-format off
static const char *const keys[] = {
    /* Axes */
    "Precision", "Recall", "Confidence", "F1", "AP", "mAP", "Change in AP", "False positive rate",
    "Recall (true positive rate)", "False positives per image", "Miss rate", "Predictions", "True", "Predicted",
    "True (the {1} most confused of {2} classes)", "Count", "Fraction of the true class",
    "mAP gained by fixing this type alone", "Labeled keypoints (%)", "NMS threshold ({1})", "Metric",
    "{1}; the worst {2} of {3}",
    /* Legends and names */
    "all classes", "all classes (micro)", "all images", "n/a", "Highest AP", "Lowest AP", "Weakest",
    "{1} of {2} others", "{1} others", "… {1} more …", "confidence {1}", "threshold {1}", "predicted labels",
    "classifier", "chance", "AUC", "Log-average", "Log-average miss rate", "F1 at the marker", "AP at {1}",
    "Precision at {1}", "Recall at {1}", "F1 at {1}", "all sizes", "small", "medium",
    "large", "area {1} to {2}", "precision", "overconfident", "underconfident", "at mean score", "calibrated",
    "classification", "localization", "both", "duplicate", "background", "missed",
    "good", "jitter", "inversion", "swap", "miss", "PCK", "Error", "At the best pair", "NMS {1}, confidence {2}",
    "best", "tied with best", "worse", "not tested",
    /* Titles */
    "Box", "Mask", "Boundary", "Pose", "Rotated box",
    "Precision–confidence curve", "Recall–confidence curve", "F1–confidence curve", "Precision–recall curve",
    "Precision–recall curves", "F1–confidence curves", "Precision–recall curves by threshold",
    "Precision–recall curves by size", "Confusion matrix", "Confusion matrix, normalized by true class",
    "AP by class", "mAP by slice", "mAP lost to each error type", "Reliability diagram", "Errors by keypoint",
    "ROC curve", "FROC curve", "Image-level ROC curve", "Miss rate against false positives per image",
    "Metrics against the NMS threshold", "{1} by run",
    "{1} against {2}",
    /* Subtitles */
    "Mean of {1} class at {2}.", "Mean of {1} classes at {2}.", "Mean of {1} class.", "Mean of {1} classes.",
    "{1} class at {2}.", "{1} classes at {2}.", "{1} image at {2}.", "{1} images at {2}.",
    "{1} sample.", "{1} samples.", "No predictions.", "Markers are the operating points.",
    "Operating point: confidence {1}, precision {2}, recall {3}, F1 {4}.",
    "Operating point: FPPI {1}, recall {2}.", "Operating point: FPR {1}, recall {2}.",
    "An image's score is its highest for a class.",
    "The false positive rate is undefined, because every image has objects of every class.",
    "Accuracy {1}, macro precision {2}, macro recall {3}.", "Accuracy {1}, precision {2}, recall {3}.",
    "At confidence {1} and {2}", "{1} protocol, {2} to {3}", "{1} protocol, {2}",
    "TIDE averaged over {1} to {2}, from mAP {3}", "TIDE at {1}, from mAP {2}",
    "ECE {1} and MCE {2} at {3}, over scores from {4}", "Needs predictions with scores from 0 to 1",
    "95% intervals from {1} resamples of the images.", "95% intervals from {1} resamples of the groups.",
    "Gray changes are not significant.", "At each threshold, the confidence is the same.",
    "At each threshold, the confidence is chosen for {1}.", "the best F{1}", "the minimum cost ({1} per FP, {2} per FN)",
    "{1} of at least {2}", "{1} of at most {2}", "The legend is ordered by {1}.",
    "Saved reports have no curve ({1} of {2} runs).", "The best run is one of them.",
    "{1} runs; higher is better.", "{1} runs; lower is better.", "{1} run; higher is better.", "{1} run; lower is better.",
    "Ties are from {1} paired resamples of the images, at the 95% level.",
    "Ties are from {1} paired resamples of the groups, at the 95% level.",
    "{1} of {2} objects matched at OKS {3}; PCK at {4} of the longer box side; mean error in pixels",
    /* Thresholds */
    "IoU", "mask IoU", "boundary IoU", "rotated IoU", "ProbIoU", "OKS",
    "IoU {1}", "mask IoU {1}", "boundary IoU {1}", "rotated IoU {1}", "ProbIoU {1}", "OKS {1}",
};
// clang-format on

const char *boxeval_get_plot_label_key(size_t index) {
    return index < BE_COUNT(keys) ? keys[index] : NULL;
}

typedef struct text_span {
    const char *bytes;
    size_t length;
} text_span;

/* BE_COUNT(keys) if there is no such key. */
static size_t find_key(text_span text) {
    size_t index = 0;
    while (index < BE_COUNT(keys) &&
           (strlen(keys[index]) != text.length || memcmp(keys[index], text.bytes, text.length) != 0))
        index++;
    return index;
}

/* The number of the placeholder that `text` starts with, or 0. */
static size_t parse_placeholder(const char *text) {
    return text[0] == '{' && text[1] >= '1' && text[1] <= '9' && text[2] == '}' ? (size_t)(text[1] - '0') : 0;
}

bool be_add_translation(be_translations *translations, const char *assignment, be_arena *arena,
                        boxeval_error *error) {
    const size_t key_length = strcspn(assignment, "="), index = find_key((text_span){assignment, key_length});
    if (!assignment[key_length])
        return be_fail_usage(error, "expected KEY=TEXT, as in Recall=Rappel, not \"%.80s\"", assignment);
    if (index == BE_COUNT(keys))
        return be_fail_usage(
            error, "no plot has the label \"%.*s\"; `boxeval --generate plot-labels` lists the keys",
            (int)BE_MIN(key_length, 80), assignment);
    const char *text = assignment + key_length + 1;
    if (strlen(text) > BE_MAX_NAME_BYTES || !be_is_utf8(text, strlen(text)))
        return be_fail_usage(error, "the text for \"%s\" must be UTF-8 of at most %d bytes", keys[index],
                             BE_MAX_NAME_BYTES);
    for (const char *cursor = text; *cursor; cursor++)
        if (parse_placeholder(cursor) && !strstr(keys[index], (const char[]){'{', cursor[1], '\0'}))
            return be_fail_usage(error, "the label \"%s\" has no value %.3s", keys[index], cursor);
    if (!translations->texts)
        translations->texts = be_arena_alloc_zero(arena, BE_COUNT(keys), sizeof *translations->texts);
    if (translations->texts)
        translations->texts[index] = be_arena_copy_string(arena, text, strlen(text));
    return !arena->failed || be_fail_memory(error);
}

bool be_read_translations(be_translations *translations, const char *path, be_arena *arena,
                          boxeval_error *error) {
    be_window file = {};
    bool ok = be_read_file(&file, path, error) &&
              (strlen(file.bytes) == file.length ||
               be_fail_usage(error, "%s contains a NUL byte; expected lines of KEY=TEXT", path));
    char *remainder = file.bytes, *line;
    for (size_t number = 1; ok && (line = be_split_line(&remainder)); number++) {
        line = be_trim(line);
        ok = !*line || *line == '#' || be_add_translation(translations, line, arena, error) ||
             be_fail_at(error, "%s:%zu", path, number);
    }
    be_window_free(&file);
    return ok;
}

/* The offset of `pattern` in `text`, or its length. */
static size_t find_text(text_span text, const char *pattern, size_t length) {
    for (size_t offset = 0; offset + length <= text.length; offset++)
        if (memcmp(text.bytes + offset, pattern, length) == 0)
            return offset;
    return text.length;
}

static text_span skip_bytes(text_span text, size_t count) {
    return (text_span){text.bytes + count, text.length - count};
}

/* A value ends at the first occurrence of the literal after it, and the last at the key's suffix. */
static bool match_key(const char *key, text_span text, text_span values[static MAX_VALUES]) {
    for (size_t count = 0;; count++) {
        const size_t literal_length = strcspn(key, "{");
        const bool is_last = !key[literal_length];
        if (literal_length > text.length)
            return false;
        const size_t offset = !count    ? 0
                              : is_last ? text.length - literal_length
                                        : find_text(text, key, literal_length);
        if (offset + literal_length > text.length || memcmp(text.bytes + offset, key, literal_length) != 0)
            return false;
        if (count)
            values[count - 1] = (text_span){text.bytes, offset};
        if (is_last)
            return count > 0;
        text = skip_bytes(text, offset + literal_length);
        key += literal_length + PLACEHOLDER_LENGTH;
    }
}

/* Translates text that is one key. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH levels
static void append_phrase(be_string_buffer *result, const be_translations *translations, text_span text,
                          unsigned depth) {
    text_span values[MAX_VALUES] = {};
    size_t index = find_key(text);
    if (index == BE_COUNT(keys) && depth < MAX_DEPTH)
        for (index = 0; index < BE_COUNT(keys) && !match_key(keys[index], text, values);)
            index++;
    if (index == BE_COUNT(keys)) {
        be_string_append_bytes(result, text.bytes, text.length);
        return;
    }
    for (const char *cursor = translations->texts[index] ? translations->texts[index] : keys[index];
         *cursor;) {
        const size_t number = parse_placeholder(cursor);
        if (number && values[number - 1].bytes)
            append_phrase(result, translations, values[number - 1], depth + 1);
        else
            be_string_append_bytes(result, cursor, number ? PLACEHOLDER_LENGTH : 1);
        cursor += number ? PLACEHOLDER_LENGTH : 1;
    }
}

/* A title can start with an IoU type and end with a scope, and a subtitle can have several sentences. */
static text_span split_phrase(text_span text, size_t *separator_length) {
    const text_span prefix = {text.bytes, find_text(text, ": ", 2)};
    const size_t scope = find_text(text, BE_TITLE_SCOPE_SEPARATOR, strlen(BE_TITLE_SCOPE_SEPARATOR)),
                 period = find_text(text, ". ", 2);
    const bool has_prefix = prefix.length < text.length && find_key(prefix) < BE_COUNT(keys);
    *separator_length = has_prefix       ? 2
                        : scope < period ? strlen(BE_TITLE_SCOPE_SEPARATOR)
                                         : period < text.length;
    return has_prefix ? prefix : (text_span){text.bytes, scope <= period ? scope : period + 1};
}

const char *be_translate(const be_translations *translations, const char *text, be_arena *arena) {
    if (!translations->texts || !text)
        return text;
    be_string_buffer result = {};
    for (text_span remainder = {text, strlen(text)}; remainder.length;) {
        size_t separator_length;
        const text_span phrase = split_phrase(remainder, &separator_length);
        append_phrase(&result, translations, phrase, 0);
        be_string_append_bytes(&result, phrase.bytes + phrase.length, separator_length);
        remainder = skip_bytes(remainder, phrase.length + separator_length);
    }
    const char *copy = be_arena_copy_string(arena, be_string_get(&result), result.length);
    arena->failed |= result.failed;
    be_string_free(&result);
    return copy ? copy : text;
}
