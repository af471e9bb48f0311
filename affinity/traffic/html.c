/* One page that needs no other file, and has no script. */
#include "affinity/traffic/analysis.h"

#include "affinity/report/amount.h"
#include "affinity/report/markup.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/heat_map.h"

#include <math.h>

#define STYLE                                                                                      \
    "main{display:flex;flex-wrap:wrap;gap:0 "                                                      \
    "2.5em}svg{font-size:12px}image{image-rendering:pixelated}"                                    \
    ".end{text-anchor:end}.middle{text-anchor:middle}.rule{stroke:#ddd}"                           \
    "polyline{fill:none;stroke-width:2}#verdict{white-space:pre-line}"                             \
    "#waiting{max-height:24em;overflow:auto;margin-bottom:1em}table{border-spacing:1em 0}"         \
    "th{text-align:left}.number{text-align:right}.bar{width:16em;background:#dbe7f3}"              \
    ".bar div{height:.9em;background:#d9730d}"

enum {
    MOST_RANKS_LISTED = 4096
};

/* In pixels. */
enum {
    LEFT = 56,
    TOP = 12,
    MAP_SIDE = 512,
    CHART_WIDTH = 440,
    CHART_HEIGHT = 140,
    BELOW = 40,
    RIGHT = 30
};

static const char *const curve_colours[MOST_FOLDS] = {"#1f6fb2", "#d9730d", "#2a8a4a", "#8a3fa8"};

static void open_picture(FILE *stream, const char *title, int width, int height)
{
    fprintf(
        stream,
        "<h2>%s</h2>\n<svg role=\"img\" aria-label=\"%s\" width=\"%d\" viewBox=\"0 0 %d %d\">\n",
        title, title, LEFT + width + RIGHT, LEFT + width + RIGHT, TOP + height + BELOW);
}

static void write_label(FILE *stream, double x, double y, const char *class, const char *text)
{
    fprintf(stream, "<text x=\"%.0f\" y=\"%.0f\" class=\"%s\">%s</text>\n", x, y, class, text);
}

static void write_count(FILE *stream, double x, double y, const char *class, unsigned count,
                        const char *unit)
{
    fprintf(stream, "<text x=\"%.0f\" y=\"%.0f\" class=\"%s\">%u%s</text>\n", x, y, class, count,
            unit);
}

static void write_scale(FILE *stream, struct heat_scale scale, int y)
{
    fputs("<linearGradient id=\"heat\">", stream);
    for (int i = 0; i < HEAT_COLOUR_COUNT; i++)
        fprintf(stream, "<stop offset=\"%d%%\" stop-color=\"rgb(%d,%d,%d)\"/>",
                100 * i / (HEAT_COLOUR_COUNT - 1), heat_colours[i][0], heat_colours[i][1],
                heat_colours[i][2]);
    fprintf(stream,
            "</linearGradient>\n<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"10\" "
            "fill=\"url(#heat)\"/>\n",
            LEFT, y, MAP_SIDE);
    write_label(stream, LEFT, y + 24, "", amount_of_bytes(scale.least).text);
    write_label(stream, LEFT + MAP_SIDE, y + 24, "end", amount_of_bytes(scale.most).text);
    write_count(stream, LEFT + MAP_SIDE / 2.0, y + 24, "middle", scale.ranks_a_cell,
                scale.ranks_a_cell > 1 ? " ranks along a cell; logarithmic; white is none"
                                       : " rank along a cell; logarithmic; white is none");
}

static void write_heat_map(FILE *stream, const struct traffic *traffic)
{
    unsigned tick = 1;

    open_picture(stream, "Bytes from each rank (down) to each rank (across)", MAP_SIDE,
                 MAP_SIDE + 30);
    fprintf(stream, "<image x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" href=\"", LEFT, TOP,
            MAP_SIDE, MAP_SIDE);

    struct heat_scale scale = heat_map_write(stream, traffic);
    double span = ceil((double)traffic->rank_count / scale.ranks_a_cell) * scale.ranks_a_cell;
    fprintf(stream,
            "\"/>\n<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" "
            "stroke=\"#999\"/>\n",
            LEFT, TOP, MAP_SIDE, MAP_SIDE);
    while (8 * tick < traffic->rank_count)
        tick *= 2;
    for (unsigned rank = 0; rank < traffic->rank_count; rank += tick) {
        double along = (rank + 0.5) / span * MAP_SIDE;

        write_count(stream, LEFT - 6, TOP + along + 4, "end", rank, "");
        write_count(stream, LEFT + along, TOP + MAP_SIDE + 16, "middle", rank, "");
    }
    write_scale(stream, scale, TOP + MAP_SIDE + 30);
    fputs("</svg>\n", stream);
}

/* A chart has shares against a logarithmic axis from 1 to `last`. */
static double find_x(double value, unsigned last)
{
    return LEFT + CHART_WIDTH * log(value) / log(last > 2 ? last : 2);
}

static double find_y(double share)
{
    return TOP + CHART_HEIGHT * (1 - share);
}

