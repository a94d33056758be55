#include "report/images/draw_image.h"

#include "base/error.h"
#include "charts/confidence.h"
#include "draw/label.h"
#include "report/images/encode_jpeg.h"
#include "report/images/overlay.h"

constexpr double BLANK_SIDE = 1280;   /* the most, in pixels */
constexpr int MIN_SIDE = 400;         /* a smaller image is enlarged by an integer factor */
constexpr double MIN_EM = 12;         /* in pixels */
constexpr double EMS_PER_SIDE = 70;   /* of the image's longer side */
constexpr double LEGEND_WIDTH = 40;   /* in ems */
constexpr double LEGEND_HEIGHT = 3.8; /* in ems */
constexpr size_t MAX_TAGS = 200;
constexpr size_t MAX_MASK_VERTICES = 2000;
constexpr int JPEG_QUALITY = 90;
constexpr be_color WHITE = 0xffffff;
constexpr be_color BLACK = 0x1b1f27;
constexpr be_color GRAY = 0x5a6270;
constexpr be_color BLANK_COLOR = 0xeceff3;

/* The colors of page.css. Lengths are in line widths. */
static const struct {
    const char *title;
    be_color color, text_color;
    double width, dash, gap;
    bool has_tags;
} styles[BE_LAYER_COUNT] = {
    [BE_LAYER_IGNORED] = {"ignored", 0x8a919c, WHITE, 0.7, 0.5, 2.5, false},
    [BE_LAYER_FOUND] = {"found", 0x1d8fe8, WHITE, 0.6, 2, 2.5, false},
    [BE_LAYER_TRUE_POSITIVE] = {"TP", 0x1d8fe8, WHITE, 0.8, 0, 0, true},
    [BE_LAYER_MISSED] = {"FN", 0xf0a000, BLACK, 1, 3, 2.5, true},
    [BE_LAYER_FALSE_POSITIVE] = {"FP", 0xe5254b, WHITE, 1, 0, 0, true},
};

typedef struct instance_tag {
    uint32_t row;
    be_point top; /* of its instance */
    double bottom;
} instance_tag;

typedef struct image_drawing {
    be_canvas canvas;
    const be_error_analysis *analysis;
    uint32_t image;
    be_image_frame frame;
    double width, height, em; /* of the image and the font, in pixels */
    be_outline outline;
    size_t counts[BE_LAYER_COUNT];
    instance_tag tags[BE_LAYER_COUNT][MAX_TAGS];
    be_rect tag_bounds[MAX_TAGS];
    size_t tag_count;
} image_drawing;

static const be_instances *get_instances(const image_drawing *drawing, be_layer layer) {
    const be_eval_set *eval_set = drawing->analysis->evaluation->eval_set;
    return be_layer_infos[layer].is_ground_truth ? &eval_set->objects : &eval_set->predictions;
}

static be_pen make_pen(const image_drawing *drawing, be_layer layer) {
    const double unit = drawing->em / 5.5;
    return (be_pen){styles[layer].color, styles[layer].width * unit, styles[layer].dash * unit,
                    styles[layer].gap * unit, 0};
}

static void draw_outline(image_drawing *drawing, const be_pen *pen) {
    be_outline *outline = &drawing->outline;
    for (be_point *vertex = outline->vertices; vertex < outline->vertices + outline->vertex_count; vertex++)
        *vertex = (be_point){drawing->width * fmin(fmax(vertex->x / drawing->frame.width, -4), 4),
                             drawing->height * fmin(fmax(vertex->y / drawing->frame.height, -4), 4)};
    for (const be_path *path = outline->paths; path < outline->paths + outline->path_count; path++) {
        const be_point *vertices = outline->vertices + path->first;
        if (path->kind == BE_PATH_POINT)
            be_canvas_draw_circle(&drawing->canvas, *vertices, 1.4 * pen->width, pen->color);
        else
            be_canvas_draw_polyline(&drawing->canvas, vertices, path->count, pen);
        if (path->kind == BE_PATH_RING)
            be_canvas_draw_line(&drawing->canvas, vertices[path->count - 1], *vertices, pen);
    }
}

