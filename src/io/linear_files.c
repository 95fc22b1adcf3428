#include "io/linear_files.h"

#include "base/number.h"
#include "io/header.h"

#include <stdlib.h>
#include <unistd.h>

/* A column of names, and columns of numbers beside it. */
typedef struct {
    td_records records;
    td_columns columns;
    VECTOR(size_t) places; /* of the numbers */
} named_rows;

/* The row numbers that pandas and R write. */
static bool is_index(const char *heading) {
    return !*heading || strncmp(heading, "Unnamed: ", strlen("Unnamed: ")) == 0 ||
           strcmp(heading, TD_ROW_NAMES) == 0;
}

static td_status open_rows(td_arena *arena, FILE *file, const char *name, td_header_rules rules,
                           named_rows *rows, td_error *error) {
    td_columns *c = &rows->columns;
    *rows = (named_rows){0};
    TRY(td_start_records(arena, file, name, &rows->records, error));
    TRY(td_find_header(&rows->records, rules, c, &(bool){false}, error));
    for (size_t i = 0; c->found && i < c->width; i++) {
        if (i == *c->parts[__builtin_ctz(rules.required)].places || is_index(c->headings[i]))
            continue;
        PUSH(arena, rows->places, i);
        c->least_width = td_most(c->least_width, i + 1);
    }
    return TD_OK;
}

/* Reads the next row's name, which is NULL at the end of the file. */
static td_status read_name(named_rows *rows, td_role role, const char **name, td_error *error) {
    *name = NULL;
    TRY(td_read_row(&rows->columns, error));
    if (!rows->records.fields.count) return TD_OK;
    /* A number under no heading would be lost. */
    for (size_t i = rows->columns.least_width; i < rows->records.fields.count; i++)
        if (i != *rows->columns.parts[role].places && rows->records.fields.items[i].length)
            return td_fail_at(&rows->records, error,
                              "column %zu has no heading; give it one, or remove it", i + 1);
    td_field field = td_cell_of(&rows->columns, role);
    TRY(td_field_name(&rows->records, &field, td_role_name(role), error));
    *name = field.text;
    return TD_OK;
}

static td_status read_cell(named_rows *rows, size_t column, double *number, td_error *error) {
    const size_t place = rows->places.items[column];
    const td_field field = rows->records.fields.items[place];
    return td_field_number(&rows->records, &field, rows->columns.headings[place], number, error);
}

static td_status name_features(td_arena *arena, const named_rows *rows, td_saved *listed,
                               td_error *error) {
    SCOPED_ARENA(scratch);
    td_names seen = {0};
    const td_columns *c = &rows->columns;
    if (!rows->places.count)
        return td_fail(error, "%s has no features; add a column for each beside the state",
                       c->records->name);
    for (size_t i = 0, number = 0; i < rows->places.count; i++) {
        const char *heading = c->headings[rows->places.items[i]];
        const size_t gap = i ? rows->places.items[i - 1] + 1 : rows->places.items[0];
        for (size_t place = gap; place < rows->places.items[i]; place++)
            if (place != *c->parts[TD_STATE_COLUMN].places)
                return td_fail(error, "%s: column %zu has no heading; give it one, or remove it",
                               c->records->name, place + 1);
        const td_plain_heading plain = td_plain(heading);
        if (td_claim_of(&plain, TD_ACTION_COLUMN) == TD_OWN_NAME_CLAIM)
            return td_fail(error,
                           "%s has an action column, and features are of states; remove it, as "
                           "each action gets its own weights",
                           c->records->name);
        TRY(td_intern(&scratch, &seen, heading, strlen(heading), &number, error));
        if (number < i)
            return td_fail(error, "%s has two features named '%.60s'; rename one", c->records->name,
                           heading);
        PUSH(arena, listed->names, td_format(arena, "%.200s", heading));
        NEED(listed->names.items[i]);
    }
    return TD_OK;
}

typedef struct {
    double state, feature, value;
} matrix_entry;

static int by_state_and_feature(const void *left, const void *right) {
    const matrix_entry *a = left, *b = right;
    return a->state != b->state ? (a->state > b->state ? 1 : -1)
                                : (a->feature > b->feature) - (a->feature < b->feature);
}

