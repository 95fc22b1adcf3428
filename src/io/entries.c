#include "io/entries.h"

#include "base/number.h"
#include "io/crosstab.h"
#include "io/header.h"

#include <math.h>

static td_status copy_name(td_arena *arena, const td_columns *c, td_role kind, const char **name,
                           td_error *error) {
    td_field field = td_cell_of(c, kind);
    TRY(td_field_name(c->records, &field, kind == TD_STATE_COLUMN ? "state" : "action", error));
    NEED(*name = td_format(arena, "%s", field.text));
    return TD_OK;
}

static td_status add_entry(td_arena *arena, td_entries_file *file, td_entry entry,
                           td_error *error) {
    if (file->list.count == TD_MAX_STATES)
        return td_fail(error, "%s has more than %d rows; use fewer", file->source, TD_MAX_STATES);
    NEED(entry.state);
    PUSH(arena, file->list, entry);
    return TD_OK;
}

static td_status read_entries(td_arena *arena, const td_columns *c, td_role number_kind,
                              bool with_actions, td_entries_file *file, td_error *error) {
    td_records *r = c->records;
    while (true) {
        TRY(td_read_row(c, error));
        if (!r->fields.count && !file->list.count)
            return td_fail(error, "%s gives nothing; add rows below the header", file->source);
        if (!r->fields.count) return TD_OK;
        td_entry entry = {.number = 1, .line = r->line};
        if (td_has(c, number_kind)) {
            const td_field number = td_cell_of(c, number_kind);
            if (number_kind == TD_VALUE_COLUMN && number.length && td_is_missing(&number)) continue;
            TRY(td_field_number(r, &number, td_role_name(number_kind), &entry.number, error));
        }
        TRY(copy_name(arena, c, TD_STATE_COLUMN, &entry.state, error));
        if (with_actions) TRY(copy_name(arena, c, TD_ACTION_COLUMN, &entry.action, error));
        TRY(add_entry(arena, file, entry, error));
    }
}

td_status td_read_bare_column(td_arena *arena, td_records *r, td_entries_file *values,
                              td_error *error) {
    r->separator = TD_BLANKS;
    r->can_rewind = false;
    while (true) {
        TRY(td_read_filled_record(r, error));
        if (!r->fields.count && values->list.count) return TD_OK;
        td_entry entry = {.state = td_format(arena, "%zu", values->list.count), .line = r->line};
        if (r->fields.count != 1 || !td_read_number(r->fields.items[0].text, &entry.number))
            return TD_FAILED; /* for want of a header */
        TRY(add_entry(arena, values, entry, error));
    }
}

/* Adds nothing, and leaves `error` as it is, unless the file has a column for each action. */
static td_status read_wide(td_arena *arena, td_records *r, const char *what, td_entries_file *file,
                           td_error *error) {
    const td_position start = r->next;
    td_crosstab table;
    if (td_find_crosstab(r, &table, &(td_error){""}) != TD_OK || !table.width ||
        !table.first_place) {
        r->next = start;
        return TD_OK;
    }
    const char **actions = NULL;
    ALLOCATE(r->arena, actions, table.width);
    for (size_t i = 0; i < table.width; i++)
        NEED(actions[i] = td_format(arena, "%s", td_name(&table.headings, i)));
    file->is_wide = true;
    while (true) {
        TRY(td_read_crosstab_row(&table, what, error));
        if (!r->fields.count) return TD_OK;
        const char *state = td_format(arena, "%s", table.label);
        for (size_t i = 0; i < table.width; i++)
            if (!isnan(table.numbers[i]))
                TRY(add_entry(arena, file,
                              (td_entry){state, actions[i], table.numbers[i], .line = r->line},
                              error));
    }
}

