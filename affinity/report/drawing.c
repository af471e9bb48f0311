/* A scene for the terminal: a line for each box, indented as they nest, and in the innermost ones a
 * cell for each core. It is plain ASCII, so it survives any locale and any log. */
#include "affinity/report/report.h"

#include "affinity/report/scene.h"
#include "common/text.h"

#include <string.h>

#define BOLD "1"
#define FAINT "2"

enum {
    INDENT = 2,
    LEAST_CORES_A_LINE = 4
};

struct pen {
    FILE *stream;
    bool has_colour;
    unsigned width;
    int margin; /* where the cores and devices start */
    int column;
};

static void write_styled(struct pen *pen, const char *style, int width, const char *text)
{
    bool is_styled = pen->has_colour && style;

    if (is_styled)
        fprintf(pen->stream, "\033[%sm", style);
    pen->column += fprintf(pen->stream, "%*s", width, text);
    if (is_styled)
        fputs("\033[0m", pen->stream);
}

static const char *style_for(const struct users *users)
{
    static const char *const colours[] = {"36", "33", "35", "32", "34", "31"};

    return users->count > 0 ? colours[(size_t)users->ranks[0] % ARRAY_LENGTH(colours)] : FAINT;
}

static void move_to(struct pen *pen, int column)
{
    write_styled(pen, NULL, column > pen->column ? column - pen->column : 0, "");
}

static void end_line(struct pen *pen)
{
    fputc('\n', pen->stream);
    pen->column = 0;
}

/* As many as fit, in lines of equal length. */
static unsigned count_cores_a_line(const struct pen *pen, const struct panel *panel, unsigned count)
{
    int room = ((int)pen->width - pen->margin - (int)sizeof "cores 1000-1000") /
               (int)(panel->label_width + 1);
    unsigned most = room > LEAST_CORES_A_LINE
                        ? (unsigned)room / LEAST_CORES_A_LINE * LEAST_CORES_A_LINE
                        : LEAST_CORES_A_LINE;
    unsigned lines = (count + most - 1) / most;

    return (count + lines - 1) / lines;
}

static void draw_cores(struct pen *pen, const struct panel *panel, struct span cores)
{
    int digits = snprintf(NULL, 0, "%u", panel->core_count - 1);
    unsigned per_line = count_cores_a_line(pen, panel, cores.count);

    for (unsigned first = cores.first, end; first < cores.first + cores.count; first = end) {
        char numbers[sizeof "cores 4294967295-4294967295 "];

        end = first + per_line < cores.first + cores.count ? first + per_line
                                                           : cores.first + cores.count;
        if (first > cores.first)
            end_line(pen);
        move_to(pen, pen->margin);
        snprintf(numbers, sizeof numbers, "cores %*u-%-*u ", digits, first, digits, end - 1);
        write_styled(pen, FAINT, 0, numbers);
        for (const struct scene_core *core = &panel->cores[first]; core < &panel->cores[end];
             core++) {
            write_styled(pen, NULL, 0,
                         core == &panel->cores[first] ? "["
                         : core->starts_l2            ? "|"
                                                      : " ");
            write_styled(pen, style_for(&core->users), (int)panel->label_width, core->label);
        }
        write_styled(pen, NULL, 0, "]");
    }
}

static void draw_devices(struct pen *pen, const struct panel *panel, const struct box *box)
{
    for (const struct scene_device *device = panel->devices;
         device < panel->devices + panel->device_count; device++) {
        if (device->box != box)
            continue;
        if ((size_t)pen->column + strlen("  <>") + strlen(device->label) > pen->width)
            end_line(pen);
        move_to(pen, pen->column + INDENT > pen->margin ? pen->column + INDENT : pen->margin);
        write_styled(pen, NULL, 0, "<");
        write_styled(pen, style_for(&device->users), 0, device->label);
        write_styled(pen, NULL, 0, ">");
    }
}

/* The node's own box has a line only if it has a label. */
static int indent_of(const struct panel *panel, const struct box *box)
{
    return INDENT * (int)(box->depth + (*panel->boxes->label != '\0'));
}

static void draw_panel(struct pen *pen, const struct panel *panel)
{
    const struct box *end = panel->boxes + panel->box_count;

    pen->margin = 0;
    for (const struct box *box = panel->boxes; box < end; box++) {
        int label_end = indent_of(panel, box) + (int)strlen(box->label) + INDENT;

        if (box->is_innermost && label_end > pen->margin)
            pen->margin = label_end;
    }
    write_styled(pen, BOLD, 0, panel->title);
    end_line(pen);
    for (const struct box *box = panel->boxes; box < end; box++) {
        if (*box->label) {
            move_to(pen, indent_of(panel, box));
            write_styled(pen, NULL, 0, box->label);
        }
        if (box->is_innermost)
            draw_cores(pen, panel, box->cores);
        draw_devices(pen, panel, box);
        if (pen->column > 0)
            end_line(pen);
    }
    end_line(pen);
}

void scene_write_drawing(const struct scene *scene, const struct report *report)
{
    struct pen pen = {
        .stream = report->stream, .has_colour = report->has_colour, .width = report->width};

    for (unsigned i = 0; i < scene->panel_count; i++)
        draw_panel(&pen, &scene->panels[i]);
    if (scene->nodes_left_out > 0)
        fprintf(pen.stream, SCENE_LEFT_OUT "\n", scene->nodes_left_out);
    if (scene->legend) {
        write_styled(&pen, FAINT, 0, scene->legend);
        end_line(&pen);
    }
}

bool report_write_drawing(struct report *report, struct error *error)
{
    struct scene scene;
    bool made = scene_make(&scene, report->layout, NULL);

    if (made)
        scene_write_drawing(&scene, report);
    scene_clear(&scene);
    return made || error_no_memory(error);
}
