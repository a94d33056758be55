#include "detect/label_columns.h"

#include <math.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "detect/thresholds.h"

constexpr size_t LONG_FORM_COLUMNS = 3; /* truth, predicted label and count */

/* Strict names mark a header. The others are also common labels, and mark one only in pairs. */
#define STRICT_TRUTH                                                                                         \
    "truth|y_true|true_label|true_class|ground_truth|gt|gt_label|actual|actual_label|actual_class|gold_"     \
    "label|"                                                                                                 \
    "y_test|expected|observed"
#define STRICT_PREDICTED                                                                                     \
    "predicted|y_pred|prediction|predictions|pred|preds|predicted_label|predicted_class|pred_label|pred_"    \
    "class|"                                                                                                 \
    "y_hat"
#define TRUTH STRICT_TRUTH "|true|target|gold|real|reference|label|labels|class|y|outcome"
#define PREDICTED STRICT_PREDICTED "|output|guess"
#define SCORE                                                                                                \
    "score|scores|y_score|probability|prob|proba|y_prob|y_proba|pred_prob|pred_proba|predicted_probability|" \
    "confidence|conf|logit|logits"
#define IDENTIFIERS                                                                                          \
    "id", "index", "idx", "row", "unnamed0", "case", "sample", "image", "image_id", "file", "file_name",     \
        "path", "name"

typedef struct column_detector {
    be_header header;
    const be_column_statistics *statistics;
    const be_column_choice *choice;
    be_label_columns *columns;
    bool *is_assigned; /* by column */
} column_detector;

/* "cat" of "prob_cat" or "P(cat)", and "3" of "p3". Empty for other names. */
static be_interned parse_class_name(const char *name) {
    static const char *const prefixes[] = {"probability", "proba",      "prob",   "p",    "score",
                                           "y_score",     "y_proba",    "y_prob", "pred", "logit",
                                           "logits",      "confidence", "conf"};
    for (size_t i = 0; i < BE_COUNT(prefixes); i++) {
        if (be_ncasecmp(name, prefixes[i], strlen(prefixes[i])) != 0)
            continue;
        const char *rest = name + strlen(prefixes[i]);
        const size_t length = strlen(rest);
        if (be_is_digit(*rest))
            return (be_interned){rest, length};
        if (*rest == '(' && length > 1 && rest[length - 1] == ')')
            return (be_interned){rest + 1, length - 2};
        if (*rest && strchr("_.- ", *rest))
            return (be_interned){rest + 1, length - 1};
    }
    return (be_interned){"", 0};
}

static be_score_hint parse_score_hint(const char *name) {
    char prefix[32];
    const be_interned label = parse_class_name(name);
    be_format(prefix, sizeof prefix, "%.*s",
              (int)(label.length ? (size_t)(label.bytes - name) : strlen(name)), name);
    if (be_has_column_word(prefix, "logit|logits"))
        return BE_SCORE_HINT_LOGIT;
    if (be_has_column_word(prefix, "confidence|conf"))
        return BE_SCORE_HINT_CONFIDENCE;
    return be_has_column_word(prefix, "probability|proba|prob|p") ? BE_SCORE_HINT_PROBABILITY
                                                                  : BE_SCORE_HINT_NONE;
}

static be_score_hint get_score_hint(be_header header, const be_label_columns *columns) {
    be_score_hint hint = BE_SCORE_HINT_NONE;
    for (size_t i = 0; header.names && i < columns->score_count; i++) {
        const be_score_hint column_hint = parse_score_hint(header.names[columns->scores[i].column]);
        if (i && column_hint != hint)
            return BE_SCORE_HINT_NONE;
        hint = column_hint;
    }
    return hint;
}

static bool has_column(be_header header, const char *names) {
    return be_find_header_column(header, names) != BE_NO_COLUMN;
}

