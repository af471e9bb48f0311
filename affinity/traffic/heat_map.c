#include "affinity/traffic/heat_map.h"

#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

enum {
    MOST_CELLS = 256, /* along a side; so each has two pixels on the page */
    SHADES = 255
};

/* Even the lightest stands out from the white of no traffic. */
const unsigned char heat_colours[HEAT_COLOUR_COUNT][3] = {
    {250, 215, 110}, {240, 120, 50}, {170, 30, 90}, {30, 10, 70}};

static void write_chunk(FILE *png, const char *type, const void *bytes, size_t length)
{
    uLong sum = crc32(crc32(0, (const Bytef *)type, 4), bytes, (uInt)length);

    fwrite(&(uint32_t){htonl((uint32_t)length)}, 4, 1, png);
    fputs(type, png);
    fwrite(bytes, 1, length, png);
    fwrite(&(uint32_t){htonl((uint32_t)sum)}, 4, 1, png);
}

static void write_palette(FILE *png)
{
    unsigned char palette[1 + SHADES][3] = {{255, 255, 255}};

    for (int shade = 0; shade < SHADES; shade++) {
        double along = (double)shade * (HEAT_COLOUR_COUNT - 1) / SHADES;
        int low = (int)along;

        for (int part = 0; part < 3; part++)
            palette[1 + shade][part] =
                (unsigned char)(heat_colours[low][part] +
                                (along - low) *
                                    (heat_colours[low + 1][part] - heat_colours[low][part]));
    }
    write_chunk(png, "PLTE", palette, sizeof palette);
}

/* `pixels` are indexes into the palette, with a 0 before each row to say that it has no filter. */
static void write_png(FILE *png, const unsigned char *pixels, unsigned side)
{
    unsigned char header[13] = {[8] = 8, [9] = 3}; /* of eight bits, with a palette */
    uLong size = (uLong)side * (side + 1);
    uLongf length = compressBound(size);
    Bytef *compressed = allocate(length, 1);

    memcpy(header, (uint32_t[]){htonl(side), htonl(side)}, 2 * sizeof(uint32_t));
    if (compress(compressed, &length, pixels, size) != Z_OK)
        allocated(NULL);
    fputs("\x89PNG\r\n\x1a\n", png);
    write_chunk(png, "IHDR", header, sizeof header);
    write_palette(png);
    write_chunk(png, "IDAT", compressed, length);
    write_chunk(png, "IEND", "", 0);
    free(compressed);
}

static void write_base64(FILE *stream, const unsigned char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t at = 0; at < length; at += 3) {
        unsigned bits = 0;

        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < length ? bytes[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= length ? digits[bits >> (18 - 6 * i) & 63] : '=', stream);
    }
}

struct heat_scale heat_map_write(FILE *stream, const struct traffic *traffic)
{
    struct heat_scale scale = {(traffic->rank_count + MOST_CELLS - 1) / MOST_CELLS, INFINITY, 0};
    size_t side = (traffic->rank_count + scale.ranks_a_cell - 1) / scale.ranks_a_cell;
    double *cells = allocate(side * side, sizeof *cells);
    unsigned char *pixels = allocate(side, side + 1);
    struct text_builder png;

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

        pixels[i + i / side + 1] = cells[i] > 0 ? (unsigned char)(1 + heat * (SHADES - 1)) : 0;
    }
    if (!text_begin(&png))
        allocated(NULL);
    write_png(png.stream, pixels, (unsigned)side);

    unsigned char *bytes = allocated(text_end(&png));
    fputs("data:image/png;base64,", stream);
    write_base64(stream, bytes, png.length);
    free(bytes);
    free(pixels);
    free(cells);
    return scale;
}
