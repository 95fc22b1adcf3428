#include "drive/returns.h"

#include <stdlib.h>

enum { STEPS_PER_BATCH = 256 };

static void free_waiting(void *returns) {
    free(((td_returns *)returns)->waiting);
    free(((td_returns *)returns)->ratios);
}

td_status td_reserve_keys(td_returns *r, size_t keys, td_error *error) {
    if (r->target == TD_FIRST_VISIT_RETURN || r->target == TD_LAMBDA_WEIGHTED)
        RESERVE(r->arena, r->visits, keys);
    return TD_OK;
}

td_status td_open_returns(td_returns *r, size_t keys, td_error *error) {
    r->episode = 1;
    TRY(td_on_clear(r->arena, free_waiting, r, error));
    return td_reserve_keys(r, keys, error);
}

void td_reset_returns(td_returns *r) {
    r->first = r->count = r->phase = r->ratios_left = 0;
    r->in_block = false;
}

td_status td_raise_powers(td_returns *r, size_t highest, td_error *error) {
    const double discount = r->target == TD_LAMBDA_WEIGHTED ? r->gamma * r->lambda : r->gamma;
    while (r->powers.count <= highest)
        PUSH(r->arena, r->powers,
             r->powers.count ? td_next_power(r->powers.items[r->powers.count - 1], discount) : 1);
    return TD_OK;
}

/* An episode can fill most of the memory, so it grows in place, where an arena would copy it. */
static td_status hold(td_returns *r, const td_step *steps, const td_ratio *ratios, size_t count,
                      td_error *error) {
    if (r->count - r->first > TD_LONGEST_EPISODE)
        return td_fail(
            error,
            "an episode has more than %d steps, and this method must hold it all; use --method td",
            TD_LONGEST_EPISODE);
    if (r->first && 2 * r->first >= r->count) {
        memmove(r->waiting, r->waiting + r->first, (r->count - r->first) * sizeof *steps);
        if (r->has_ratios)
            memmove(r->ratios, r->ratios + r->first, (r->count - r->first) * sizeof *ratios);
        r->count -= r->first;
        r->first = 0;
    }
    if (r->count + count >= r->room) {
        const size_t room = r->count + r->count / 8 + count + STEPS_PER_BATCH;
        td_step *larger = realloc(r->waiting, room * sizeof *larger);
        NEED(larger);
        r->waiting = larger;
        if (r->has_ratios) {
            td_ratio *more = realloc(r->ratios, room * sizeof *more);
            NEED(more);
            r->ratios = more;
        }
        r->room = room;
    }
    if (count) memcpy(r->waiting + r->count, steps, count * sizeof *steps);
    if (count && r->has_ratios) memcpy(r->ratios + r->count, ratios, count * sizeof *ratios);
    r->count += count;
    return TD_OK;
}

static void give(const td_returns *r, const td_step *steps, const td_ratio *ratios, size_t count,
                 double discount) {
    if (count) r->sink.learn(r->sink.data, &(td_steps){steps, count, discount, NULL, ratios});
}

/* A ratio of 0 ends a product, even one that has overflowed. */
static double multiply_ratios(double a, double b) { return kept_if(a != 0 && b != 0, a * b); }

static void drop_later_visits(td_returns *r, td_step *steps, size_t count) {
    uint32_t *visited_in = r->visits.items, episode = r->episode;
    if (episode > UINT32_MAX - count - 2) {
        memset(visited_in, 0, r->visits.room * sizeof *visited_in);
        episode = 1;
    }
    for (td_step *step = steps; step < steps + count; step++) {
        const uint32_t x = step->x;
        step->x = visited_in[x] == episode ? TD_END : x;
        visited_in[x] = episode;
        episode += step->next == TD_END;
    }
    r->episode = episode + 1;
}

/* G(t) = R(t+1) + gamma G(t+1), for whole episodes, of which the last may be cut.          (3.9) */
static td_status give_whole_returns(td_returns *r, size_t count, td_error *error) {
    td_step *steps = r->waiting + r->first;
    const double gamma = r->gamma;
    const uint32_t cut_at = steps[count - 1].next;
    size_t ended = count;
    while (ended && steps[ended - 1].next != TD_END) ended--;
    if (r->target == TD_FIRST_VISIT_RETURN) drop_later_visits(r, steps, count);

    td_ratio *ratios = r->has_ratios ? r->ratios + r->first : NULL;
    double rho = 1;
    for (size_t t = count; ratios && t-- > 0;) /* (5.3) */
        ratios[t].rho = rho = multiply_ratios(ratios[t].rho, steps[t].next == TD_END ? 1 : rho);
    for (size_t t = 0; ratios && t < count; t++)
        ratios[t].rho = kept_if(steps[t].x != TD_END, ratios[t].rho);

    double g = 0;
    for (td_step *step = steps + count; step-- > steps;) {
        g = step->reward + kept_if(step->next != TD_END, gamma) * g;
        step->next = TD_END;
        step->reward = kept_if(step->x != TD_END, g);
    }
    r->first += count;
    give(r, steps, ratios, ended, gamma);
    if (ended < count) TRY(td_raise_powers(r, count - ended, error));
    for (size_t t = ended; t < count; t++)
        if (steps[t].x != TD_END)
            give(r, &(td_step){steps[t].x, cut_at, steps[t].reward}, ratios ? ratios + t : NULL, 1,
                 r->powers.items[count - t]);
    return TD_OK;
}

/* Replaces each of the first `count` ratios by the product of n from it on (7.10). As with the
 * rewards below, that is the suffix of one block of n and the prefix of the next. */