static td_status read_numbers(td_arena *arena, td_role kind, FILE *file, const char *name,
                              td_entries_file *values, td_error *error) {
    SCOPED_ARENA(scratch);
    td_records r;
    td_columns c;
    *values = (td_entries_file){.source = name};
    TRY(td_start_records(&scratch, file, name, &r, error));
    td_header_rules rules = {TD_BIT(TD_STATE_COLUMN) | TD_BIT(kind), TD_BIT(TD_ACTION_COLUMN), NULL,
                             "the columns state,value"};
    TRY(td_find_header(&r, rules, &c, &(bool){false}, error));
    if (!c.found && kind != TD_VALUE_COLUMN) {
        rules.required = TD_BIT(TD_STATE_COLUMN) | TD_BIT(kind = TD_VALUE_COLUMN);
        TRY(td_find_header(&r, rules, &c, &(bool){false}, error));
    }
    for (size_t place = 0; c.found && place < c.width; place++)
        values->has_estimates |= c.is_spare[place] && strchr(c.headings[place], '=') &&
                                 strcmp(c.headings[c.place[kind]], "exact") == 0;
    /* An action after the value is the best one, as `solve --optimal` prints it. */
    if (c.found)
        return read_entries(arena, &c, kind,
                            td_has(&c, TD_ACTION_COLUMN) &&
                                c.place[TD_ACTION_COLUMN] < c.place[kind],
                            values, error);
    TRY(read_wide(arena, &r, "value", values, error));
    return values->is_wide ? TD_OK : td_read_bare_column(arena, &r, values, error);
}

td_status td_read_values(td_arena *arena, FILE *file, const char *name, td_entries_file *values,
                         td_error *error) {
    return read_numbers(arena, TD_VALUE_COLUMN, file, name, values, error);
}

td_status td_read_listed_values(td_arena *arena, td_role kind, const char *text,
                                td_entries_file *values, td_error *error) {
    const char *option = kind == TD_REWARD_COLUMN ? "--reward" : "--init";
    FILE *file = NULL;
    const td_status opened = td_open_file(arena, text, &file, error);
    if (opened == TD_OK) {
        TRY(read_numbers(arena, kind, file, text, values, error));
        return !values->has_estimates
                   ? TD_OK
                   : td_fail(error,
                             "%s holds both exact values and estimates; head the column that you "
                             "want for %s 'value', and remove 'exact'",
                             text, option);
    }
    if (!strchr(text, '='))
        return td_fail(
            error,
            "%s '%.100s' is not a finite number,%s STATE=VALUE,... or a file that can be read",
            option, text, kind == TD_REWARD_COLUMN ? "" : " 'exact',");

    *values = (td_entries_file){.source = option};
    char *rest = td_format(arena, "%s", text);
    NEED(rest);
    while (rest) { /* a name may have commas of its own, as 2,far has */
        char *item = rest;
        rest += strcspn(rest, "=");
        strsep(&rest, ",");
        char *equals = strrchr(item, '=');
        td_entry entry = {.state = item, .is_inline = true};
        if (!equals || !td_read_number(equals + 1, &entry.number))
            return td_misuse(error, "%s: '%.60s' is not STATE=VALUE; write it like A=0.5", option,
                             item);
        *equals = '\0';
        TRY(add_entry(arena, values, entry, error));
    }
    return TD_OK;
}

td_status td_check_entry_names(const td_entries_file *entries, const td_names *states,
                               const bool *is_there, const char *name, td_error *error) {
    SCOPED_ARENA(scratch);
    td_names unknown = {0};
    bool *is_given = NULL;
    ALLOCATE(&scratch, is_given, td_name_count(states));
    for (size_t i = 0; i < entries->list.count; i++) {
        const td_entry *entry = &entries->list.items[i];
        const size_t state = td_find_name(states, entry->state, strlen(entry->state));
        if (state != TD_NOT_FOUND) is_given[state] = true;
        if (state != TD_NOT_FOUND && (!is_there || is_there[state])) continue;
        REFUSE_IF(entry->is_inline, "%s: %s has no state '%.60s'; use the file's own names",
                  entries->source, name, entry->state);
        TRY(td_intern_lowered(&scratch, &unknown, entry->state, &(size_t){0}, error));
    }
    const size_t count = td_name_count(&unknown);
    for (size_t state = 0, number = 0; count && state < td_name_count(states); state++) {
        if (is_given[state] || (is_there && !is_there[state])) continue;
        TRY(td_intern_lowered(&scratch, &unknown, td_name(states, state), &number, error));
        if (number < count)
            return td_fail(
                error,
                "%s has state '%.60s', and %s has it in another letter case; spell them alike",
                name, td_name(states, state), entries->source ? entries->source : "the problem");
    }
    return TD_OK;
}

