/* A scene as SVG. Every box is measured from the inside out, and then drawn from the outside in.
 * The font is monospaced, so that text can be measured without it. */
#include "affinity/report/report.h"

#include "affinity/report/markup.h"
#include "affinity/report/scene.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* In pixels. */
enum {
    LETTER = 7,
    LINE = 20,
    GAP = 5,
    MOST_WIDTH = 900,
    MOST_CORES_WIDTH = 440
};

#define STYLE                                                                                      \
    "<style>text{font:11.5px monospace;fill:#222}rect{stroke:#999;stroke-width:.6}"                \
    ".middle{text-anchor:middle}.title{font-weight:bold}.faint{fill:#666}</style>\n"

struct size {
    int width;
    int height;
};

struct point {
    int x;
    int y;
};

/* With a stream of NULL it only measures. */
struct canvas {
    FILE *stream;
    const struct panel *panel;
};

static int larger(int left, int right)
{
    return left > right ? left : right;
}

static int measure_text(const char *text)
{
    return (int)strlen(text) * LETTER;
}

static struct size draw_text(FILE *stream, struct point at, const char *class, const char *text)
{
    if (stream) {
        fprintf(stream, "<text x=\"%d\" y=\"%d\" class=\"%s\" xml:space=\"preserve\">", at.x,
                at.y + LINE - 6, class);
        markup_write_xml(stream, text);
        fputs("</text>\n", stream);
    }
    return (struct size){measure_text(text), LINE};
}

static void draw_rectangle(FILE *stream, struct point at, struct size size, int radius,
                           const char *fill)
{
    if (stream)
        fprintf(stream,
                "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\" fill=\"%s\"/>\n",
                at.x, at.y, size.width, size.height, radius, fill);
}

static void draw_cell(FILE *stream, struct point at, int width, int radius, const char *fill,
                      const char *text)
{
    draw_rectangle(stream, at, (struct size){width, LINE}, radius, fill);
    draw_text(stream, (struct point){at.x + width / 2, at.y}, "middle", text);
}

static const char *fill_for(const struct users *users)
{
    static const char *const colours[] = {"#9ecae9", "#ffbf79", "#a8dd97", "#ff9d98",
                                          "#d6b5e0", "#f2df74", "#8fd3cc", "#fcbfd2",
                                          "#d8b5a5", "#b9c2f5", "#cfe08a"};

    return users->count > 0 ? colours[(size_t)users->ranks[0] % ARRAY_LENGTH(colours)] : "#fff";
}

static struct size draw_cores(const struct canvas *canvas, struct point at, struct span cores)
{
    int cell = larger(LINE, (int)canvas->panel->label_width * LETTER + GAP);
    unsigned per_line = 32;
    struct size size = {0};
    int x = 0;

    while (per_line > 1 && (int)per_line * cell > MOST_CORES_WIDTH)
        per_line /= 2;
    for (unsigned i = 0; i < cores.count; i++) {
        const struct scene_core *core = &canvas->panel->cores[cores.first + i];

        x = i % per_line == 0 ? 0 : x + cell + (core->starts_l2 ? GAP : 0);
        size = (struct size){larger(size.width, x + cell), (int)(i / per_line + 1) * LINE};
        draw_cell(canvas->stream, (struct point){at.x + x, at.y + size.height - LINE}, cell, 0,
                  core->is_allowed ? fill_for(&core->users) : "#ccc", core->label);
    }
    return size;
}

/* In lines as wide as what is above them. */
static struct size draw_devices(const struct canvas *canvas, struct point at, const struct box *box,
                                int room)
{
    const struct panel *panel = canvas->panel;
    struct size size = {0};
    int x = 0;

    for (const struct scene_device *device = panel->devices;
         device < panel->devices + panel->device_count; device++) {
        int width = measure_text(device->label) + 2 * GAP;

        if (device->box != box)
            continue;
        if (size.height == 0 || x + width > room) {
            size.height += GAP + LINE;
            x = 0;
        }
        draw_cell(canvas->stream, (struct point){at.x + x, at.y + size.height - LINE}, width,
                  LINE / 2, fill_for(&device->users), device->label);
        size.width = larger(size.width, x + width);
        x += width + GAP;
    }
    return size;
}

static struct size draw_box(const struct canvas *canvas, struct point at, const struct box *box,
                            struct size frame);

