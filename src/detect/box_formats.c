#include "detect/box_formats.h"

#include "detect/box_format_rules.h"

/* The state for one input. */
typedef struct format_detector {
    const be_overlap_sample *sample;
    be_format_decision *decision;
    be_input_id input;
    be_format_declaration declared;
    bool is_layout_auto, is_column_auto; /* neither an option nor the file format declares it */
    bool is_column_variable;
    be_format_list candidates;
} format_detector;

static be_box_format *get_format(const format_detector *detector) {
    return &detector->decision->formats[detector->input];
}

static bool is_normalized(const format_detector *detector) {
    return be_layouts[get_format(detector)->layout].is_normalized;
}

static bool is_same_format(be_box_format a, be_box_format b) {
    return a.layout == b.layout && a.score_first == b.score_first;
}

static be_box_statistics measure_boxes(const format_detector *detector, be_box_format format) {
    return be_compute_box_statistics(detector->sample, detector->input, format);
}

/* The other input keeps its current format. */
static be_overlap_statistics measure_overlap(const format_detector *detector, be_box_format format) {
    be_box_format formats[BE_INPUT_COUNT];
    formats[detector->input] = format;
    formats[!detector->input] = detector->decision->formats[!detector->input];
    return be_compute_overlap_statistics(detector->sample, formats);
}

static be_format_finding *add_finding(const format_detector *detector, be_format_finding_kind kind,
                                      size_t count, size_t total) {
    be_format_finding *finding = &detector->decision->findings[detector->decision->finding_count++];
    *finding = (be_format_finding){kind,  detector->input, *get_format(detector), detector->candidates,
                                   count, .total = total};
    return finding;
}

static be_format_finding *reject_format(const format_detector *detector, be_format_finding_kind kind,
                                        size_t count, size_t total) {
    be_format_finding *finding = add_finding(detector, kind, count, total);
    *get_format(detector) = detector->candidates.items[0];
    return finding;
}

/* Keeps the candidates whose bit is set, or all of them if `mask` is 0. */
static void keep_candidates(be_format_list *candidates, unsigned mask) {
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (!mask || mask >> i & 1)
            candidates->items[count++] = candidates->items[i];
    candidates->count = count;
}

/* The formats in the unit of the values that differ from the current format only as allowed. */
static void list_candidates(format_detector *detector, bool vary_layout, bool vary_column) {
    const be_box_format current = *get_format(detector);
    be_format_list *candidates = &detector->candidates;
    unsigned mask = 0;
    candidates->count = 0;
    for (int is_swapped = 0; is_swapped <= vary_column; is_swapped++) {
        const bool score_first = current.score_first != is_swapped;
        const be_box_statistics boxes = measure_boxes(detector, (be_box_format){BE_LAYOUT_XYWH, score_first});
        for (be_layout layout = BE_LAYOUT_XYWH; layout < BE_LAYOUT_COUNT; layout++)
            if (vary_layout ? be_layouts[layout].is_normalized == be_has_normalized_values(boxes)
                            : layout == current.layout) {
                mask |= (unsigned)!boxes.has_invalid_score << candidates->count;
                candidates->items[candidates->count++] = (be_box_format){layout, score_first};
            }
    }
    keep_candidates(candidates, mask);
}

static void keep_plausible(format_detector *detector) {
    be_box_statistics boxes[BE_MAX_FORMAT_CANDIDATES];
    size_t best_count = SIZE_MAX;
    unsigned mask = 0;
    for (size_t i = 0; i < detector->candidates.count; i++) {
        boxes[i] = measure_boxes(detector, detector->candidates.items[i]);
        best_count = BE_MIN(best_count, boxes[i].out_of_bounds_count);
    }
    for (size_t i = 0; i < detector->candidates.count; i++)
        mask |= (unsigned)be_is_format_plausible(boxes[i], best_count) << i;
    keep_candidates(&detector->candidates, mask);
}