td_status td_check_terminal_entry(const td_entry *entry, td_error *error) {
    if (!entry->is_inline || entry->number == 0) return TD_OK;
    return td_misuse(error, "--init: state '%.60s' is terminal, so it is worth 0; leave it out",
                     entry->state);
}

td_status td_open_directory(td_arena *arena, const td_model *model, td_directory *d,
                            td_error *error) {
    *d = (td_directory){.model = model};
    ALLOCATE(arena, d->state_named, model->states);
    for (uint32_t state = 0; state < model->states; state++) {
        const td_label label = td_state_label(model->env, state);
        size_t number = 0;
        TRY(td_intern(arena, &d->names, label.text, strlen(label.text), &number, error));
        d->state_named[number] = state;
    }
    return TD_OK;
}

td_status td_find_state(const td_directory *d, const char *name, size_t *state, td_error *error) {
    const size_t number = td_find_name(&d->names, name, strlen(name));
    REFUSE_IF(number == TD_NOT_FOUND, "%s has no state '%s'; use the names that solve prints",
              d->model->env->name, name);
    *state = d->state_named[number];
    return TD_OK;
}

td_status td_blame_entry(const td_entries_file *file, const td_entry *entry, td_error *error) {
    if (entry->line) td_blame_line(file->source, entry->line, error);
    return entry->line ? TD_FAILED : td_in_context(TD_USAGE, file->source, error);
}

td_status td_find_action(const td_model *model, size_t state, const char *action, size_t *pair,
                         td_error *error) {
    const td_env *env = model->env;
    for (*pair = model->first_pair[state]; *pair < model->first_pair[state + 1]; ++*pair)
        if (strcmp(td_action_label(env, state, model->action_of[*pair]).text, action) == 0 ||
            (env->action_aliases &&
             strcmp(env->action_aliases[model->action_of[*pair]], action) == 0))
            return TD_OK;
    return td_misuse(error, "state '%s' has no action '%s'; use one such as '%s'",
                     td_state_label(env, state).text, action,
                     td_action_label(env, state, model->action_of[*pair - 1]).text);
}

/* Finds the entry's state and its range of pairs, which is empty for a terminal state. */
static td_status locate(const td_directory *d, const td_entry *entry, bool by_action, size_t *state,
                        size_t pairs[2], td_error *error) {
    TRY(td_find_state(d, entry->state, state, error));
    pairs[0] = d->model->first_pair[*state];
    pairs[1] = d->model->first_pair[*state + 1];
    if (!by_action || !entry->action || pairs[0] == pairs[1]) return TD_OK;
    TRY(td_find_action(d->model, *state, entry->action, &pairs[0], error));
    pairs[1] = pairs[0] + 1;
    return TD_OK;
}

td_status td_check_not_wide(const td_entries_file *entries, td_error *error) {
    return entries->is_wide ? td_fail(error,
                                      "%s has no 'value' column; head one so, or if its columns "
                                      "are actions learn --values action",
                                      entries->source)
                            : TD_OK;
}

td_status td_place_values(const td_model *model, const td_entries_file *entries, bool per_pair,
                          double *values, td_error *error) {
    SCOPED_ARENA(arena);
    td_directory d;
    bool *given = NULL;
    ALLOCATE(&arena, given, per_pair ? model->pairs : model->states);
    TRY(td_open_directory(&arena, model, &d, error));
    if (!per_pair) TRY(td_check_not_wide(entries, error));
    for (const td_entry *entry = entries->list.items;
         entries->list.count && entry < entries->list.items + entries->list.count; entry++) {
        size_t state = 0, pairs[2] = {0};
        if (locate(&d, entry, per_pair, &state, pairs, error) != TD_OK)
            return td_blame_entry(entries, entry, error);
        if (pairs[0] == pairs[1]) TRY(td_check_terminal_entry(entry, error));
        for (size_t i = per_pair ? pairs[0] : state;
             pairs[0] < pairs[1] && i < (per_pair ? pairs[1] : state + 1); i++) {
            if (given[i])
                return td_fail_at_entry(entries, entry, error,
                                        "state '%s' is given a value twice; keep one",
                                        entry->state);
            given[i] = true;
            values[i] = entry->number;
        }
    }
    return TD_OK;
}

