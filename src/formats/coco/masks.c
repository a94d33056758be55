/* The scanner has validated the syntax of every value here. */
#include "formats/coco/masks.h"

#include <math.h>

#include "base/error.h"
#include "base/simd.h"

#define POLYGON_HINT "write polygons as [[x1, y1, x2, y2, ...], ...]"
#define RLE_HINT "write {\"size\": [height, width], \"counts\": ...}"

static be_json_value get_value(const char *cursor) {
    be_json_syntax_error ignored_error;
    return (be_json_value){cursor, (size_t)(be_json_skip_baseline(cursor, 0, &ignored_error) - cursor)};
}

/* From the end of an element or member to the next one, or to the closing bracket. */
BE_INLINE const char *skip_separator(const char *cursor) {
    if (BE_LIKELY(*cursor == ','))
        return be_json_skip_space(cursor + 1);
    cursor = be_json_skip_space(cursor);
    return *cursor == ',' ? be_json_skip_space(cursor + 1) : cursor;
}

/* Returns the end of a number, bare or quoted, or NULL for any other value. */
BE_INLINE const char *parse_number(const char *cursor, double *number) {
    const char *end = be_scan_double(cursor, number);
    if (BE_LIKELY(end))
        return end;
    const be_json_value value = get_value(cursor);
    return be_json_to_double(value, number) ? cursor + value.length : NULL;
}

/* Appends the numbers of the array at `cursor`, whose elements may be [x, y] pairs. Returns its end, or NULL
 * after an error. */
static const char *append_coordinates(be_coco_mask_reader *reader, const char *cursor, bool is_pair,
                                      boxeval_error *error) {
    for (cursor = be_json_skip_space(cursor + 1); *cursor != ']'; cursor = skip_separator(cursor)) {
        const char *start = cursor;
        const size_t count = reader->value_count;
        if (count > 3 * (size_t)BE_MAX_MASK_VERTICES) {
            (void)be_fail(
                error,
                "the mask has more than %d polygon vertices, which is the limit; simplify it, or write RLE",
                BE_MAX_MASK_VERTICES);
            return NULL;
        }
        if (BE_UNLIKELY(*start == '[' && !is_pair)) {
            if (!(cursor = append_coordinates(reader, start, true, error)))
                return NULL;
            cursor = reader->value_count == count + 2 ? cursor : NULL;
        } else if (BE_RESERVE(reader->values, reader->value_capacity, count + 1)) {
            cursor = parse_number(start, &reader->values[reader->value_count++]);
        } else {
            (void)be_fail_memory(error);
            return NULL;
        }
        if (BE_UNLIKELY(!cursor)) {
            (void)be_fail(
                error,
                "a polygon of \"segmentation\" contains %.*s, which is not a finite number; " POLYGON_HINT,
                BE_JSON_FORMAT_ARGS(get_value(start)));
            return NULL;
        }
    }
    return cursor + 1;
}

/* Appends one part in the layout of be_polygons. Returns the array's end, or NULL after an error. */
static const char *append_part(be_coco_mask_reader *reader, const char *cursor, uint8_t *flags,
                               boxeval_error *error) {
    const size_t offset = reader->value_count++;
    if (!BE_RESERVE(reader->values, reader->value_capacity, reader->value_count)) {
        (void)be_fail_memory(error);
        return NULL;
    }
    cursor = append_coordinates(reader, cursor, false, error);
    const size_t number_count = reader->value_count - offset - 1, vertex_count = number_count / 2;
    *flags |= number_count % 2 ? BE_SHAPE_HAS_ODD_PART : 0;
    reader->values[offset] = (double)vertex_count;
    reader->value_count -= number_count % 2;
    return cursor;
}