bool be_has_truth_and_output_names(be_header header) {
    bool has_output =
        has_column(header, PREDICTED "|" SCORE) || (has_column(header, "0") && has_column(header, "1"));
    for (size_t i = 0; header.names && i < header.width; i++)
        has_output |= parse_class_name(header.names[i]).length > 0;
    return has_output && has_column(header, TRUTH);
}

be_header_names be_get_label_header_names(const be_column_choice *choice, bool is_strict) {
    be_header_names result = {
        {is_strict ? STRICT_TRUTH : TRUTH, is_strict ? STRICT_PREDICTED : PREDICTED, SCORE}};
    const char *const explicit_names[] = {choice->truth, choice->predicted, choice->score};
    for (size_t i = 0, count = 3; i < BE_COUNT(explicit_names); i++)
        if (explicit_names[i])
            result.names[count++] = explicit_names[i];
    return result;
}

size_t be_choose_label_sample_rows(size_t width) {
    return BE_MAX(BE_LABEL_SAMPLE_CELLS / BE_MAX(width, 1), BE_MIN_LABEL_SAMPLE_ROWS);
}

void be_add_label_cell(be_column_statistics *column, const char *text) {
    double value;
    if (be_parse_label_number(text, &value)) {
        column->first_number = column->number_count++ ? column->first_number : value;
        column->has_fraction |= value != floor(value);
    } else
        column->text_count += *text != '\0';
}

static bool is_numeric(const be_column_statistics *column) {
    return column->number_count > column->text_count;
}

static bool has_scores(const be_column_statistics *column) {
    return column->has_fraction && is_numeric(column);
}

static bool fail_column_detection(const column_detector *context, const char *cause, boxeval_error *error) {

    be_examples names = {};
    for (size_t i = 0; context->header.names && i < context->header.width; i++)
        be_examples_add(&names, context->header.names[i]);
    return be_fail(
        error,
        "%s: %s; the table has %zu column%s%s%s. Give --truth, and --predicted or --score, each with a "
        "column's name or number",
        context->header.source_name, cause, context->header.width, be_pluralize(context->header.width),
        names.count ? ": " : "", names.text);
}

static bool assign_explicit_column(const column_detector *context, const char *requested, size_t *column,
                                   boxeval_error *error) {

    *column = BE_NO_COLUMN;
    if (!requested)
        return true;
    for (size_t i = context->header.width; context->header.names && i--;)
        *column = strcmp(context->header.names[i], requested) == 0 ? i : *column;
    int64_t number;
    if (*column == BE_NO_COLUMN)
        *column = be_parse_integer(requested, 1, (int64_t)context->header.width, &number)
                      ? (size_t)number - 1
                      : be_find_header_column(context->header, requested);
    if (*column == BE_NO_COLUMN || context->is_assigned[*column]) {
        char cause[128];
        be_format(cause, sizeof cause, "column \"%.60s\" is %s", requested,
                  *column == BE_NO_COLUMN ? "not there" : "given twice");
        return fail_column_detection(context, cause, error);
    }
    context->is_assigned[*column] = true;
    return true;
}

static void assign_named_column(const column_detector *context, const char *names, size_t *column) {
    const size_t named = be_find_header_column(context->header, names);
    if (*column == BE_NO_COLUMN && named != BE_NO_COLUMN && !context->is_assigned[named]) {
        *column = named;
        context->is_assigned[named] = true;
    }
}

static void exclude_identifiers(const column_detector *context) {
    static const char *const identifiers[] = {IDENTIFIERS};
    for (size_t i = 0; i < BE_COUNT(identifiers); i++)
        assign_named_column(context, identifiers[i], &(size_t){BE_NO_COLUMN});
    if (context->header.names && !*context->header.names[0])
        context->is_assigned[0] = true; /* the index that pandas and R write */
}

static void add_scores(const column_detector *context, size_t column, const char *label) {
    context->columns->scores[context->columns->score_count++] = (be_scored_column){column, label};
}

