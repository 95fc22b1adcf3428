#include "io/matrix_file.h"

#include "base/number.h"
#include "io/crosstab.h"

#include <math.h>
#include <stdlib.h>

/* Published matrices are rounded, so their rows get more slack than a table's. */
static const double ROW_SLACK = 0.001 + 1e-12;

typedef struct {
    td_crosstab table;
    td_listing *listing;
    bool *has_row;       /* [states] */
    double *column_sums; /* [states] */
    size_t rows;
    double whole;        /* what rows sum to: 1, or 100 for percentages */
    size_t first_number; /* of the labels, if they only count the rows; or TD_NOT_FOUND */
} matrix;

static double row_sum(const td_crosstab *t) {
    double sum = 0;
    for (size_t i = 0; i < t->width; i++) sum += isnan(t->numbers[i]) ? 0 : t->numbers[i];
    return sum;
}

static size_t find_label(const td_crosstab *t) {
    return td_find_name(&t->headings, t->label, strlen(t->label));
}

static td_status find_state(matrix *m, size_t *state, td_error *error) {
    const td_crosstab *t = &m->table;
    double number = NAN;
    const bool is_number = td_read_number(t->label, &number);
    if (!m->rows && find_label(t) == TD_NOT_FOUND && is_number && (number == 0 || number == 1) &&
        !td_read_number(td_name(&t->headings, 0), &(double){0}))
        m->first_number = (size_t)number;
    const bool counts_rows = m->first_number != TD_NOT_FOUND && is_number &&
                             number == (double)(m->first_number + m->rows);
    *state = !t->first_place || counts_rows ? m->rows : find_label(t);
    if (*state == TD_NOT_FOUND)
        return td_fail_at(t->records, error,
                          "state '%.60s' has a row and no column; name them alike, or add a column",
                          t->label);
    if (*state >= t->width)
        return td_fail_at(
            t->records, error,
            "the matrix has more rows than its %zu columns; give it one for each state", t->width);
    if (m->has_row[*state])
        return td_fail_at(t->records, error, "state '%.60s' has a second row; keep one", t->label);
    m->has_row[*state] = true;
    m->rows++;
    return TD_OK;
}

static bool is_whole(double sum, double whole) { return fabs(sum / whole - 1) <= ROW_SLACK; }

static void add_to_columns(matrix *m) {
    const td_crosstab *t = &m->table;
    for (size_t i = 0; i < t->width; i++)
        m->column_sums[i] += isnan(t->numbers[i]) ? 0 : t->numbers[i];
}

/* Reads the rest of the rows. */
static bool columns_sum_to_whole(matrix *m) {
    td_crosstab *t = &m->table;
    while (td_read_crosstab_row(t, "", &(td_error){""}) == TD_OK && t->records->fields.count)
        add_to_columns(m);
    for (size_t i = 0; i < t->width; i++)
        if (m->column_sums[i] != 0 && !is_whole(m->column_sums[i], 1) &&
            !is_whole(m->column_sums[i], 100))
            return false;
    return true;
}

static td_status refuse_row(matrix *m, size_t state, double sum, td_error *error) {
    const td_records *r = m->table.records;
    const td_status status =
        td_fail_at(r, error,
                   "the row of state '%.60s' sums to " TD_NUMBER
                   "; it holds the chances of what comes next, so make it sum to %g%s",
                   td_name(&m->table.headings, state), sum, m->whole,
                   sum >= 2 && sum == floor(sum)
                       ? " (for counts, remove any totals and divide each row by its sum)"
                       : "");
    if (!columns_sum_to_whole(m)) return status;
    return td_fail(error,
                   "%s: the columns sum to 1 and the rows do not; transpose it, so that "
                   "each row holds the chances of what follows one state",
                   r->name);
}

static td_status add_row(matrix *m, td_error *error) {
    const td_crosstab *t = &m->table;
    td_records *r = t->records;
    size_t state = 0;
    TRY(find_state(m, &state, error));
    const double sum = row_sum(t);
    add_to_columns(m);
    /* An empty row is as good as none. */
    if (sum != 0 && !is_whole(sum, m->whole)) return refuse_row(m, state, sum, error);
    for (uint32_t next = 0; next < t->width; next++) {
        if (t->numbers[next] < 0)
            return td_fail_at(r, error, "the probability is %g; use 0 to 1", t->numbers[next]);
        if (m->listing->rows.count == TD_MAX_OUTCOMES)
            return td_fail_at(r, error, "there are more than %d transitions; use fewer",
                              TD_MAX_OUTCOMES);
        if (t->numbers[next] > 0)
            PUSH(r->arena, m->listing->rows,
                 (td_listed){t->numbers[next] / sum, .state = (uint32_t)state, .next = next,
                             .line = r->line & INT32_MAX});
    }
    return TD_OK;
}

/* Sets `is_matrix` by the first row, which it leaves at hand. */
static td_status open_matrix(td_records *r, bool is_asked_for, matrix *m, bool *is_matrix,
                             td_error *error) {
    td_crosstab *t = &m->table;
    TRY(td_find_crosstab(r, t, error));
    if (!t->width) return TD_OK;
    if (t->is_numeric) TRY(td_number_crosstab(t, error));
    r->can_rewind = true;
    TRY(td_read_crosstab_row(t, "probability", error));
    const double sum = row_sum(t);
    m->whole = fabs(sum - 100) < 10 ? 100 : 1;
    *is_matrix = is_asked_for || fabs(sum / m->whole - 1) < 0.1 ||
                 (t->first_place && find_label(t) != TD_NOT_FOUND);
    return TD_OK;
}

td_status td_read_matrix(td_records *r, bool is_asked_for, bool may_be_map, td_listing *listing,
                         td_error *error) {
    const td_position start = r->next;
    matrix m = {.listing = listing, .first_number = TD_NOT_FOUND};
    bool is_matrix = false;
    td_error fault;
    const td_status status = open_matrix(r, is_asked_for, &m, &is_matrix, &fault);
    if (status != TD_OK && (is_asked_for || (m.table.width && !may_be_map))) {
        *error = fault;
        return status;
    }
    if (!is_matrix && is_asked_for)
        return td_fail(error, "%s is no matrix; write a row of probabilities for each state",
                       r->name);
    r->can_rewind = !is_matrix;
    if (!is_matrix) {
        r->next = start;
        return TD_OK;
    }
    if (m.table.is_numeric && !is_asked_for)
        return td_fail_at(r, error,
                          "the lines are all numbers with no header; say what they are with "
                          "--layout matrix or --layout columns");
    ALLOCATE(r->arena, m.has_row, m.table.width);
    ALLOCATE(r->arena, m.column_sums, m.table.width);
    while (r->fields.count) {
        TRY(add_row(&m, error));
        TRY(td_read_crosstab_row(&m.table, "probability", error));
    }
    listing->states.set = m.table.headings;
    return td_intern(r->arena, &listing->actions.set, "0", 1, &(size_t){0}, error);
}