static void open_chart(FILE *stream, const char *title, const char *axis, unsigned last)
{
    static const unsigned percents[] = {0, 50, 90, 100};

    open_picture(stream, title, CHART_WIDTH, CHART_HEIGHT);
    for (size_t i = 0; i < ARRAY_LENGTH(percents); i++) {
        fprintf(stream, "<path class=\"rule\" d=\"M%d %.0fh%d\"/>", LEFT,
                find_y(percents[i] / 100.0), CHART_WIDTH);
        write_count(stream, LEFT - 6, find_y(percents[i] / 100.0) + 4, "end", percents[i], "%");
    }
    for (unsigned value = 1; value <= last; value *= last > 4096 ? 8 : last > 128 ? 4 : 2) {
        fprintf(stream, "<path class=\"rule\" d=\"M%.0f %dv%d\"/>", find_x(value, last), TOP,
                CHART_HEIGHT);
        write_count(stream, find_x(value, last), TOP + CHART_HEIGHT + 16, "middle", value, "");
    }
    write_label(stream, LEFT + CHART_WIDTH / 2.0, TOP + CHART_HEIGHT + 33, "middle", axis);
}

/* With no more points than can be told apart. */
static void write_curve(FILE *stream, const struct curve *curve, unsigned last, const char *colour)
{
    fprintf(stream, "<polyline stroke=\"%s\" points=\"", colour);
    for (unsigned value = 1; value < curve->count; value += 1 + value / 64)
        fprintf(stream, "%.1f,%.1f ", find_x(value, last), find_y(curve->shares[value - 1]));
    fprintf(stream, "%.1f,%d %d,%d\"/>\n", find_x(curve->count, last), TOP, LEFT + CHART_WIDTH,
            TOP);
}

static void write_charts(FILE *stream, const struct analysis *analysis)
{
    unsigned last = analysis->traffic->rank_count;

    open_chart(stream, "Rank locality: bytes within a distance", "steps on the grid", last);
    for (unsigned i = 0; i < analysis->fold_count; i++) {
        write_curve(stream, &analysis->folds[i].within_distance, last, curve_colours[i]);
        fprintf(stream, "<text x=\"%d\" y=\"%u\" class=\"end\" fill=\"%s\">%s</text>\n",
                LEFT + CHART_WIDTH - 4, TOP + CHART_HEIGHT - 6 - 15 * i, curve_colours[i],
                grid_format(&analysis->folds[i].grid).text);
    }
    fputs("</svg>\n", stream);

    open_chart(stream, "Selectivity: bytes to each rank's heaviest partners", "partners",
               analysis->peers.most);
    write_curve(stream, &analysis->to_heaviest_partners, analysis->peers.most, curve_colours[0]);
    fputs("</svg>\n", stream);

    last = 1U << (analysis->node_size_count - 1);
    open_chart(stream, "Bytes that leave the node, with ranks in blocks", "ranks on a node", last);
    fprintf(stream, "<polyline stroke=\"%s\" points=\"", curve_colours[0]);
    for (unsigned i = 0; i < analysis->node_size_count; i++)
        fprintf(stream, "%.1f,%.1f ", find_x(1U << i, last), find_y(analysis->leaving[i]));
    fputs("\"/></svg>\n", stream);
}

static void write_verdict(FILE *stream, const struct verdict *verdict)
{
    fputs("<p id=\"verdict\">", stream);
    verdict_write(stream, verdict);
    fputs("</p>\n", stream);
    if (!verdict->helps)
        return;
    fputs("<p><code>", stream);
    markup_write_xml(stream, verdict->command);
    fputs("</code></p>\n", stream);
}

static void write_waiting(FILE *stream, const struct analysis *analysis)
{
    unsigned count = analysis->traffic->rank_count;
    unsigned *ranks = count > MOST_RANKS_LISTED ? analysis_list_by_waiting(analysis) : NULL;

    fputs("<h2>Waiting</h2>\n<p>", stream);
    analysis_write_waiting(stream, analysis);
    if (ranks)
        fprintf(stream, "These %d ranks wait most.", MOST_RANKS_LISTED);
    fputs("</p>\n<div id=\"waiting\"><table>\n<tr><th>rank<th colspan=\"2\">share of its "
          "time<th>waits for\n",
          stream);
    for (unsigned i = 0; i < count && i < MOST_RANKS_LISTED; i++) {
        unsigned rank = ranks ? ranks[i] : i;
        double percent = 100 * waiting_share(&analysis->waiting[rank]);

        fprintf(stream,
                "<tr><td class=\"number\">%u<td class=\"number\">%.0f%%<td><div class=\"bar\">"
                "<div style=\"width:%.1f%%\"></div></div><td>",
                rank, percent, percent);
        analysis_write_awaited(stream, &analysis->waiting[rank]);
        fputc('\n', stream);
    }
    fputs("</table></div>\n", stream);
    free(ranks);
}

/* The text form has no character that HTML minds. */
void analysis_write_html(FILE *stream, const struct analysis *analysis)
{
    char *title = allocated(analysis->path_count > 1
                                ? text_format("Traffic of %s and %zu more", analysis->paths[0],
                                              analysis->path_count - 1)
                                : text_format("Traffic of %s", analysis->paths[0]));

    markup_begin_page(stream, title, STYLE);
    free(title);
    write_verdict(stream, &analysis->verdict);
    if (analysis->waiting)
        write_waiting(stream, analysis);
    if (analysis->fold_count > 0) {
        fputs("<main><section>\n", stream);
        write_heat_map(stream, analysis->traffic);
        fputs("</section><section>\n", stream);
        write_charts(stream, analysis);
        fputs("</section></main>\n", stream);
    }
    fputs("<pre>\n", stream);
    analysis_write_measures(stream, analysis);
    fputs("</pre>\n</html>\n", stream);
}