static td_status add_row(td_arena *arena, named_rows *rows, size_t state, td_doubles *matrix,
                         td_error *error) {
    for (size_t feature = 0; feature < rows->places.count; feature++) {
        double value = 0;
        if (read_cell(rows, feature, &value, error) != TD_OK)
            return td_fail(error, "%s, or remove the column if it is no feature", error->message);
        if (value == 0 || state == TD_NOT_FOUND) continue;
        if (matrix->count >= 3 * (size_t)TD_MAX_FEATURE_ENTRIES)
            return td_fail_at(&rows->records, error, "more than %d features are not 0; use fewer",
                              TD_MAX_FEATURE_ENTRIES);
        PUSH(arena, *matrix, (double)state);
        PUSH(arena, *matrix, (double)feature);
        PUSH(arena, *matrix, value);
    }
    return TD_OK;
}

td_status td_read_feature_rows(td_arena *arena, FILE *file, const char *name,
                               td_state_finder finder, bool *has_row, td_saved *listed,
                               td_error *error) {
    SCOPED_ARENA(scratch);
    named_rows rows;
    TRY(open_rows(
        &scratch, file, name,
        (td_header_rules){TD_BIT(TD_STATE_COLUMN), .expected = "the columns state,x1,x2..."}, &rows,
        error));
    if (!rows.columns.found) return TD_FAILED;
    TRY(name_features(arena, &rows, listed, error));
    while (true) {
        const char *state_name = NULL;
        size_t state = 0;
        TRY(read_name(&rows, TD_STATE_COLUMN, &state_name, error));
        if (!state_name) break;
        if (finder.find(finder.data, state_name, &state, error) != TD_OK)
            return td_fail_at(&rows.records, error, "%s", error->message);
        if (state != TD_NOT_FOUND && has_row[state])
            return td_fail_at(&rows.records, error, "state '%s' has a second row; keep one",
                              state_name);
        if (state != TD_NOT_FOUND) has_row[state] = true;
        TRY(add_row(arena, &rows, state, &listed->matrix, error));
    }
    if (listed->matrix.count)
        qsort(listed->matrix.items, listed->matrix.count / 3, sizeof(matrix_entry),
              by_state_and_feature);
    return TD_OK;
}

static td_status find_live_state(const void *directory, const char *name, size_t *state,
                                 td_error *error) {
    const td_directory *d = directory;
    TRY(td_find_state(d, name, state, error));
    if (!td_action_count(d->model, *state)) *state = TD_NOT_FOUND;
    return TD_OK;
}

td_status td_read_features(td_arena *arena, FILE *file, const char *name, const td_model *model,
                           td_saved *listed, td_error *error) {
    SCOPED_ARENA(scratch);
    td_directory directory;
    bool *has_row = NULL;
    TRY(td_open_directory(&scratch, model, &directory, error));
    ALLOCATE(&scratch, has_row, model->states);
    TRY(td_read_feature_rows(arena, file, name, (td_state_finder){find_live_state, &directory},
                             has_row, listed, error));
    for (size_t state = 0; state < model->states; state++)
        if (!has_row[state] && td_action_count(model, state))
            return td_fail(error, "%s has no features for state '%s'; add a row", name,
                           td_state_label(model->env, state).text);
    return listed->matrix.count
               ? TD_OK
               : td_fail(error, "every feature in %s is 0; give some a value", name);
}

td_status td_open_basis_file(td_arena *arena, const char *path, FILE **file, td_error *error) {
    REFUSE_IF(!strpbrk(path, "./") && access(path, F_OK) != 0,
              "--basis: '%.60s' is not a basis; use tiles:TILINGSxTILES, fourier:ORDER, "
              "polynomial:ORDER, features, table or a file",
              path);
    return td_open_file(arena, path, file, error);
}

td_label td_weight_label(const td_features *features, size_t feature, size_t action) {
    td_label label = td_feature_label(features, feature);
    const size_t length = strlen(label.text);
    if (features->action_names)
        snprintf(label.text + length, sizeof label.text - length, ":%.50s",
                 features->action_names[action]);
    return label;
}