static void find_prefixed_scores(const column_detector *context) {
    for (size_t i = 0; context->header.names && i < context->header.width; i++) {
        const be_interned label = parse_class_name(context->header.names[i]);
        /* If there are predicted labels, integers under `pred_v2` are another model's labels. */
        const bool has_labels = context->columns->predicted != BE_NO_COLUMN &&
                                !context->statistics[i].has_fraction &&
                                be_has_column_word(context->header.names[i], "pred") &&
                                !be_has_column_word(context->header.names[i], BE_SCORE_WORDS);
        if (label.length && !context->is_assigned[i] && is_numeric(&context->statistics[i]) && !has_labels)
            add_scores(context, i, be_arena_copy_string(&context->columns->arena, label.bytes, label.length));
    }
}

/* Columns named as their classes or, without a header, those of classes 0, 1, 2... from the first fraction
 * on.
 */
static void find_unprefixed_scores(const column_detector *context) {
    be_label_columns *columns = context->columns;
    const char *const *header = context->header.names;
    size_t fraction_column_count = 0;
    double sum = 0;
    for (size_t i = 0; i < context->header.width; i++) {
        const be_column_statistics *column = &context->statistics[i];
        fraction_column_count += !context->is_assigned[i] && has_scores(column);
        if (context->is_assigned[i] || !is_numeric(column) || !(header || fraction_column_count))
            continue;
        const be_decimal number = be_format_double((double)columns->score_count);
        const char *label = header ? header[i] : number.text;
        add_scores(context, i, be_arena_copy_string(&columns->arena, label, strlen(label)));
        sum += column->first_number;
    }
    columns->needs_label_names = fabs(sum - 1) > BE_FIRST_ROW_SUM_TOLERANCE;
    if (fraction_column_count < 2)
        columns->score_count = 0;
}

/* Selects the only unassigned column that contains fractions. */
static void infer_score_column(const column_detector *context) {
    for (size_t i = 0; i < context->header.width; i++)
        if (!context->is_assigned[i] && has_scores(&context->statistics[i]))
            add_scores(context, i, NULL);
    if (context->columns->score_count > 1)
        context->columns->score_count = 0;
    context->columns->is_positional |= context->columns->score_count > 0;
}

static void find_scores(const column_detector *context, bool by_class) {
    be_label_columns *columns = context->columns;
    size_t single_column = BE_NO_COLUMN;
    assign_named_column(context, SCORE, &single_column);
    if (columns->predicted != BE_NO_COLUMN && !context->choice->predicted &&
        has_scores(&context->statistics[columns->predicted]) &&
        !(columns->truth != BE_NO_COLUMN && has_scores(&context->statistics[columns->truth]))) {
        context->is_assigned[columns->predicted] = single_column == BE_NO_COLUMN;
        single_column = single_column == BE_NO_COLUMN ? columns->predicted : single_column;
        columns->predicted = BE_NO_COLUMN;
    }
    if (by_class)
        find_prefixed_scores(context);
    if (single_column != BE_NO_COLUMN && columns->score_count < 2) {
        columns->score_count = 0;
        add_scores(context, single_column, NULL);
    }
    if (!columns->score_count && by_class)
        find_unprefixed_scores(context);
    if (!columns->score_count && columns->predicted == BE_NO_COLUMN)
        infer_score_column(context);
}

