#include "affinity/report/amount.h"

#include "common/text.h"

struct amount amount_of_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct amount amount;
    size_t unit = 0;

    for (; bytes >= 999.5 && unit + 1 < ARRAY_LENGTH(units); unit++)
        bytes /= 1000;
    snprintf(amount.text, sizeof amount.text, "%.3g %s", bytes, units[unit]);
    return amount;
}