static void keep_best_overlap(format_detector *detector) {
    const size_t count = detector->candidates.count;
    if (count < 2)
        return;
    be_overlap_statistics overlaps[BE_MAX_FORMAT_CANDIDATES];
    for (size_t i = 0; i < count; i++)
        overlaps[i] = measure_overlap(detector, detector->candidates.items[i]);
    unsigned mask = (1U << count) - 1;
    for (size_t i = 0; i < count; i++)
        for (size_t alternative = 0; alternative < count; alternative++)
            if (alternative != i &&
                be_overlaps_better(be_compare_overlap(&overlaps[alternative], &overlaps[i])))
                mask &= ~(1U << i);
    keep_candidates(&detector->candidates, mask);
}

static void prefer_xyxy(format_detector *detector) {
    unsigned mask = 0;
    for (size_t i = 0; detector->candidates.count > 1 && i < detector->candidates.count; i++) {
        const be_box_format format = detector->candidates.items[i];
        if (be_layouts[format.layout].pixel_layout == BE_LAYOUT_XYXY &&
            be_supports_xyxy(measure_boxes(detector, format)))
            mask |= 1U << i;
    }
    keep_candidates(&detector->candidates, mask);
}

static void prefer_baseline(format_detector *detector) {
    const be_layout layout = detector->is_layout_auto ? detector->declared.baseline_layout : BE_LAYOUT_AUTO;
    const be_score_column column =
        detector->is_column_auto ? detector->declared.baseline_column : BE_SCORE_AUTO;
    unsigned mask = 0;
    for (size_t i = 0; i < detector->candidates.count; i++) {
        const be_box_format format = detector->candidates.items[i];
        if ((!layout || format.layout == layout) &&
            (!column || format.score_first == (column == BE_SCORE_FIRST)))
            mask |= 1U << i;
    }
    keep_candidates(&detector->candidates, mask);
}

/* Overlap can choose for one input only: two inputs that are misread in the same way still overlap. */
static void narrow_by_overlap(format_detector *detectors) {
    for (size_t i = 0; i < BE_INPUT_COUNT; i++)
        if (detectors[!i].candidates.count == 1) {
            *get_format(&detectors[!i]) = detectors[!i].candidates.items[0];
            keep_best_overlap(&detectors[i]);
        }
}

static bool is_undeclared(const format_detector *detector) {
    return detector->is_layout_auto || detector->is_column_auto;
}

static void detect_undeclared(format_detector *detectors) {
    for (format_detector *detector = detectors; detector < detectors + BE_INPUT_COUNT; detector++) {
        detector->candidates = (be_format_list){{*get_format(detector)}, 1};
        if (is_undeclared(detector)) {
            list_candidates(detector, detector->is_layout_auto, detector->is_column_auto);
            keep_plausible(detector);
        }
    }
    narrow_by_overlap(detectors);
    prefer_baseline(&detectors[BE_INPUT_PRED]);
    prefer_xyxy(&detectors[BE_INPUT_GT]);
    prefer_xyxy(&detectors[BE_INPUT_PRED]);
    narrow_by_overlap(detectors);
    for (format_detector *detector = detectors; detector < detectors + BE_INPUT_COUNT; detector++) {
        if (detector->candidates.count > 1)
            add_finding(detector, BE_FORMAT_UNDECIDED, 0, 0);
        *get_format(detector) = detector->candidates.items[0];
        if (detector->is_layout_auto)
            add_finding(detector, BE_FORMAT_DETECTED, detector->declared.row_count, 0);
    }
}

/* If neither input has large values, a layout that the file format declares in pixels is normalized. */
static void detect_normalized(format_detector *detectors) {
    for (format_detector *detector = detectors; detector < detectors + BE_INPUT_COUNT; detector++) {
        const be_box_statistics boxes = measure_boxes(detector, *get_format(detector));
        if (is_undeclared(detector) || (detector->declared.is_layout_explicit && !is_normalized(detector)) ||
            (!be_has_normalized_values(boxes) && (detector->input == BE_INPUT_GT || boxes.large_count)))
            return;
    }
    size_t row_count = 0;
    for (format_detector *detector = detectors; detector < detectors + BE_INPUT_COUNT; detector++)
        if (!is_normalized(detector)) {
            get_format(detector)->layout += BE_LAYOUT_XYWHN - BE_LAYOUT_XYWH;
            row_count += detector->declared.row_count;
        }
    add_finding(detectors, BE_FORMAT_ALL_NORMALIZED, row_count, 0);
}