static void multiply_n_ratios(td_returns *r, td_ratio *ratios, size_t count) {
    double *suffixes = r->ratio_suffixes.items;
    for (td_ratio *at = ratios; at < ratios + count; at++) {
        if (r->ratios_left) {
            r->ratio_prefix = multiply_ratios(r->ratio_prefix, at[r->n - 1].rho);
        } else {
            for (suffixes[0] = r->ratio_prefix = 1; r->ratios_left < r->n; r->ratios_left++)
                suffixes[r->ratios_left + 1] =
                    multiply_ratios(at[r->n - 1 - r->ratios_left].rho, suffixes[r->ratios_left]);
        }
        at->rho = multiply_ratios(suffixes[r->ratios_left--], r->ratio_prefix);
    }
}

/* R(t+1) + ... + gamma^(n-1) R(t+n), the rewards of (7.1), for every step that has n to look at.
 *
 * Adding up n rewards for each step would be slow, and taking the difference of two longer sums
 * would lose small rewards beside large ones. So the run's steps are cut into blocks of n. A return
 * is then the end of one block, a suffix, and the start of the next, a prefix. */
static td_status give_n_step_returns(td_returns *r, const td_step *steps, size_t due,
                                     td_error *error) {
    const size_t n = r->n;
    TRY(td_raise_powers(r, n, error));
    RESERVE(r->arena, r->suffixes, n + 1);
    if (r->has_ratios) {
        RESERVE(r->arena, r->ratio_suffixes, n + 1);
        multiply_n_ratios(r, r->ratios + r->first, due);
    }
    const double gamma = r->gamma, *powers = r->powers.items;
    double *suffixes = r->suffixes.items, prefix = r->prefix; /* by the steps left in the block */
    size_t left = n - r->phase;
    bool in_block = r->in_block;
    for (const td_step *step = steps; step < steps + due;) {
        td_step out[STEPS_PER_BATCH], *o = out;
        const td_step *end = step + td_least(STEPS_PER_BATCH, (size_t)(steps + due - step));
        while (step < end) {
            if (!in_block) {
                double suffix = step[left - 1].reward;
                suffixes[1] = suffix;
                for (size_t k = 2; k <= left; k++)
                    suffixes[k] = suffix = step[left - k].reward + gamma * suffix;
                prefix = 0;
                for (size_t k = left; k < n; k++) prefix += powers[k - left] * step[k].reward;
                *o++ = (td_step){step->x, step[n - 1].next, suffixes[left] + powers[left] * prefix};
                step++;
                left--;
            }
            for (const td_step *stop = step + td_least(left, (size_t)(end - step)); step < stop;
                 step++, left--) {
                prefix += powers[n - left - 1] * step[n - 1].reward;
                *o++ = (td_step){step->x, step[n - 1].next, suffixes[left] + powers[left] * prefix};
            }
            in_block = left;
            if (!in_block) left = n;
        }
        give(r, out, r->has_ratios ? r->ratios + r->first + (step - steps) - (o - out) : NULL,
             (size_t)(o - out), powers[n]);
    }
    r->prefix = prefix;
    r->phase = n - left;
    r->in_block = in_block;
    return TD_OK;
}

static void give_last_returns(const td_returns *r, const td_step *end, size_t count) {
    td_step *out = r->shared->steps + TD_MOST_SHARED_RETURNS;
    size_t known = r->shared->known;
    for (double g = known ? (out - known)->reward : 0; known < count;) {
        const td_step *step = end - ++known;
        g = step->reward + r->gamma * g;
        *(out - known) = (td_step){step->x, TD_END, g};
    }
    r->shared->known = known;
    give(r, out - count, NULL, count, r->gamma);
}

static td_status take_n_steps(td_returns *r, const td_step *steps, const td_ratio *ratios,
                              size_t count, bool stops, bool cut, td_error *error) {
    /* With nothing waiting, most of the steps need not be copied, and at an ending none. */
    const bool is_fresh = r->first == r->count && !r->has_ratios;
    const size_t unheld = is_fresh && count >= r->n ? count - r->n + 1 : 0;
    if (unheld) TRY(give_n_step_returns(r, steps, unheld, error));
    size_t rest = count - unheld;
    if (is_fresh && stops && !cut && rest <= TD_MOST_SHARED_RETURNS) {
        give_last_returns(r, steps + count, rest);
    } else {
        TRY(hold(r, steps + unheld, ratios, rest, error));
        const size_t due = td_most(r->count - r->first + 1, r->n) - r->n;
        if (due) TRY(give_n_step_returns(r, r->waiting + r->first, due, error));
        r->first += due;
        rest = r->count - r->first;
        if (stops && rest) TRY(give_whole_returns(r, rest, error));
    }
    if (!stops) return TD_OK;
    r->phase += rest - (r->phase + rest >= r->n ? r->n : 0);
    r->in_block = false;
    r->ratios_left = 0;
    return TD_OK;
}

td_status td_take_steps(td_returns *r, const td_step *steps, const td_ratio *ratios, size_t count,
                        bool cut, td_error *error) {
    const bool stops = cut || (count && steps[count - 1].next == TD_END);
    if (r->target == TD_N_STEP_RETURN)
        return take_n_steps(r, steps, ratios, count, stops, cut, error);
    TRY(hold(r, steps, ratios, count, error));
    size_t running = stops ? 0 : count; /* the steps since the last ending */
    for (size_t t = count; running == count && t > 0; t--)
        if (steps[t - 1].next == TD_END) running = count - t;
    const size_t whole = r->count - r->first - running;
    if (!whole || (!stops && running == count)) return TD_OK;
    if (r->target != TD_LAMBDA_WEIGHTED) return give_whole_returns(r, whole, error);
    r->first = r->count;
    return td_give_lambda_returns(r, r->waiting + r->count - whole, whole, error);
}
