#include "affinity/traffic/heat_map.h"

#include "affinity/traffic/allocate.h"

#include <math.h>
#include <png.h>
#include <resolv.h>
#include <string.h>

enum {
    MOST_CELLS = 256, /* along a side; so each has two pixels on the page */
    SHADES = 255
};

/* Even the lightest stands out from the white of no traffic. */
const unsigned char heat_colours[HEAT_COLOUR_COUNT][3] = {
    {250, 215, 110}, {240, 120, 50}, {170, 30, 90}, {30, 10, 70}};

/* White, and then the shades. */
static void fill_palette(unsigned char palette[1 + SHADES][3])
{
    memset(palette[0], 255, sizeof palette[0]);
    for (int shade = 0; shade < SHADES; shade++) {
        double along = (double)shade * (HEAT_COLOUR_COUNT - 1) / SHADES;
        int low = (int)along;

        for (int part = 0; part < 3; part++)
            palette[1 + shade][part] =
                (unsigned char)(heat_colours[low][part] +
                                (along - low) *
                                    (heat_colours[low + 1][part] - heat_colours[low][part]));
    }
}

/* `pixels` are indexes into the palette. */
static void write_data_address(FILE *stream, const unsigned char *pixels, unsigned side)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = side,
                       .height = side,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = 1 + SHADES};
    unsigned char palette[1 + SHADES][3];
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
    size_t room = 2 * length;
    unsigned char *png = allocate(length, 1);
    char *base64 = allocate(room, 1);

    fill_palette(palette);
    if (!png_image_write_to_memory(&image, png, &length, 0, pixels, 0, palette) ||
        b64_ntop(png, length, base64, room) < 0)
        allocated(NULL);
    fprintf(stream, "data:image/png;base64,%s", base64);
    free(base64);
    free(png);
}

struct heat_scale heat_map_write(FILE *stream, const struct traffic *traffic)
{
    struct heat_scale scale = {(traffic->rank_count + MOST_CELLS - 1) / MOST_CELLS, INFINITY, 0};
    size_t side = (traffic->rank_count + scale.ranks_a_cell - 1) / scale.ranks_a_cell;
    double *cells = allocate(side * side, sizeof *cells);
    unsigned char *pixels = allocate(side, side);

    for (const struct flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count;
         flow++)
        cells[flow->source / scale.ranks_a_cell * side + flow->destination / scale.ranks_a_cell] +=
            flow->bytes;
    for (size_t i = 0; i < side * side; i++) {
        scale.least = cells[i] > 0 ? fmin(scale.least, cells[i]) : scale.least;
        scale.most = fmax(scale.most, cells[i]);
    }
    for (size_t i = 0; i < side * side; i++) {
        double heat = scale.most > scale.least
                          ? log(cells[i] / scale.least) / log(scale.most / scale.least)
                          : 1;

        pixels[i] = cells[i] > 0 ? (unsigned char)(1 + heat * (SHADES - 1)) : 0;
    }
    write_data_address(stream, pixels, (unsigned)side);
    free(pixels);
    free(cells);
    return scale;
}