td_status td_read_weights_file(td_arena *arena, FILE *file, const char *name,
                               td_entries_file *weights, bool *are_named, td_error *error) {
    named_rows rows;
    *weights = (td_entries_file){.source = name};
    TRY(open_rows(arena, file, name,
                  (td_header_rules){TD_BIT(TD_FEATURE_COLUMN),
                                    .expected = "the columns feature,weight, as features need "
                                                "weights and not the values of states"},
                  &rows, error));
    *are_named = rows.columns.found;
    if (!*are_named) return td_read_bare_column(arena, &rows.records, weights, error);
    for (size_t i = 0; i < rows.places.count; i++)
        if (strcmp(td_plain(rows.columns.headings[rows.places.items[i]]).text, "weight") == 0) {
            rows.places.items += i;
            rows.places.count = 1;
        }
    if (rows.places.count != 1)
        return td_fail(error, "%s has %zu columns beside the feature; head the right one 'weight'",
                       name, rows.places.count);
    while (true) {
        td_entry entry = {0};
        TRY(read_name(&rows, TD_FEATURE_COLUMN, &entry.state, error));
        if (!entry.state)
            return weights->list.count
                       ? TD_OK
                       : td_fail(error, "%s gives nothing; add rows below the header", name);
        if (weights->list.count == TD_MAX_FEATURE_WEIGHTS)
            return td_fail(error, "%s has more than %d rows; use fewer", name,
                           TD_MAX_FEATURE_WEIGHTS);
        NEED(entry.state = td_format(arena, "%s", entry.state));
        entry.line = rows.records.line;
        TRY(read_cell(&rows, 0, &entry.number, error));
        PUSH(arena, weights->list, entry);
    }
}

static td_status list_weights(td_arena *arena, const char *text, td_entries_file *weights,
                              bool *are_named, td_error *error) {
    FILE *file = NULL;
    if (td_open_file(arena, text, &file, error) == TD_OK)
        return td_read_weights_file(arena, file, text, weights, are_named, error);
    *are_named = strchr(text, '=');
    if (*are_named) return td_read_listed_values(arena, TD_VALUE_COLUMN, text, weights, error);
    *weights = (td_entries_file){.source = "--init"};
    char *rest = td_format(arena, "%s", text);
    NEED(rest);
    while (rest) {
        td_entry entry = {0};
        REFUSE_IF(!td_read_typed_number(strsep(&rest, ","), &entry.number),
                  "--init '%.60s' is not weights, which these features need; give a number, a list "
                  "such as 1,0,2, FEATURE=WEIGHT,... or a file that can be read",
                  text);
        PUSH(arena, weights->list, entry);
    }
    return TD_OK;
}

td_status td_read_weights(const char *text, const td_features *f, double *weights,
                          td_error *error) {
    SCOPED_ARENA(arena);
    td_entries_file entries;
    td_names names = {0};
    bool are_named = false, *is_given = NULL;
    const size_t count = f->width * f->actions;
    TRY(list_weights(&arena, text, &entries, &are_named, error));
    REFUSE_IF(!are_named && entries.list.count != count,
              "%s has %zu weights, and the features need %zu; give one for each", entries.source,
              entries.list.count, count);
    ALLOCATE(&arena, is_given, count);
    for (size_t i = 0, number = 0; are_named && i < count; i++) {
        const td_label label = td_weight_label(f, i / f->actions, i % f->actions);
        TRY(td_intern(&arena, &names, label.text, strlen(label.text), &number, error));
        REFUSE_IF(number < i, "two weights are named '%s'; give --init all the weights in order",
                  label.text);
    }
    for (size_t k = 0; k < entries.list.count; k++) {
        const td_entry *entry = &entries.list.items[k];
        const size_t i = are_named ? td_find_name(&names, entry->state, strlen(entry->state)) : k;
        if (i == TD_NOT_FOUND)
            return td_fail_at_entry(
                &entries, entry, error,
                "there is no feature '%.60s'; use the names that --report weights "
                "prints, such as '%s'",
                entry->state, td_weight_label(f, 0, 0).text);
        if (is_given[i])
            return td_fail_at_entry(&entries, entry, error,
                                    "feature '%.60s' is given a weight twice; keep one",
                                    entry->state);
        is_given[i] = true;
        weights[td_weight_index(f, i / f->actions, i % f->actions)] = entry->number;
    }
    return TD_OK;
}
