#include "metrics/metric_names.h"

#include "base/ascii.h"
#include "base/number.h"

#define PERCENT_TOLERANCE 1e-6

static bool skip_prefix(const char **text, const char *prefix) {
    const bool has_prefix = be_ncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

/* The name of an area range or an LVIS frequency, for its initial; otherwise `suffix` itself. */
static const char *expand_initial(const char *suffix) {
    static const char *const names[] = {"small", "medium", "large", "rare", "common", "frequent"};
    for (size_t i = 0; *suffix && !suffix[1] && i < BE_COUNT(names); i++)
        if (be_to_lower(*suffix) == *names[i])
            return names[i];
    return suffix;
}

/* Parses "50", "0.5" or "[.5:.05:.95]" as one to three percentages. Returns their count, or 0. */
static size_t parse_percentages(const char *text, double percentages[3]) {
    const char *closing = skip_prefix(&text, "[") ? "]" : skip_prefix(&text, "(") ? ")" : "";
    for (size_t count = 0; count < 3; text++) {
        const size_t length = strspn(text, "0123456789.");
        if (!be_parse_double(text, length, &percentages[count]))
            return 0;
        percentages[count++] *= memchr(text, '.', length) ? 100 : 1;
        text += length;
        if (strcmp(text, closing) == 0)
            return count;
        if (!*text || !strchr(":,-_", *text))
            return 0;
    }
    return 0;
}

static bool is_same_iou(double percentage, double threshold) {
    return fabs(percentage - 100 * threshold) < PERCENT_TOLERANCE;
}

/* Whether the mean over `thresholds` is the one that `percentages` (first, optional step, last) describes. */
static bool spans_thresholds(const double *percentages, size_t count, const double *thresholds,
                             size_t threshold_count) {
    bool is_same = threshold_count && is_same_iou(percentages[0], thresholds[0]) &&
                   is_same_iou(percentages[count - 1], thresholds[threshold_count - 1]);
    for (size_t t = 1; is_same && count == 3 && t < threshold_count; t++)
        is_same = is_same_iou(percentages[1], thresholds[t] - thresholds[t - 1]);
    return is_same;
}

be_metric_name be_normalize_metric_name(const char *name, const double *thresholds, size_t threshold_count) {
    be_metric_name result;
    be_format(result.text, sizeof result.text, "%s", name);
    const char *suffix = name;
    skip_prefix(&suffix, "m");
    const bool is_ap = skip_prefix(&suffix, "AP");
    if (!is_ap && !skip_prefix(&suffix, "AR"))
        return result;
    const char *base = be_metric_infos[is_ap ? BE_METRIC_AP : BE_METRIC_AR].name;
    const bool has_separator = *suffix && strchr("@_-", *suffix);
    suffix += has_separator;
    double percentages[3];
    const size_t count = parse_percentages(suffix, percentages);
    if (!count) {
        if (*suffix || !has_separator)
            be_format(result.text, sizeof result.text, "%s%s%s", base, *suffix ? "_" : "",
                      expand_initial(suffix));
    } else if (!is_ap) {
        /* The number is usually a detection limit, so AR@0.5 must not become AR50. */
        be_format(result.text, sizeof result.text, "%s%s", base, suffix);
    } else if (count == 1 && (is_same_iou(*percentages, 0.5) || is_same_iou(*percentages, 0.75))) {
        be_format(result.text, sizeof result.text, "%s%.0f", base, *percentages);
    } else if (spans_thresholds(percentages, count, thresholds, threshold_count)) {
        be_format(result.text, sizeof result.text, "%s", base);
    }
    return result;
}

const be_summary_metric *be_find_typed_metric(const be_evaluation *evaluation, const char *name) {
    const be_match_params *params = &evaluation->params.match;
    const be_metric_name normalized =
        be_normalize_metric_name(name, params->thresholds, params->threshold_count);
    for (size_t i = 0; i < evaluation->metric_count; i++)
        if (be_casecmp(evaluation->metrics[i].name, name) == 0 ||
            be_casecmp(evaluation->metrics[i].name, normalized.text) == 0)
            return &evaluation->metrics[i];
    /* AR at the evaluation's own detection limit has no number in its name. */
    const char *recall_name = be_metric_infos[BE_METRIC_AR].name;
    be_metric_name limited;
    be_format(limited.text, sizeof limited.text, "%s%u", recall_name, params->max_dets);
    return strcmp(limited.text, normalized.text) == 0 ? be_find_metric(evaluation, recall_name) : NULL;
}