/* A state whose probabilities are all 0 is left out, as a terminal one may be. */
static td_status scale_policy(td_entries_file *policy, td_error *error) {
    SCOPED_ARENA(arena);
    td_names states = {0};
    double *totals = NULL;
    size_t *state_of = NULL, kept = 0;
    ALLOCATE(&arena, totals, policy->list.count);
    ALLOCATE(&arena, state_of, policy->list.count);
    for (size_t i = 0; i < policy->list.count; i++) {
        const td_entry *entry = &policy->list.items[i];
        TRY(td_intern(&arena, &states, entry->state, strlen(entry->state), &state_of[i], error));
        totals[state_of[i]] += entry->number;
        if (entry->number >= 0) continue;
        return td_fail_at_entry(policy, entry, error, "the probability is %g; use 0 to 1",
                                entry->number);
    }
    for (size_t i = policy->list.count; i-- > 0;) {
        const double total = totals[state_of[i]];
        if (total == 0 || fabs(total - 1) <= TD_PROBABILITY_SLACK) continue;
        return td_fail_at_entry(policy, &policy->list.items[i], error,
                                "the probabilities in state '%s' sum to " TD_NUMBER
                                "; they must sum to 1",
                                policy->list.items[i].state, total);
    }
    for (size_t i = 0; i < policy->list.count; i++) {
        td_entry entry = policy->list.items[i];
        if (entry.number == 0) continue;
        entry.number /= totals[state_of[i]];
        policy->list.items[kept++] = entry;
    }
    policy->list.count = kept;
    return TD_OK;
}

/* In state,a,b the `a` is an action's name, if the first row's numbers sum to 1. */
static bool heads_only_actions(const td_columns *c) {
    const td_records *r = c->records;
    double sum = 0, number = 0;
    for (size_t i = 0; i < r->fields.count; i++)
        if (i > c->place[TD_STATE_COLUMN] && r->fields.items[i].length)
            sum += td_field_number(c->records, &r->fields.items[i], "", &number, &(td_error){""}) ==
                           TD_OK
                       ? number
                       : NAN;
    return c->everyday & TD_BIT(TD_ACTION_COLUMN) && !(c->everyday & TD_BIT(TD_STATE_COLUMN)) &&
           !td_has(c, TD_PROBABILITY_COLUMN) && c->width > c->place[TD_STATE_COLUMN] + 2 &&
           fabs(sum - 1) <= TD_PROBABILITY_SLACK;
}

td_status td_read_policy_entries(td_arena *arena, FILE *file, const char *name,
                                 td_entries_file *policy, td_error *error) {
    SCOPED_ARENA(scratch);
    td_records r;
    td_columns c;
    *policy = (td_entries_file){.source = name};
    TRY(td_start_records(&scratch, file, name, &r, error));
    const td_header_rules rules = {
        TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_ACTION_COLUMN), TD_BIT(TD_PROBABILITY_COLUMN), NULL,
        "the columns state,action and perhaps probability, or state and a column for each action"};
    const td_position start = r.next;
    TRY(td_find_header(&r, rules, &c, &(bool){false}, error));
    if (c.found && heads_only_actions(&c)) {
        r.next = start;
        c.found = 0;
    }
    TRY(c.found ? read_entries(arena, &c, TD_PROBABILITY_COLUMN, true, policy, error)
                : read_wide(arena, &r, "probability", policy, error));
    return c.found || policy->is_wide ? scale_policy(policy, error) : TD_FAILED;
}

td_status td_read_policy(FILE *file, const char *name, const td_model *model, double *policy,
                         td_error *error) {
    SCOPED_ARENA(arena);
    td_entries_file entries;
    td_directory d;
    TRY(td_read_policy_entries(&arena, file, name, &entries, error));
    TRY(td_open_directory(&arena, model, &d, error));
    for (size_t i = 0; i < entries.list.count; i++) {
        const td_entry *entry = &entries.list.items[i];
        size_t state = 0, pairs[2] = {0};
        if (locate(&d, entry, true, &state, pairs, error) != TD_OK)
            return td_blame_entry(&entries, entry, error);
        if (pairs[0] < pairs[1]) policy[pairs[0]] += entry->number;
    }
    return TD_OK;
}