/* Leaves `value_count` at 0 if there is no coordinate. */
static bool parse_polygons(be_coco_mask_reader *reader, const char *array, uint8_t *flags,
                           boxeval_error *error) {
    const char *cursor = be_json_skip_space(array + 1);
    size_t part_count = 0, point_count = 0;
    for (reader->value_count = 0; *cursor == '['; cursor = skip_separator(cursor), part_count++) {
        const size_t offset = reader->value_count;
        if (!(cursor = append_part(reader, cursor, flags, error)))
            return false;
        point_count += reader->values[offset] == 1;
    }
    const bool is_odd = *flags & BE_SHAPE_HAS_ODD_PART;
    if (*cursor == '{')
        return be_fail(
            error,
            "\"segmentation\" is a list of RLEs or other objects; merge them into one mask, and " RLE_HINT);
    if (*cursor == ']' && (part_count < 3 || point_count < part_count || is_odd)) {
        reader->value_count = reader->value_count == part_count && !is_odd ? 0 : reader->value_count;
        return true;
    }
    if (*cursor != ']' && part_count)
        return be_fail(error, "\"segmentation\" contains %.*s beside polygons; " POLYGON_HINT,
                       BE_JSON_FORMAT_ARGS(get_value(cursor)));
    /* One polygon without the outer list: its numbers, or its [x, y] pairs. */
    reader->value_count = 0;
    return append_part(reader, array, flags, error) &&
           ((reader->values[0] >= 3 && !(*flags & BE_SHAPE_HAS_ODD_PART)) ||
            be_fail(error, "\"segmentation\" is a flat list, and not one of 3 or more vertices; " POLYGON_HINT
                           ", or for RLE " RLE_HINT));
}

/* Copies the bytes before the next quote or backslash of padded text, and up to two vectors more. Returns
 * their count. */
BE_INLINE size_t copy_literal(char *output, const char *cursor) {
    for (size_t length = 0;; length += 2 * BE_VECTOR_BYTES) {
        uint64_t delimiters = 0;
        for (size_t offset = 0; offset < 2 * BE_VECTOR_BYTES; offset += BE_VECTOR_BYTES) {
            const be_bytes bytes = be_load_bytes(cursor + length + offset);
            memcpy(output + length + offset, &bytes, sizeof bytes);
            delimiters |= be_pack_byte_mask((bytes == '"') | (bytes == '\\')) << offset;
        }
        if (delimiters)
            return length + (size_t)__builtin_ctzll(delimiters);
    }
}

/* Copies the content of the string at `cursor` to `string`, which is padded. Returns the string's end. */
static const char *unescape_string(char *string, const char *cursor, size_t *length) {
    char *output = string;
    for (cursor++;;) {
        const size_t literal_length = copy_literal(output, cursor);
        const char *escape = cursor + literal_length;
        output += literal_length;
        if (*escape == '"') {
            *length = (size_t)(output - string);
            return escape + 1;
        }
        const size_t escape_length = escape[1] == 'u' ? 6 : 2;
        cursor = escape + escape_length;
        *output++ = '\\';
        if (BE_UNLIKELY(escape[1] != '\\')) { /* some encoders escape '<', '=' and '>' */
            char quoted[BE_PADDING] = "\"";
            be_json_text text;
            memcpy(quoted + 1, escape, escape_length);
            be_json_to_text((be_json_value){quoted, escape_length + 2}, &text);
            output[-1] = text.bytes[0];
        }
    }
}

static bool parse_size(const char *array, be_mask_size *size, boxeval_error *error) {
    double sides[2];
    const char *cursor = *array == '[' ? be_json_skip_space(array + 1) : NULL;
    for (size_t i = 0; cursor && i < 2; i++) {
        cursor = *cursor == ']' ? NULL : parse_number(cursor, &sides[i]);
        cursor = cursor ? skip_separator(cursor) : NULL;
    }
    if (!cursor || *cursor != ']' || !(sides[0] > 0 && sides[1] > 0))
        return be_fail(error, "RLE \"size\" is %.*s; write two positive integers: [height, width]",
                       BE_JSON_FORMAT_ARGS(get_value(array)));
    return be_make_mask_size(sides[0], sides[1], size, error);
}

static bool parse_run_lengths(be_runs *runs, be_mask_size size, const char *array, boxeval_error *error) {
    be_run_decoder decoder = be_begin_runs(runs, size);
    for (const char *cursor = be_json_skip_space(array + 1); *cursor != ']';) {
        double length;
        const char *end = parse_number(cursor, &length);
        if (!end || !(fabs(length) <= BE_MAX_COORDINATE) || length != (double)(int64_t)length)
            return be_fail(error, "RLE \"counts\" contains %.*s; write run lengths as non-negative integers",
                           BE_JSON_FORMAT_ARGS(get_value(cursor)));
        if (!be_append_run(&decoder, (int64_t)length, error))
            return false;
        cursor = skip_separator(end);
    }
    return be_end_runs(&decoder, error);
}

typedef enum rle_key : uint8_t {
    KEY_OTHER,
    KEY_SIZE,
    KEY_COUNTS,
} rle_key;