/* Assigns the remaining roles by position, truth first. Fails if a column remains unassigned. */
static bool assign_by_position(const column_detector *context, boxeval_error *error) {
    be_label_columns *columns = context->columns;
    for (size_t i = 0; i < columns->score_count; i++)
        context->is_assigned[columns->scores[i].column] = true;
    const bool has_output = columns->predicted != BE_NO_COLUMN || columns->score_count;
    if (has_output && columns->truth != BE_NO_COLUMN)
        return true;
    columns->is_positional = true;
    const bool may_predict = !has_output || (!context->header.names && !context->choice->score);
    for (size_t i = 0; i < context->header.width; i++) {
        if (context->is_assigned[i])
            continue;
        if (columns->truth == BE_NO_COLUMN)
            columns->truth = i;
        else if (columns->predicted == BE_NO_COLUMN && may_predict)
            columns->predicted = i;
        else
            return fail_column_detection(context, "the roles of the columns are ambiguous", error);
    }
    return (columns->truth != BE_NO_COLUMN && (has_output || columns->predicted != BE_NO_COLUMN)) ||
           fail_column_detection(
               context, "true labels are needed, with predicted labels or scores beside them", error);
}

/* A column named `count` is unambiguously a case count only in a long-form confusion matrix. */
static bool is_long_form(const column_detector *context) {
    size_t related_count = 0;
    for (size_t i = 0; i < context->header.width; i++)
        related_count +=
            *context->header.names[i] && !be_has_column_word(context->header.names[i], BE_UNRELATED_WORDS);
    return related_count == LONG_FORM_COLUMNS && !context->columns->score_count;
}

static void list_unread_columns(const column_detector *context) {
    be_label_columns *columns = context->columns;
    if (!context->choice->count && columns->count != BE_NO_COLUMN && !is_long_form(context)) {
        context->is_assigned[columns->count] = false;
        columns->count = BE_NO_COLUMN;
    }
    for (size_t i = 0; i < context->header.width; i++)
        if (!context->is_assigned[i] && i != columns->truth && i != columns->predicted)
            columns->unread[columns->unread_count++] = i;
    columns->truth_is_ambiguous =
        !context->choice->truth &&
        columns->truth != be_find_header_column(context->header, STRICT_TRUTH "|true");
}

static bool assign_columns(const column_detector *context, bool by_class, boxeval_error *error) {
    be_label_columns *columns = context->columns;
    const be_column_choice *choice = context->choice;
    const char *count = choice->count && strcmp(choice->count, "none") != 0 ? choice->count : NULL;
    size_t score;
    if (!assign_explicit_column(context, choice->truth, &columns->truth, error) ||
        !assign_explicit_column(context, choice->predicted, &columns->predicted, error) ||
        !assign_explicit_column(context, choice->score, &score, error) ||
        !assign_explicit_column(context, count, &columns->count, error))
        return false;
    assign_named_column(context, TRUTH, &columns->truth);
    if (!choice->score) /* labels found beside a chosen score may be another model's */
        assign_named_column(context, PREDICTED, &columns->predicted);
    exclude_identifiers(context);
    if (!choice->count)
        assign_named_column(context, BE_COUNT_COLUMN, &columns->count);
    if (choice->score)
        add_scores(context, score, NULL);
    else
        find_scores(context, by_class);
    if (count && columns->score_count)
        return be_fail_usage(error, "%s: --count-column does not support scores; write one row for each case",
                             context->header.source_name);
    return columns->arena.failed ? be_fail_memory(error) : assign_by_position(context, error);
}

bool be_detect_label_columns(be_label_columns *columns, be_header header,
                             const be_column_statistics *statistics, const be_column_choice *choice,
                             be_reparse_hints hints, boxeval_error *error) {
    const column_detector context = {header, statistics, choice, columns,
                                     be_arena_alloc_zero(&columns->arena, header.width, sizeof(bool))};
    columns->scores = be_arena_alloc(&columns->arena, header.width, sizeof *columns->scores);
    columns->unread = be_arena_alloc(&columns->arena, header.width, sizeof *columns->unread);
    if (columns->arena.failed)
        return be_fail_memory(error);
    if (!assign_columns(&context, !hints.no_class_scores, error))
        return false;
    list_unread_columns(&context);
    columns->is_header_certain = be_has_truth_and_output_names(header) || hints.no_names;
    columns->score_hint = get_score_hint(header, columns);
    return true;
}
