#include "io/step_rows.h"

#include "io/endings.h"
#include "methods/setting.h"

#include <math.h>

enum { MOST_HELD_ROWS = 2000000 };

typedef struct {
    td_step_row row;
    double g;      /* the return */
    void *learned; /* or NULL */
    void *block;   /* holds that and the row's names */
} held_row;

struct td_step_rows {
    td_table *table;
    td_value_reader reader;
    double gamma;
    bool shows_returns;
    size_t delay; /* steps between a row and its update */
    VECTOR(held_row) held;
    size_t released;
};

td_status td_start_step_rows(td_table *table, const td_setting *setting, double gamma,
                             td_value_reader reader, td_step_rows **rows, td_error *error) {
    const bool waits = setting && td_waits_for_ending(setting);
    const size_t n = setting ? td_most(setting->n_step, 1) : 1;
    ALLOCATE(&table->arena, *rows, 1);
    **rows = (td_step_rows){table, reader, gamma, waits, .delay = waits ? SIZE_MAX : n - 1};
    return td_add_columns(table,
                          (const char *[]){"episode", "state", "action", "reward", "next_state",
                                           "ending", "td_error", "value", waits ? "return" : NULL,
                                           NULL},
                          error);
}

td_status td_hold_step_row(td_step_rows *rows, td_step_row row, const void *learned,
                           td_error *error) {
    td_arena *arena = &rows->table->arena;
    if (rows->held.count - rows->released == MOST_HELD_ROWS)
        return td_fail(error,
                       "an episode has more than %d steps, which is too many to hold for this "
                       "report; use --method td, or shorter episodes",
                       MOST_HELD_ROWS);
    const char **names[] = {&row.state, &row.action, &row.next_state};
    size_t size = rows->reader.size;
    for (size_t i = 0; i < COUNT_OF(names); i++) size += strlen(*names[i]) + 1;
    char *block = NULL;
    ALLOCATE(arena, block, size);
    if (learned) memcpy(block, learned, rows->reader.size);
    char *text = block + rows->reader.size;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(*names[i]) + 1;
        *names[i] = memcpy(text, *names[i], length);
        text += length;
    }
    PUSH(arena, rows->held, (held_row){row, NAN, learned ? block : NULL, block});
    return TD_OK;
}

static td_status put_row(const td_step_rows *rows, const held_row *held, td_error *error) {
    td_table *table = rows->table;
    const td_step_row *row = &held->row;
    double value = NAN;
    if (held->learned) TRY(rows->reader.value_of(rows->reader.data, held->learned, &value, error));
    TRY(td_put_number(table, (double)row->episode, error));
    TRY(td_put_text(table, row->state, error));
    TRY(td_put_text(table, row->action, error));
    TRY(td_put_number(table, row->reward, error));
    TRY(td_put_text(table, row->next_state, error));
    TRY(td_put_text(table, td_ending_names[row->ending], error));
    TRY(td_put_number(table, row->td_error, error));
    TRY(td_put_number(table, value, error));
    if (rows->shows_returns) TRY(td_put_number(table, held->g, error));
    return td_flush_rows(table, false, error);
}

td_status td_release_step_rows(td_step_rows *rows, bool all, td_error *error) {
    held_row *held = rows->held.items;
    const size_t count = rows->held.count;
    /* The return of an episode that was cut is not known. */
    double g = count && held[count - 1].row.ending == TD_TERMINATED ? 0 : NAN;
    for (size_t t = count; all && t-- > rows->released;)
        held[t].g = g = held[t].row.reward + rows->gamma * g;
    for (; count - rows->released > (all ? 0 : rows->delay); rows->released++) {
        TRY(put_row(rows, &held[rows->released], error));
        td_release(&rows->table->arena, held[rows->released].block);
    }
    if (!rows->released || 2 * rows->released < count) return TD_OK;
    rows->held.count -= rows->released;
    memmove(held, held + rows->released, rows->held.count * sizeof *held);
    rows->released = 0;
    return TD_OK;
}

td_status td_start_choice_rows(td_table *table, td_error *error) {
    return td_add_columns(table,
                          (const char *[]){"episode", "step", "state", "choice", "next_state",
                                           "value", "chosen", NULL},
                          error);
}

td_status td_put_choice_row(td_table *table, const td_choice_row *row, td_error *error) {
    TRY(td_put_number(table, (double)row->episode, error));
    TRY(td_put_number(table, (double)row->step, error));
    TRY(td_put_text(table, row->state.text, error));
    TRY(td_put_text(table, row->choice.text, error));
    TRY(td_put_text(table, row->next_state.text, error));
    TRY(td_put_number(table, row->value, error));
    TRY(td_put_number(table, row->is_chosen, error));
    return td_flush_rows(table, false, error);
}
