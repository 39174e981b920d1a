#include "cli/export/flame.h"

#include "cli/export/assets.h"
#include "cli/util/text.h"
#include "cli/util/units.h"

#include <string.h>

enum { WIDTH_PIXELS = 1200, ROW_PIXELS = 17, HEADING_PIXELS = 48 };

#define NARROWEST_PERCENT 0.01
#define NARROWEST_LABELLED_PERCENT 2

struct frame {
    guint index;
    const struct flame_node *node;
    unsigned depth;
    uint64_t start;
};

static gint compare_frames(gconstpointer one, gconstpointer other)
{
    const struct frame *left = one, *right = other;

    if (left->depth != right->depth)
        return left->depth < right->depth ? -1 : 1;
    if (left->node->weight != right->node->weight)
        return left->node->weight > right->node->weight ? -1 : 1;
    return strcmp(left->node->name, right->node->name);
}

/* The frames to draw, row by row from the roots. */
static GArray *lay_out(const struct flame *flame, uint64_t whole)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    g_autofree unsigned *depths = g_new(unsigned, flame->node_count);
    g_autofree uint64_t *next_child_start = g_new0(uint64_t, flame->node_count + 1);

    for (guint index = 0; index < flame->node_count; index++) {
        const struct flame_node *node = &flame->nodes[index];
        struct frame frame = {index, node, node->parent < 0 ? 0 : depths[node->parent] + 1, 0};

        depths[index] = frame.depth;
        if (percent_of(node->weight, whole) >= NARROWEST_PERCENT)
            g_array_append_val(frames, frame);
    }
    g_array_sort(frames, compare_frames);
    for (guint i = 0; i < frames->len; i++) {
        struct frame *frame = &g_array_index(frames, struct frame, i);

        frame->start = next_child_start[frame->index + 1] = next_child_start[frame->node->parent + 1];
        next_child_start[frame->node->parent + 1] += frame->node->weight;
    }
    return frames;
}

static char *xml_text(const char *text)
{
    g_autofree char *safe = text_for_terminal(text);

    return g_markup_escape_text(safe, -1);
}

/* A frame is a nested <svg>, which clips its label at any zoom. */
static void write_frame(const struct flame *flame, const struct frame *frame, uint64_t whole, unsigned rows,
                        FILE *stream)
{
    struct flame_look look = flame->describe(frame->index, flame->data);
    g_autofree char *name = xml_text(frame->node->name), *remark = xml_text(look.remark);
    double width_percent = percent_of(frame->node->weight, whole);

    fprintf(
        stream,
        "<svg class=\"frame%s\" x=\"%.6f%%\" width=\"%.6f%%\" y=\"%u\" height=\"%d\"><title>%s\n%s</title>"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/><text x=\"3\" y=\"12\">%s</text></svg>\n",
        width_percent < NARROWEST_LABELLED_PERCENT ? " narrow" : "", percent_of(frame->start, whole),
        width_percent, HEADING_PIXELS + (rows - 1 - frame->depth) * ROW_PIXELS, ROW_PIXELS - 1, name, remark,
        look.rgb, name);
    g_free(look.remark);
}

static void write_heading(const struct flame *flame, unsigned rows, FILE *stream)
{
    g_autofree char *title = xml_text(flame->title), *subtitle = xml_text(flame->subtitle);
    unsigned height_pixels = HEADING_PIXELS + rows * ROW_PIXELS;

    fprintf(
        stream,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
        "font-family=\"sans-serif\" font-size=\"12\">\n"
        "<style>.frame, .action { cursor: pointer } .frame rect { stroke: white; stroke-width: 0.5 }\n"
        ".narrow text, .outside { display: none } .match rect { fill: #f58ae6 }</style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
        "<text x=\"4\" y=\"18\" font-size=\"16\">%s</text>\n<text x=\"4\" y=\"37\" fill=\"#555\">%s</text>\n",
        WIDTH_PIXELS, height_pixels, WIDTH_PIXELS, height_pixels, title, subtitle);
}

void flame_write_svg(const struct flame *flame, FILE *stream)
{
    uint64_t whole = 0;

    for (guint index = 0; index < flame->node_count; index++)
        whole += flame->nodes[index].parent < 0 ? flame->nodes[index].weight : 0;

    g_autoptr(GArray) frames = lay_out(flame, whole);
    unsigned rows = frames->len ? g_array_index(frames, struct frame, frames->len - 1).depth + 1 : 0;

    write_heading(flame, rows, stream);
    for (guint i = 0; i < frames->len; i++)
        write_frame(flame, &g_array_index(frames, struct frame, i), whole, rows, stream);
    fprintf(stream, "<script><![CDATA[\n%s]]></script>\n</svg>\n", asset_svg_js);
}
