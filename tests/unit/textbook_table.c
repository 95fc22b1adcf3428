/* Section and equation numbers are those of Sutton and Barto, second edition. */
#include "unit/textbook_table.h"

#include <math.h>
#include <stdlib.h>

static double alpha_of(const textbook_table *b, size_t entry) {
    const td_alpha alpha = b->setting.alpha;
    return alpha.averages ? 1 / fmax(1, b->N[entry] + alpha.prior) : alpha.size;
}

static void add(textbook_table *b, size_t entry, double change) {
    (b->setting.update == TD_ONLINE ? b->Q : b->summed)[entry] += change;
}

void textbook_update(textbook_table *b, size_t entry, double target) {
    b->N[entry]++;
    add(b, entry, alpha_of(b, entry) * (target - b->Q[entry]));
}

/* G(t:h), (7.4) */
static double return_until(const textbook_table *b, size_t t, size_t h) {
    double G = b->Q[b->S[h]];
    for (size_t i = h; i > t; i--) G = b->R[i] + b->gamma * G;
    return G;
}

/* (12.3) */
static double lambda_return(const textbook_table *b, size_t t) {
    const double lambda = b->setting.lambda;
    double G = 0, weight = 1;
    for (size_t h = t + 1; h < b->T; h++) {
        G += (1 - lambda) * weight * return_until(b, t, h);
        weight *= lambda;
    }
    return G + weight * return_until(b, t, b->T);
}

/* Section 12.7, with binary features of which one is on. */
static void sarsa_lambda(textbook_table *b, size_t S, double R, size_t next) {
    const double delta = R + b->gamma * b->Q[next] - b->Q[S];
    b->N[S]++;
    b->z[S] = b->setting.trace == TD_REPLACING ? 1 : b->z[S] + 1;
    for (size_t i = 0; i < b->entries; i++) {
        add(b, i, alpha_of(b, i) * delta * b->z[i]);
        b->z[i] *= b->gamma * b->setting.lambda;
    }
}

/* Section 12.7 */
static void true_online_sarsa_lambda(textbook_table *b, size_t S, double R, size_t next) {
    const double alpha = b->setting.alpha.size, decay = b->gamma * b->setting.lambda;
    const double Q = b->Q[S], Q_next = b->Q[next], delta = R + b->gamma * Q_next - Q, z = b->z[S];
    for (size_t i = 0; i < b->entries; i++) {
        const double x = i == S;
        b->z[i] = decay * b->z[i] + (1 - alpha * decay * z) * x;
        b->Q[i] += alpha * (delta + Q - b->Q_old) * b->z[i] - alpha * (Q - b->Q_old) * x;
    }
    b->Q_old = Q_next;
}

static bool learns_as_it_goes(const td_setting *s) {
    return s->method != TD_MC && s->method != TD_FIRST_VISIT_MC && s->method != TD_LAMBDA_RETURN;
}

static size_t n_of(const td_setting *s) { return s->n_step ? s->n_step : 1; }

void textbook_observe(textbook_table *b, size_t entry, double reward, size_t next_entry) {
    const td_setting *s = &b->setting;
    if (b->T == MOST_STEPS) abort();
    b->S[b->T++] = entry;
    b->R[b->T] = reward;
    b->S[b->T] = next_entry;
    if (!learns_as_it_goes(s)) return;
    if (s->trace == TD_TRUE_ONLINE) {
        true_online_sarsa_lambda(b, entry, reward, next_entry);
    } else if (s->lambda > 0) {
        sarsa_lambda(b, entry, reward, next_entry);
    } else if (b->T >= n_of(s)) { /* Section 7.2, which for n = 1 is section 6.4 */
        const size_t tau = b->T - n_of(s);
        textbook_update(b, b->S[tau], return_until(b, tau, b->T));
    }
}

static bool is_first_visit(const textbook_table *b, size_t t) {
    for (size_t earlier = 0; earlier < t; earlier++)
        if (b->S[earlier] == b->S[t]) return false;
    return true;
}

void textbook_end_episode(textbook_table *b) {
    const td_setting *s = &b->setting;
    for (size_t t = 0; t < b->T; t++)
        if (s->method == TD_LAMBDA_RETURN)
            textbook_update(b, b->S[t], lambda_return(b, t));
        else if (s->method == TD_MC || (s->method == TD_FIRST_VISIT_MC && is_first_visit(b, t)) ||
                 t + n_of(s) > b->T)
            textbook_update(b, b->S[t], return_until(b, t, b->T));
    for (size_t i = 0; i < b->entries; i++) {
        b->Q[i] += b->summed[i];
        b->summed[i] = b->z[i] = 0;
    }
    b->Q_old = 0;
    b->T = 0;
}
