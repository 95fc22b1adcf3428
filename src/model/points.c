/* Points as the names of states. */
#include "base/number.h"
#include "model/model.h"

#include <math.h>

enum { MOST_LATTICE_POINTS = 441, MOST_POINTS_IN_LINE = 101 };

static size_t lattice_side(const td_space *space) {
    return td_least((size_t)pow(MOST_LATTICE_POINTS + 0.5, 1 / (double)space->dimensions),
                    MOST_POINTS_IN_LINE);
}

size_t td_lattice_size(const td_space *space) {
    return (size_t)lround(pow((double)lattice_side(space), (double)space->dimensions));
}

void td_lattice_point(const td_space *space, size_t state, double *point) {
    const size_t side = lattice_side(space);
    for (size_t d = space->dimensions; d-- > 0; state /= side) {
        const td_range range = space->ranges[d];
        const double u = side > 1 ? (double)(state % side) / (double)(side - 1) : 0.5;
        point[d] = (1 - u) * range.low + u * range.high;
        if (fabs(point[d]) < 1e-12 * (range.high - range.low)) point[d] = 0;
    }
}

td_label td_point_label(const td_space *space, const double *point) {
    td_label label = {""};
    for (size_t d = 0, length = 0; d < space->dimensions && length < sizeof label.text; d++)
        length += (size_t)snprintf(label.text + length, sizeof label.text - length, "%s" TD_NUMBER,
                                   d ? "," : "", point[d]);
    return label;
}

size_t td_read_point(const char *name, double point[TD_MAX_DIMENSIONS]) {
    char copy[TD_NAME_SIZE], *rest = NULL;
    size_t count = 0;
    if (snprintf(copy, sizeof copy, "%s", name) >= (int)sizeof copy) return 0;
    for (const char *part = NULL; (part = strtok_r(count ? NULL : copy, ", ()[]", &rest)); count++)
        if (count == TD_MAX_DIMENSIONS || !td_read_number(part, &point[count])) return 0;
    return count;
}

td_split td_split_name(const char *name) {
    td_split split = {0};
    char copy[TD_NAME_SIZE], *unread = NULL, *end = split.rest.text;
    size_t count = 0;
    snprintf(copy, sizeof copy, "%s", name);
    for (char *part = copy; (part = strtok_r(part, ", ()[]", &unread)); part = NULL)
        if (count < 2 && td_read_number(part, &split.coordinates[count]))
            count++;
        else
            end += sprintf(end, "%s%s", end > split.rest.text ? "," : "", part);
    split.has_coordinates = count == 2;
    return split;
}