/* Returns the start of the member's value. */
BE_INLINE const char *read_rle_key(const char *cursor, rle_key *key) {
    *key = memcmp(cursor, "\"size\"", strlen("\"size\"")) == 0       ? KEY_SIZE
           : memcmp(cursor, "\"counts\"", strlen("\"counts\"")) == 0 ? KEY_COUNTS
                                                                     : KEY_OTHER;
    cursor += *key == KEY_SIZE     ? strlen("\"size\"")
              : *key == KEY_COUNTS ? strlen("\"counts\"")
                                   : get_value(cursor).length;
    return be_json_skip_space(be_json_skip_space(cursor) + 1);
}

/* Returns the end of a value; fast for a short, flat array such as a size. */
BE_INLINE const char *skip_value(const char *cursor) {
    const be_bytes bytes = be_load_bytes(cursor + 1);
    const uint64_t delimiters = be_pack_byte_mask((bytes == '"') | (bytes == '[') | (bytes == ']'));
    const char *delimiter = cursor + 1 + (delimiters ? __builtin_ctzll(delimiters) : 0);
    return *cursor == '[' && *delimiter == ']' ? delimiter + 1 : cursor + get_value(cursor).length;
}

static const be_shape *add_rle(be_coco_mask_reader *reader, be_instances *instances, size_t row,
                               be_json_value object, uint8_t flags) {
    char *string = be_reserve_rle_string(&reader->runs, object.length);
    if (!string)
        return NULL;
    const char *size_value = NULL, *counts = NULL;
    size_t length = 0;
    for (const char *cursor = be_json_skip_space(object.bytes + 1); *cursor != '}';
         cursor = skip_separator(cursor)) {
        rle_key key;
        cursor = read_rle_key(cursor, &key);
        size_value = key == KEY_SIZE ? cursor : size_value;
        counts = key == KEY_COUNTS ? cursor : counts;
        cursor = key == KEY_COUNTS && *cursor == '"' ? unescape_string(string, cursor, &length)
                                                     : skip_value(cursor);
    }
    be_mask_size size;
    boxeval_error error;
    if (!size_value || !counts)
        (void)be_fail(&error, "\"segmentation\" has no \"%s\"; " RLE_HINT, counts ? "size" : "counts");
    else if (*counts != '"' && *counts != '[')
        (void)be_fail(&error, "RLE \"counts\" is %.*s; write a string or an array",
                      BE_JSON_FORMAT_ARGS(get_value(counts)));
    else if (parse_size(size_value, &size, &error)) {
        if (*counts == '"')
            return be_add_rle_string(instances, row, size, string, length, flags, &reader->runs);
        if (parse_run_lengths(&reader->runs, size, counts, &error))
            return be_add_rle(instances, row, &reader->runs, flags);
    }
    return be_add_invalid_mask(instances, row, &error);
}

bool be_coco_read_mask(be_coco_mask_reader *reader, be_instances *instances, size_t row,
                       be_json_value segmentation, uint8_t flags) {
    boxeval_error error;
    if (segmentation.bytes[0] == '{')
        return add_rle(reader, instances, row, segmentation, flags);
    if (segmentation.bytes[0] != '[')
        (void)be_fail(&error, "\"segmentation\" is %.*s; " POLYGON_HINT ", or for RLE " RLE_HINT,
                      BE_JSON_FORMAT_ARGS(segmentation));
    else if (parse_polygons(reader, segmentation.bytes, &flags, &error))
        return !reader->value_count ||
               be_add_polygons(instances, row, BE_MASK_POLYGONS, reader->values, reader->value_count, flags);
    return be_add_invalid_mask(instances, row, &error);
}

void be_coco_mask_reader_free(be_coco_mask_reader *reader) {
    be_runs_free(&reader->runs);
    free(reader->values);
}

void be_coco_copy_mask_sizes(be_dataset *predictions, size_t first_row) {
    const be_instances *instances = &predictions->instances;
    const size_t end = instances->shapes ? instances->shapes->columns[BE_SHAPE_MASK].count : 0;
    for (size_t row = first_row; row < end; row++) {
        be_image *image = &predictions->images[instances->image[row]];
        const be_rle *rle =
            be_has_image_size(image) ? NULL : be_get_rle(be_get_shape(instances, BE_SHAPE_MASK, row));
        if (rle) {
            image->width = rle->size.width;
            image->height = rle->size.height;
        }
    }
}