static bool draw_layer(image_drawing *drawing, be_layer layer) {
    const be_eval_set *eval_set = drawing->analysis->evaluation->eval_set;
    const bool is_ground_truth = be_layer_infos[layer].is_ground_truth;
    const be_error_labels *labels = &drawing->analysis->labels;
    const uint8_t *types = is_ground_truth ? labels->objects.type : labels->predictions.type;
    const be_span rows = is_ground_truth ? be_get_object_rows(eval_set, drawing->image)
                                         : be_get_prediction_rows(eval_set, drawing->image);
    const be_outline_params params =
        be_make_outline_params(drawing->frame, fmax(drawing->width, drawing->height), MAX_MASK_VERTICES);
    const be_pen pen = make_pen(drawing, layer);
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        if (be_get_layer(types[row], is_ground_truth) != layer)
            continue;
        if (!be_trace_outline(&drawing->outline, eval_set, get_instances(drawing, layer), row, params))
            return false;
        draw_outline(drawing, &pen);
        const be_box bounds = be_compute_outline_bounds(&drawing->outline);
        const size_t index = drawing->counts[layer]++;
        if (index < MAX_TAGS)
            drawing->tags[layer][index] =
                (instance_tag){row, be_find_tag_anchor(&drawing->outline), bounds.y + bounds.h};
    }
    return true;
}

static bool overlaps_tag(const image_drawing *drawing, be_rect rect) {
    for (const be_rect *other = drawing->tag_bounds; other < drawing->tag_bounds + drawing->tag_count;
         other++)
        if (rect.left < other->right && other->left < rect.right && rect.top < other->bottom &&
            other->top < rect.bottom)
            return true;
    return false;
}

/* Above, below or inside its instance, where it overlaps no other tag. */
static void draw_tag(image_drawing *drawing, be_layer layer, const instance_tag *tag) {
    const be_instances *instances = get_instances(drawing, layer);
    const be_class *category =
        &drawing->analysis->evaluation->eval_set->classes[instances->class_index[tag->row]];
    char text[BE_MAX_NAME_BYTES + 32];
    if (instances->is_ground_truth)
        be_format(text, sizeof text, "%s", be_get_class_label(category));
    else
        be_format(text, sizeof text, "%s %.2f", be_get_class_label(category), instances->score[tag->row]);
    const double em = drawing->em, padding = 0.25 * em, height = round(1.3 * em);
    const double text_width = em * fmin(be_label_measure_width(&drawing->canvas, text), 20),
                 width = text_width + 2 * padding,
                 left = fmax(fmin(tag->top.x - 1, drawing->canvas.width - width), 0);
    const double tops[] = {tag->top.y - height, tag->bottom, tag->top.y};
    for (size_t i = 0; i < BE_COUNT(tops); i++) {
        const double top = fmax(fmin(tops[i], drawing->height - height), 0);
        const be_rect rect = {left, top, left + width, top + height};
        if (overlaps_tag(drawing, rect))
            continue;
        drawing->tag_bounds[drawing->tag_count++] = rect;
        be_canvas_fill_rect(&drawing->canvas, rect, styles[layer].color);
        be_canvas_draw_text(
            &drawing->canvas, (be_point){left + padding, top + height / 2}, text,
            &(be_font_style){.color = styles[layer].text_color, .size = em, .max_width = text_width + 1});
        return;
    }
}

static void draw_legend(image_drawing *drawing, const char *warning) {
    static constexpr be_layer order[] = {BE_LAYER_TRUE_POSITIVE, BE_LAYER_FALSE_POSITIVE, BE_LAYER_MISSED,
                                         BE_LAYER_FOUND, BE_LAYER_IGNORED};
    be_canvas *canvas = &drawing->canvas;
    const be_evaluation *evaluation = drawing->analysis->evaluation;
    const double em = drawing->em;
    be_canvas_fill_rect(canvas, (be_rect){0, drawing->height, canvas->width, canvas->height}, WHITE);
    be_point position = {em, drawing->height + 1.15 * em};
    char text[BE_MAX_NAME_BYTES + 160];
    for (size_t i = 0; i < BE_COUNT(order); i++) {
        const be_pen pen = make_pen(drawing, order[i]);
        if (order[i] == BE_LAYER_IGNORED && !drawing->counts[order[i]])
            continue;
        be_canvas_draw_line(canvas, position, (be_point){position.x + 2.5 * em, position.y}, &pen);
        position.x += 3 * em;
        be_format(text, sizeof text, "%zu %s", drawing->counts[order[i]], styles[order[i]].title);
        be_canvas_draw_text(canvas, position, text, &(be_font_style){.color = BLACK, .size = em});
        position.x += em * (be_label_measure_width(canvas, text) + 1.5);
    }
    be_format(text, sizeof text, "%s; confidence %s, %s %.4g%s%s",
              be_get_display_name(&evaluation->eval_set->images[drawing->image]),
              isnan(evaluation->confidence) ? "n/a"
                                            : be_format_caption_confidence(evaluation->confidence).text,
              evaluation->params.geometry.similarity, be_get_operating_iou(&evaluation->params),
              *warning ? "; " : "", warning);
    be_canvas_draw_text(canvas, (be_point){em, position.y + 1.55 * em}, text,
                        &(be_font_style){.color = GRAY, .size = em, .max_width = canvas->width - 2 * em});
}