/* Ground truth lies inside its images, so its coordinates alone can contradict xywh. */
static void check_object_bounds(format_detector *detector) {
    const be_box_statistics declared = measure_boxes(detector, *get_format(detector));
    if (declared.out_of_bounds_count)
        list_candidates(detector, true, false);
    for (size_t i = 0; declared.out_of_bounds_count && i < detector->candidates.count; i++) {
        const be_box_format alternative = detector->candidates.items[i];
        if (!be_fixes_object_bounds(measure_boxes(detector, alternative),
                                    be_layouts[alternative.layout].pixel_layout == BE_LAYOUT_XYXY, declared))
            continue;
        keep_candidates(&detector->candidates, 1U << i);
        if (declared.out_of_bounds_count < BE_MIN_OUT_OF_BOUNDS_ROWS)
            add_finding(detector, BE_FORMAT_DOUBTFUL, declared.out_of_bounds_count, 0);
        else
            reject_format(detector, BE_FORMAT_OUT_OF_BOUNDS, declared.out_of_bounds_count,
                          declared.row_count);
        return;
    }
    const be_box_format xyxy = {.layout = is_normalized(detector) ? BE_LAYOUT_XYXYN : BE_LAYOUT_XYXY};
    detector->candidates = (be_format_list){{xyxy}, 1};
    if (be_has_ordered_values(declared) && be_is_spread_in_bounds(measure_boxes(detector, xyxy)))
        reject_format(detector, BE_FORMAT_ORDERED_VALUES, 0, 0);
}

static void check_overlap(format_detector *detector) {
    const be_box_format format = *get_format(detector);
    const be_overlap_statistics declared_overlap = measure_overlap(detector, format);
    const be_box_statistics declared = measure_boxes(detector, format);
    if (!declared_overlap.count || be_is_format_trusted(&declared_overlap, declared))
        return;
    list_candidates(detector, !detector->declared.is_layout_explicit, detector->is_column_variable);
    unsigned mask = 0;
    for (size_t i = 0; i < detector->candidates.count; i++) {
        const be_box_format alternative = detector->candidates.items[i];
        const be_box_statistics boxes = measure_boxes(detector, alternative);
        if (is_same_format(alternative, format) || !be_has_valid_sizes(boxes))
            continue;
        const be_overlap_statistics overlap = measure_overlap(detector, alternative);
        if (be_exceeds_rejection_threshold(be_compare_overlap(&overlap, &declared_overlap),
                                           be_improves_bounds(boxes, declared)))
            mask |= 1U << i;
    }
    if (!mask)
        return;
    keep_candidates(&detector->candidates, mask);
    keep_best_overlap(detector);
    reject_format(detector, BE_FORMAT_LOW_OVERLAP, 0, 0);
}

/* For values that the declared format cannot produce. The finding has candidates only if they overlap. */
static void reject_values(format_detector *detector, be_format_finding_kind kind, size_t count,
                          size_t total) {
    list_candidates(detector, true, detector->is_column_variable);
    keep_plausible(detector);
    keep_best_overlap(detector);
    prefer_xyxy(detector);
    be_format_finding *finding = reject_format(detector, kind, count, total);
    if (!be_has_valid_sizes(measure_boxes(detector, *get_format(detector))) ||
        !be_may_overlap(detector->sample, detector->decision->formats))
        finding->candidates.count = 0;
}

static void check_unit(format_detector *detector, const format_detector *other) {
    const be_box_statistics boxes = measure_boxes(detector, *get_format(detector));
    if (is_normalized(detector) && be_has_pixel_values(boxes))
        reject_values(detector, BE_FORMAT_PIXEL_VALUES, 0, 0);
    else if (!is_normalized(detector) && be_has_normalized_values(boxes) &&
             be_has_pixel_values(measure_boxes(other, *get_format(other))))
        reject_values(detector, BE_FORMAT_NORMALIZED_VALUES, 0, 0);
}