static const struct box *next_inside(const struct panel *panel, const struct box *outer,
                                     const struct box *box)
{
    for (box++; box < panel->boxes + panel->box_count && box->depth > outer->depth; box++)
        if (box->depth == outer->depth + 1)
            return box;
    return NULL;
}

/* The boxes inside a box, all of one size, and two abreast where there is room. */
/* NOLINTNEXTLINE(misc-no-recursion): boxes nest three deep */
static struct size draw_inner_boxes(const struct canvas *canvas, struct point at,
                                    const struct box *outer)
{
    const struct canvas ruler = {NULL, canvas->panel};
    struct size frame = {0};
    int count = 0;

    for (const struct box *box = outer; (box = next_inside(canvas->panel, outer, box));) {
        struct size size = draw_box(&ruler, at, box, frame);

        frame = (struct size){larger(frame.width, size.width), larger(frame.height, size.height)};
    }

    int columns = 2 * (frame.width + GAP) <= MOST_WIDTH ? 2 : 1;
    for (const struct box *box = outer; (box = next_inside(canvas->panel, outer, box)); count++)
        if (canvas->stream)
            draw_box(canvas,
                     (struct point){at.x + count % columns * (frame.width + GAP),
                                    at.y + count / columns * (frame.height + GAP)},
                     box, frame);
    return (struct size){columns * (frame.width + GAP) - GAP,
                         (count + columns - 1) / columns * (frame.height + GAP) - GAP};
}

/* Returns the size that it needs, which `frame` must not be less than. */
/* NOLINTNEXTLINE(misc-no-recursion): as above */
static struct size draw_box(const struct canvas *canvas, struct point at, const struct box *box,
                            struct size frame)
{
    static const char *const shades[] = {"#fafafa", "#eef1f5", "#fafafa", "#eef1f5"};
    int top = *box->label ? LINE : GAP;
    struct point inside = {at.x + GAP, at.y + top};

    draw_rectangle(canvas->stream, at, frame, 3, shades[box->depth]);
    if (*box->label)
        draw_text(canvas->stream, (struct point){inside.x, at.y}, "faint", box->label);

    struct size body = box->is_innermost ? draw_cores(canvas, inside, box->cores)
                                         : draw_inner_boxes(canvas, inside, box);
    struct size devices =
        draw_devices(canvas, (struct point){inside.x, inside.y + body.height}, box, body.width);
    return (struct size){larger(measure_text(box->label), larger(body.width, devices.width)) +
                             2 * GAP,
                         top + body.height + devices.height + GAP};
}

static void draw_line(FILE *stream, struct size *page, const char *class, const char *text)
{
    page->width =
        larger(page->width,
               draw_text(stream, (struct point){GAP, page->height}, class, text).width + 2 * GAP);
    page->height += LINE;
}

static struct size draw_scene(FILE *stream, const struct scene *scene)
{
    struct size page = {0, GAP};
    char left_out[sizeof SCENE_LEFT_OUT + 16];

    for (const struct panel *panel = scene->panels; panel < scene->panels + scene->panel_count;
         panel++) {
        struct size frame = draw_box(&(struct canvas){NULL, panel}, (struct point){0}, panel->boxes,
                                     (struct size){0});

        draw_line(stream, &page, "title", panel->title);
        if (stream)
            draw_box(&(struct canvas){stream, panel}, (struct point){GAP, page.height},
                     panel->boxes, frame);
        page = (struct size){larger(page.width, frame.width + 2 * GAP),
                             page.height + frame.height + GAP};
    }
    snprintf(left_out, sizeof left_out, SCENE_LEFT_OUT, scene->nodes_left_out);
    if (scene->nodes_left_out > 0)
        draw_line(stream, &page, "title", left_out);
    if (scene->legend)
        draw_line(stream, &page, "faint", scene->legend);
    return page;
}

void scene_write_svg(const struct scene *scene, FILE *stream)
{
    struct size page = draw_scene(NULL, scene);

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 "
            "0 %d %d\" role=\"img\">\n"
            "<title>The ranks on their cores</title>\n" STYLE
            "<path d=\"M0 0H%dV%dH0z\" fill=\"#fff\"/>\n",
            page.width, page.height, page.width, page.height, page.width, page.height);
    draw_scene(stream, scene);
    fputs("</svg>\n", stream);
}

bool report_write_svg(struct report *report, struct error *error)
{
    struct scene scene;
    bool made = scene_make(&scene, report->layout, NULL);

    if (made)
        scene_write_svg(&scene, report->stream);
    scene_clear(&scene);
    return made || error_no_memory(error);
}