static int get_zoom(const be_bitmap *bitmap) {
    return 1 + (MIN_SIDE - 1) / BE_MAX(bitmap->width, bitmap->height);
}

static void copy_pixels(uint8_t *output, size_t pitch, const be_bitmap *bitmap) {
    const size_t zoom = (size_t)get_zoom(bitmap), width = (size_t)bitmap->width;
    for (size_t y = 0; y < zoom * (size_t)bitmap->height; y++) {
        const uint8_t *source = bitmap->pixels + BE_CHANNEL_COUNT * (y / zoom) * width;
        uint8_t *target = output + BE_CHANNEL_COUNT * y * pitch;
        if (zoom == 1)
            memcpy(target, source, BE_CHANNEL_COUNT * width);
        for (size_t x = 0; zoom > 1 && x < zoom * width; x++)
            memcpy(target + BE_CHANNEL_COUNT * x, source + BE_CHANNEL_COUNT * (x / zoom), BE_CHANNEL_COUNT);
    }
}

static void encode_drawing(be_string_buffer *file, be_canvas *canvas, const be_bitmap *background) {
    const size_t size = BE_CHANNEL_COUNT * (size_t)canvas->width * (size_t)canvas->height;
    const be_bitmap output = {be_arena_alloc(&canvas->arena, size, 1), canvas->width, canvas->height};
    if (!output.pixels)
        return;
    memset(output.pixels, 0xff, size);
    if (background->pixels)
        copy_pixels(output.pixels, (size_t)output.width, background);
    be_canvas_rasterize(canvas, output.pixels);
    be_string_append_jpeg(file, &output, (be_jpeg_params){JPEG_QUALITY, 0, true, BE_DRAWN_IMAGE_COMMENT});
}

static void choose_size(image_drawing *drawing, const be_bitmap *bitmap) {
    const double aspect = drawing->frame.aspect,
                 side = fmin(fmax(fmax(drawing->frame.width, drawing->frame.height), MIN_SIDE), BLANK_SIDE);
    drawing->width =
        bitmap->pixels ? get_zoom(bitmap) * bitmap->width : fmax(round(side * fmin(aspect, 1)), 1);
    drawing->height =
        bitmap->pixels ? get_zoom(bitmap) * bitmap->height : fmax(round(side / fmax(aspect, 1)), 1);
    drawing->em = round(fmax(
        MIN_EM, fmin(fmax(drawing->width, drawing->height) / EMS_PER_SIDE, drawing->width / LEGEND_WIDTH)));
}

bool be_draw_image(be_string_buffer *file, const be_error_analysis *analysis, uint32_t image,
                   const be_loaded_image *source, be_character_set *missing_characters,
                   boxeval_error *error) {
    const be_bitmap *bitmap = &source->bitmap;
    image_drawing drawing = {.analysis = analysis,
                             .image = image,
                             .frame = be_compute_image_frame(analysis->evaluation->eval_set, image,
                                                             source->width, source->height)};
    choose_size(&drawing, bitmap);
    const boxeval_plot_options options = {.format = BOXEVAL_PLOT_PNG,
                                          .width = (int)fmax(drawing.width, LEGEND_WIDTH * MIN_EM),
                                          .height = (int)(drawing.height + LEGEND_HEIGHT * drawing.em),
                                          .font_size = BE_DEFAULT_FONT_SIZE};
    if (!be_canvas_open(&drawing.canvas, &options, error))
        return false;
    if (!bitmap->pixels)
        be_canvas_fill_rect(&drawing.canvas, (be_rect){0, 0, drawing.width, drawing.height}, BLANK_COLOR);
    bool ok = true;
    for (be_layer layer = 0; ok && layer < BE_LAYER_COUNT; layer++)
        ok = draw_layer(&drawing, layer);
    be_outline_free(&drawing.outline);
    /* Errors are tagged first. */
    for (be_layer layer = BE_LAYER_COUNT; layer-- && styles[layer].has_tags;)
        for (size_t i = 0; i < BE_MIN(drawing.counts[layer], MAX_TAGS) && drawing.tag_count < MAX_TAGS; i++)
            draw_tag(&drawing, layer, &drawing.tags[layer][i]);
    draw_legend(&drawing, source->failure_reason ? source->failure_reason : source->size_warning.text);
    const be_character_set missing = be_font_get_missing_characters(drawing.canvas.font);
    be_character_set_merge(missing_characters, &missing);
    encode_drawing(file, &drawing.canvas, bitmap);
    return be_canvas_close(&drawing.canvas, error) && ((ok && !file->failed) || be_fail_memory(error));
}