static void check_sizes(format_detector *detector) {
    const be_box_statistics boxes = measure_boxes(detector, *get_format(detector));
    if (be_has_inverted_sizes(boxes))
        reject_values(detector, BE_FORMAT_INVERTED_SIZES, boxes.negative_count, boxes.row_count);
}

/* A sample of all predictions hides a shard that was exported in another format. */
static void check_shards(format_detector detector, const be_overlap_sample *shards, size_t shard_count) {
    be_format_finding layouts = {BE_FORMAT_SHARD_LAYOUTS, .input = BE_INPUT_PRED},
                      units = {BE_FORMAT_SHARD_UNITS, .input = BE_INPUT_PRED};
    for (detector.sample = shards; detector.sample < shards + shard_count; detector.sample++) {
        const be_box_statistics boxes = measure_boxes(&detector, *get_format(&detector));
        if (boxes.row_count >= BE_MIN_SHARD_UNIT_ROWS &&
            (be_has_normalized_values(boxes) || be_has_pixel_values(boxes)))
            units.paths[be_has_pixel_values(boxes)] = detector.sample->path;
        list_candidates(&detector, true, detector.declared.has_score_column);
        keep_best_overlap(&detector);
        const be_box_format format = detector.candidates.items[0];
        const be_overlap_statistics overlap = measure_overlap(&detector, format);
        if (detector.candidates.count > 1 || overlap.close_count < BE_MIN_SHARD_CLOSE_MATCHES ||
            !be_exceeds_chance(&overlap) ||
            (layouts.paths[1] && is_same_format(format, layouts.candidates.items[1])))
            continue;
        /* Index 1 is the first shard with a known format, and index 0 the last that differs from it. */
        const size_t index = !layouts.paths[1];
        layouts.paths[index] = detector.sample->path;
        layouts.candidates.items[index] = format;
    }
    layouts.format = *get_format(&detector);
    if (layouts.paths[0] || (units.paths[0] && units.paths[1]))
        detector.decision->findings[detector.decision->finding_count++] = layouts.paths[0] ? layouts : units;
}

be_format_decision be_detect_box_formats(const be_format_declaration *declarations,
                                         const be_overlap_sample *samples, size_t shard_count) {
    be_format_decision decision = {};
    format_detector detectors[BE_INPUT_COUNT], *gt = &detectors[BE_INPUT_GT],
                                               *pred = &detectors[BE_INPUT_PRED];
    for (be_input_id input = 0; input < BE_INPUT_COUNT; input++) {
        const be_format_declaration declared = declarations[input];
        format_detector *detector = &detectors[input];
        *detector = (format_detector){samples, &decision, input, .declared = declared};
        const bool has_rows = measure_boxes(detector, declared.format).row_count;
        detector->is_column_variable = declared.has_score_column && !declared.is_column_explicit;
        detector->is_layout_auto = has_rows && !declared.format.layout;
        detector->is_column_auto = has_rows && detector->is_column_variable && !declared.is_column_declared;
        decision.formats[input] = declared.format;
        if (!has_rows && !declared.format.layout)
            decision.formats[input].layout = BE_LAYOUT_XYWH;
    }
    /* In ground truth only xywh is checked: the other file formats name their coordinates. */
    const bool checks_gt = !gt->declared.is_layout_explicit && get_format(gt)->layout == BE_LAYOUT_XYWH;
    detect_normalized(detectors);
    if (checks_gt && !is_normalized(gt))
        check_unit(gt, pred);
    if (checks_gt)
        check_object_bounds(gt);
    detect_undeclared(detectors);
    if (!gt->declared.is_layout_explicit)
        check_sizes(gt);
    check_shards(*pred, samples + 1, shard_count);
    if (!pred->is_layout_auto && !pred->declared.is_layout_explicit)
        check_unit(pred, gt);
    if (!pred->is_layout_auto && (!pred->declared.is_layout_explicit || pred->is_column_variable))
        check_overlap(pred);
    if (checks_gt)
        check_overlap(gt);
    if (!pred->declared.is_layout_explicit)
        check_sizes(pred);
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): it is returned by value
    return decision;
}
