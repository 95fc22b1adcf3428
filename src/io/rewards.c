#include "io/rewards.h"

#include "base/number.h"

td_status td_read_rewards(td_arena *arena, const char *text, td_rewards **rewards,
                          td_error *error) {
    if (!text) return TD_OK;
    ALLOCATE(arena, *rewards, 1);
    td_rewards *r = *rewards;
    double number = 0;
    if (td_read_typed_number(text, &number)) {
        r->each_step = number;
        return TD_OK;
    }
    TRY(td_read_listed_values(arena, TD_REWARD_COLUMN, text, &r->on_entering, error));
    for (size_t i = 0, place = 0; i < r->on_entering.list.count; i++) {
        const td_entry *entry = &r->on_entering.list.items[i];
        TRY(td_intern(arena, &r->names, entry->state, strlen(entry->state), &place, error));
        if (place == i && !entry->action) continue;
        return td_fail_at_entry(&r->on_entering, entry, error,
                                entry->action
                                    ? "state '%.60s' has rewards by action; give it one, which is "
                                      "paid on entering it"
                                    : "state '%.60s' is given a reward twice; keep one",
                                entry->state);
    }
    return TD_OK;
}

td_status td_check_lacks_rewards(const td_columns *c, td_error *error) {
    REFUSE_IF(td_has(c, TD_REWARD_COLUMN),
              "%s has rewards of its own; leave out --reward, or add --column ignore=%s",
              c->records->name, td_typed_role(c, TD_REWARD_COLUMN).text);
    return TD_OK;
}

double td_reward_into(const td_rewards *r, const char *state) {
    const size_t place = td_find_name(&r->names, state, strlen(state));
    return place == TD_NOT_FOUND ? r->each_step : r->on_entering.list.items[place].number;
}

/* Whether the list starts with this name, which may have commas of its own. */
static bool starts_list(const char *list, const char *name) {
    const size_t length = strlen(name);
    return strncmp(list, name, length) == 0 && (!list[length] || list[length] == ',');
}

bool td_is_named_terminal(const char *terminals, const char *state) {
    size_t commas = 0;
    for (const char *c = state; *c; c++) commas += *c == ',';
    /* All of a file's names have as many parts. */
    for (const char *item = terminals; item; item += *item == ',') {
        if (starts_list(item, state)) return true;
        for (size_t part = 0; item && part <= commas; part++) item = strchr(item + (part > 0), ',');
        if (!item) break;
    }
    return false;
}

td_status td_check_terminals(const char *terminals, const td_names *states, const char *name,
                             td_error *error) {
    for (const char *item = terminals; item && *item; item += *item == ',') {
        size_t length = 0;
        for (size_t state = 0; state < td_name_count(states); state++)
            if (starts_list(item, td_name(states, state)))
                length = td_most(length, strlen(td_name(states, state)));
        REFUSE_IF(!length, "--terminal: %s has no state '%.*s'; use the file's own names", name,
                  (int)td_least(strcspn(item, ","), 60), item);
        item += length;
    }
    return TD_OK;
}

td_status td_check_rewarded(const td_rewards *r, const td_names *states, const char *name,
                            td_error *error) {
    bool overlaps = !r->on_entering.list.count;
    TRY(td_check_entry_names(&r->on_entering, states, NULL, name, error));
    for (size_t i = 0; i < td_name_count(&r->names); i++) {
        const char *state = td_name(&r->names, i);
        overlaps |= td_find_name(states, state, strlen(state)) != TD_NOT_FOUND;
    }
    return overlaps
               ? TD_OK
               : td_fail(error, "%s and %s have no state in common; use the same names in both",
                         name, r->on_entering.source);
}
