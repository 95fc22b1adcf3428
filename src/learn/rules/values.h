/* The value function that the rules in this folder read and write.
 *
 * The build compiles the folder narrow, with one step size, and wide, with twelve. A rule does not
 * know which: a `real` is a double or a vector of them, and EACH_LANE covers them all. Features,
 * steps of 1/n and delayed updates are for narrow members only.
 */
#ifndef TD_LEARN_RULES_VALUES_H
#define TD_LEARN_RULES_VALUES_H

#include "base/simd.h"
#include "learn/update.h"
#include "values/batch.h"

#ifdef TD_NARROW
#define KERNEL(name) name##_narrow
typedef double real;
enum { REALS = 1, LANES = 1 };
#else
#define KERNEL(name) VARIANT(name)
typedef quad real;
enum { REALS = TD_WIDE / 4, LANES = TD_WIDE };
#endif

typedef struct {
    real in[REALS];
} lanes;

#define EACH_LANE(k)                                                                               \
    UNROLL                                                                                         \
    for (size_t k = 0; (k) < REALS; (k)++)

INLINE lanes load_lanes(const double *numbers) {
    lanes loaded;
    EACH_LANE (k) memcpy(&loaded.in[k], numbers + k * (LANES / REALS), sizeof(real));
    return loaded;
}

INLINE void store_lanes(double *numbers, lanes stored) {
    EACH_LANE (k) memcpy(numbers + k * (LANES / REALS), &stored.in[k], sizeof(real));
}

INLINE lanes in_all_lanes(double number) {
    lanes all;
    EACH_LANE (k) all.in[k] = number - (real){0};
    return all;
}

/* A member's fields as local variables, which the compiler can keep in registers. */
typedef struct {
    lanes *w;      /* read from */
    lanes *next_w; /* written to */
    const td_features *features;
    double *visits;
    struct td_batch *batch;
    lanes alpha;
    double gamma, prior;
    const lanes *z; /* if not NULL, w[i] is still owed z[i] * owed */
    lanes owed;
    bool shares_traces; /* they do not depend on alpha, so only the first real is kept */
} learner;

/* A table with a constant alpha, updated online. Rules are compiled once more for just this. */
INLINE bool is_plain(const td_member *m) {
    return LANES > 1 || !(m->features || m->visits || m->pending || m->batch);
}

INLINE learner open_member(const td_member *m, bool plain) {
    learner l = {.w = (lanes *)m->weights,
                 .next_w = (lanes *)m->weights,
                 .alpha = load_lanes(m->alpha),
                 .gamma = m->gamma};
    if (plain) return l;
    if (m->pending) l.next_w = (lanes *)m->pending;
    l.features = m->features;
    l.visits = m->visits;
    l.prior = m->setting.alpha.prior;
    l.batch = m->batch;
    return l;
}

/* The same, for reading values in the middle of an episode. */
INLINE learner open_for_reading(const td_member *m) {
    learner l = open_member(m, LANES > 1);
    if (m->active_count && !m->pending) {
        l.z = (const lanes *)m->traces;
        l.owed = load_lanes(m->owed);
        l.shares_traces = m->setting.trace != TD_TRUE_ONLINE;
    }
    return l;
}

#define DECLARE_RULE(name) void KERNEL(name)(td_member * member, const td_path *path)

#define DEFINE_RULE(name, rule)                                                                    \
    DECLARE_RULE(name) {                                                                           \
        if (is_plain(member))                                                                      \
            rule(open_member(member, true), member, *path);                                        \
        else                                                                                       \
            rule(open_member(member, false), member, *path);                                       \
    }

DECLARE_RULE(td_td0);
DECLARE_RULE(td_n_step);
DECLARE_RULE(td_traces);
DECLARE_RULE(td_mc);
DECLARE_RULE(td_first_visit_mc);
DECLARE_RULE(td_lambda_return);
void KERNEL(td_measure)(td_member *member, const uint32_t *changed, size_t count, double *rms);

/* x(s). In a table it is a single 1, at the key. */
INLINE size_t first_feature(const learner *l, size_t key) {
    return l->features ? l->features->first[key] : key;
}

INLINE td_feature feature(const learner *l, size_t at) {
    return l->features ? l->features->items[at] : (td_feature){at, 1};
}

#define EACH_FEATURE(at, l, key)                                                                   \
    for (size_t at = first_feature(l, key),                                                        \
                at##_left = (l)->features ? first_feature(l, (size_t)(key) + 1) - (at) : 1;        \
         at##_left; at##_left--, (at)++)

/* The dot product of a vector, such as w, with x(s). With `shared`, its first real stands for all.
 */
INLINE lanes dot(const learner *l, const lanes *vector, size_t key, bool shared) {
    lanes sum = in_all_lanes(-0.0); /* adding to -0 changes nothing, so a table skips it */
    EACH_FEATURE (at, l, key) {
        const td_feature x = feature(l, at);
        EACH_LANE (k) sum.in[k] += x.value * vector[x.index].in[shared ? 0 : k];
    }
    return sum;
}

/* v(s) = w . x(s)                                                                       (9.8) */
INLINE lanes value(const learner *l, size_t key) {
    lanes sum = dot(l, l->w, key, false);
    if (!l->z) return sum;
    const lanes trace = dot(l, l->z, key, l->shares_traces);
    EACH_LANE (k) sum.in[k] += trace.in[k] * l->owed.in[k];
    return sum;
}

/* Counts a visit to a weight, and gives the step for an average. */
INLINE double averaging_step(const learner *l, size_t index) {
    return 1 / (++l->visits[index] + l->prior);
}

/* w += alpha [U - v(s)] x(s) */
INLINE void move_toward(const learner *l, size_t key, lanes target) {
    const lanes now = value(l, key);
    EACH_FEATURE (at, l, key) {
        const td_feature x = feature(l, at);
        const lanes alpha = l->visits ? in_all_lanes(averaging_step(l, x.index)) : l->alpha;
        EACH_LANE (k)
            l->next_w[x.index].in[k] += TD_CHANGE(alpha.in[k], target.in[k], now.in[k]) * x.value;
    }
}

/* Moves v(from) toward rewards + discount * v(to). */
INLINE void back_up(const learner *l, size_t from, double rewards, double discount, size_t to) {
    if (l->batch) {
        td_batch_add(l->batch, from, rewards, discount, to);
        return;
    }
    lanes target = value(l, to);
    EACH_LANE (k) target.in[k] = TD_TARGET(rewards, discount, target.in[k]);
    move_toward(l, from, target);
}

#endif
