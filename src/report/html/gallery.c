/* The worst images of one model, or those where a later model regressed most from the first. */
#include "base/parallel.h"
#include "report/html/annotated_image.h"
#include "report/images/image_directory.h"

#define MAX_WORST_IMAGES 12
#define MAX_REGRESSED_IMAGES 6 /* for each later model */
#define THUMBNAIL_SIDE 800
#define THUMBNAIL_QUALITY 85

typedef struct image_gallery {
    be_image_directory directory; /* the user's, if there is one */
    be_annotated_image items[MAX_WORST_IMAGES];
    be_page_image *new_images[MAX_WORST_IMAGES]; /* those that no earlier gallery has */
    size_t count, new_image_count;
} image_gallery;

static bool make_thumbnail(void *context, size_t task, unsigned) {
    be_page_image *page_image = ((image_gallery *)context)->new_images[task];
    page_image->thumbnail =
        be_make_thumbnail(page_image->path, page_image->image, THUMBNAIL_SIDE, THUMBNAIL_QUALITY);
    return true;
}

static const char *find_image_path(const be_html *html, image_gallery *gallery,
                                   const be_annotated_image *item) {
    const bool in_first = item->first_index != BE_NONE;
    return be_find_image_in_directory(&gallery->directory,
                                      html->models[in_first ? 0 : item->model].evaluation->eval_set,
                                      in_first ? item->first_index : item->index);
}

static void add_item(be_html *html, image_gallery *gallery, const be_image *image, be_annotated_image item) {
    item.page_image = html->images;
    while (item.page_image && item.page_image->image != image)
        item.page_image = item.page_image->previous;
    if (!item.page_image) {
        item.page_image = be_arena_alloc(&html->arena, 1, sizeof *item.page_image);
        if (!item.page_image)
            return;
        *item.page_image = (be_page_image){.image = image,
                                           .path = find_image_path(html, gallery, &item),
                                           .number = html->images ? html->images->number + 1 : 0,
                                           .previous = html->images};
        html->images = gallery->new_images[gallery->new_image_count++] = item.page_image;
    }
    gallery->items[gallery->count++] = item;
}

static void flush_items(be_html *html, image_gallery *gallery) {
    be_parallel_for(BE_MIN(html->models->evaluation->runtime.threads, BE_MAX_DECODERS),
                    gallery->new_image_count, make_thumbnail, gallery);
    be_html_append(html, "<div class=\"gallery%s\">\n", html->comparison ? " paired" : "");
    for (size_t i = 0; i < gallery->count; i++)
        be_html_write_annotated_image(html, &gallery->items[i]);
    be_html_append(html, "</div>\n");
    gallery->count = gallery->new_image_count = 0;
}

static void add_worst_images(be_html *html, image_gallery *gallery) {
    const be_eval_set *eval_set = html->models->evaluation->eval_set;
    const be_label_issues *issues = &html->models->analysis->label_issues;
    const size_t error_image_count = issues->worst_image_count;
    for (size_t i = 0; i < BE_MIN(error_image_count, MAX_WORST_IMAGES); i++) {
        const uint32_t index = issues->worst_images[i].image;
        add_item(html, gallery, &eval_set->images[index],
                 (be_annotated_image){.first_index = index, .index = index});
    }
    be_html_append(html, "<p class=\"caption\">%s of %s image%s ha%s an error%s</p>",
                   be_html_format_count(error_image_count).text,
                   be_html_format_count(eval_set->image_count).text, be_pluralize(eval_set->image_count),
                   error_image_count == 1 ? "s" : "ve",
                   error_image_count > gallery->count ? "; these have the most." : ".");
    flush_items(html, gallery);
}

/* An image's index in one model's evaluation set. A change points into the first set, if that has the image.
 */
static uint32_t find_image_index(const be_html *html, size_t model, const be_image *image) {
    const be_eval_set *first = html->models->evaluation->eval_set,
                      *eval_set = html->models[model].evaluation->eval_set;
    const uint32_t *common = html->comparison->comparison->bootstrap.models[model].common_image;
    for (uint32_t i = 0; i < eval_set->image_count; i++)
        if (&eval_set->images[i] == image ||
            (common[i] < first->image_count && &first->images[common[i]] == image))
            return i;
    return BE_NONE;
}

static void add_regressed_images(be_html *html, image_gallery *gallery, size_t model) {
    const be_differences *differences = &html->comparison->comparison->differences[model];
    for (size_t i = 0; i < BE_MIN(differences->worse_image_count, MAX_REGRESSED_IMAGES); i++) {
        const be_image *image = differences->worse_images[i].image;
        add_item(html, gallery, image,
                 (be_annotated_image){.model = model,
                                      .first_index = find_image_index(html, 0, image),
                                      .index = find_image_index(html, model, image)});
    }
    be_html_append(html, "<p class=\"caption\">");
    be_html_append_model_name(html, model);
    be_html_append(
        html, " gained %s object%s and lost %s. It does better on %s image%s and worse on %s%s</p>",
        be_html_format_count(differences->gained.count).text, be_pluralize(differences->gained.count),
        be_html_format_count(differences->lost.count).text,
        be_html_format_count(differences->better_image_count).text,
        be_pluralize(differences->better_image_count),
        be_html_format_count(differences->worse_image_count).text,
        differences->worse_image_count > gallery->count ? ", most of all on these." : ".");
    flush_items(html, gallery);
}

void be_html_write_gallery(be_html *html) {
    image_gallery gallery = {};
    html->failed = !be_open_image_directory(&gallery.directory, html->image_directory, html->error);
    if (!html->failed && !html->comparison)
        add_worst_images(html, &gallery);
    for (size_t model = 1; !html->failed && model < html->model_count; model++)
        add_regressed_images(html, &gallery, model);
    html->page.text.failed |= gallery.directory.files.failed;
    be_image_directory_free(&gallery.directory);
}
