#include "io/log_points.h"

#include "base/number.h"

#include <math.h>

/* Two for each row that the reader and its caller can have in hand. */
enum { POINTS_IN_HAND = 2 * (TD_LOG_BLOCK + TD_ROWS_AHEAD), MOST_DIMENSIONS = 100000 };
enum { FEWEST_DECIMALS = 20, FEWEST_WHOLE_NUMBERS = 1000 }; /* distinct, to ask about */

typedef struct {
    double *items;
    size_t count, room; /* numbers past the room are only counted */
} point_list;

static void add(point_list *point, double number) {
    if (point->count < point->room) point->items[point->count] = number;
    point->count++;
}

/* With no comma, (0.5) is no tuple: it may be an accountant's -0.5. */
static const char *find_list(const char *text) {
    return strchr(text, '[')                          ? strchr(text, '[')
           : strstr(text, ", ") || strstr(text, ",)") ? strchr(text, '(')
                                                      : NULL;
}

/* A cell is a number, a flag, or a list as Python and NumPy print one. */
static td_status read_cell(td_log *log, size_t place, point_list *point, td_error *error) {
    td_records *r = &log->records;
    const td_field *cell = &r->fields.items[place];
    const char *heading = log->columns.headings[place];
    double number = 0;
    bool flag = false;
    const char *list = cell->has_number ? NULL : find_list(cell->text);
    if (!list) {
        if (!cell->has_number && cell->length > 3 && td_is_flag(cell, &flag))
            number = flag;
        else
            TRY(td_field_number(r, cell, heading, &number, error));
        add(point, number);
        return TD_OK;
    }
    static const char MARKS[] = "[](), \t\n";
    const char *end = strrchr(list, *list == '[' ? ']' : ')');
    for (list += strspn(list, MARKS); !end || list < end; list += strspn(list, MARKS)) {
        char text[TD_LONGEST_NUMBER];
        const size_t length = strcspn(list, MARKS);
        if (strncmp(list, "np.", strlen("np.")) == 0) { /* np.float32(0.5) */
            list += length;
            continue;
        }
        snprintf(text, td_least(sizeof text, length + 1), "%s", list);
        if (!end || length >= sizeof text || !td_read_number(text, &number))
            return td_fail_at(r, error,
                              "the %s '%.60s' is not a list of numbers; write it like [0.5, 1]",
                              heading, cell->text);
        add(point, number);
        list += length;
    }
    return TD_OK;
}

td_status td_start_points(td_log *log, td_error *error) {
    td_records *r = &log->records;
    const td_parts *parts = &log->columns.parts[TD_STATE_COLUMN];
    for (size_t i = 0; i < parts->count && r->fields.count >= log->columns.least_width; i++) {
        const char *heading = log->columns.headings[parts->places[i]];
        point_list cell = {0};
        TRY(read_cell(log, parts->places[i], &cell, error));
        if (log->feature_names.count + cell.count > MOST_DIMENSIONS)
            return td_fail_at(r, error, "there are more than %d features; use fewer",
                              MOST_DIMENSIONS);
        for (size_t k = 0; k < cell.count; k++) {
            const char *name =
                cell.count > 1 ? td_format(r->arena, "%.200s[%zu]", heading, k) : heading;
            NEED(name);
            PUSH(r->arena, log->feature_names, name);
        }
    }
    if (!log->feature_names.count)
        return td_fail(error, "%s has no features in its first row; fill them in", r->name);
    if (log->columns.has_constant) PUSH(r->arena, log->feature_names, TD_CONSTANT);
    ALLOCATE(r->arena, log->points, POINTS_IN_HAND * log->feature_names.count);
    /* To the rules for endings, all points are one state. */
    return td_intern(r->arena, &log->states, "", 0, &(size_t){0}, error);
}

td_status td_read_log_point(td_log *log, td_role role, const double **point, td_error *error) {
    const td_parts *parts = &log->columns.parts[role];
    const size_t dimensions = log->feature_names.count;
    point_list read = {log->points + log->points_read++ % POINTS_IN_HAND * dimensions, 0,
                       dimensions};
    for (size_t i = 0; i < parts->count; i++) TRY(read_cell(log, parts->places[i], &read, error));
    if (log->columns.has_constant) add(&read, 1);
    *point = read.items;
    return read.count == dimensions
               ? TD_OK
               : td_fail_at(
                     &log->records, error,
                     "the %s has %zu numbers, and the first row's features %zu; give each as many",
                     td_role_name(role), read.count, dimensions);
}

/* Counts the distinct numbers that stand at one place in the states' names. */
static td_status count_numbers(const td_log *log, size_t part, size_t *distinct, size_t *decimals,
                               td_error *error) {
    SCOPED_ARENA(arena);
    td_names seen = {0};
    const bool is_whole_name = log->columns.parts[TD_STATE_COLUMN].count == 1;
    for (size_t state = 0; state < td_name_count(&log->states); state++) {
        const char *name = td_name(&log->states, state);
        for (size_t i = 0; i < part; i++) name += strcspn(name, ",") + (strchr(name, ',') != NULL);
        const size_t length = is_whole_name ? strlen(name) : strcspn(name, ","),
                     known = td_name_count(&seen);
        if (!length || strspn(name, "0123456789+-.eE ,[]()") < length) continue;
        TRY(td_intern(&arena, &seen, name, length, &(size_t){0}, error));
        if (td_name_count(&seen) == known) continue;
        char text[TD_NAME_SIZE];
        snprintf(text, length + 1, "%s", name);
        double point[TD_MAX_DIMENSIONS];
        const size_t dimensions = td_read_point(text, point);
        *distinct += dimensions > 0;
        *decimals +=
            dimensions && (strchr(text, '.') || (log->records.separator == ';' && dimensions == 2));
    }
    return TD_OK;
}

td_status td_judge_measurements(const td_log *log, td_error *error) {
    const td_columns *c = &log->columns;
    const td_parts *parts = &c->parts[TD_STATE_COLUMN];
    const size_t states = td_name_count(&log->states);
    if (!c->found || c->state_kind != TD_NAMES || log->takes_measurements ||
        states < FEWEST_DECIMALS || 2 * states < log->tally.steps)
        return TD_OK;
    for (size_t part = 0; part < parts->count; part++) {
        size_t distinct = 0, decimals = 0;
        if (!isnan(c->bin_widths[parts->places[part]])) continue;
        TRY(count_numbers(log, part, &distinct, &decimals, error));
        /* Whole numbers under the heading `state` are names. */
        if ((decimals < FEWEST_DECIMALS || 2 * decimals < distinct) &&
            (distinct < FEWEST_WHOLE_NUMBERS || !(c->named & TD_BIT(TD_STATE_COLUMN))))
            continue;
        const td_typed heading = td_typed_heading(c, parts->places[part]);
        return td_fail(
            error,
            "%s: column '%s' holds measurements, which make %zu states from %zu rows; put "
            "it in bins with --column state=%s:WIDTH (%s:0 keeps each number), or give "
            "--column features=%s",
            log->records.name, heading.text, states, (size_t)log->tally.steps, heading.text,
            heading.text, heading.text);
    }
    return TD_OK;
}
