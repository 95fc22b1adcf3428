/* Section and equation numbers are those of Sutton and Barto, second edition. */
#include "unit/textbook_table.h"

#include <math.h>
#include <stdlib.h>

double textbook_feature(const textbook_table *b, size_t entry, size_t i) {
    return entry == TERMINAL ? 0 : b->x ? b->x[entry][i] : entry == i;
}

double textbook_product(const textbook_table *b, const double *w, size_t entry) {
    if (entry == TERMINAL) return 0;
    if (!b->x) return w[entry];
    double sum = 0;
    for (size_t i = 0; i < b->weights; i++) sum += w[i] * b->x[entry][i];
    return sum;
}

double textbook_Q(const textbook_table *b, size_t entry) {
    return textbook_product(b, b->w, entry);
}

static double alpha_of(const textbook_table *b, size_t i) {
    const td_alpha alpha = b->setting.alpha;
    if (!alpha.averages) return alpha.size;
    return (alpha.numerator > 0 ? alpha.numerator : 1) /
           pow(b->N[i] + alpha.prior, alpha.power > 0 ? alpha.power : 1);
}

/* w[i] += alpha change */
static void add(textbook_table *b, size_t i, double change) {
    (b->setting.update == TD_ONLINE ? b->w : b->summed)[i] += alpha_of(b, i) * change;
}

static void count_and_add(textbook_table *b, size_t entry, double visits, double error) {
    for (size_t i = 0; i < b->weights; i++) {
        const double x = textbook_feature(b, entry, i);
        if (x == 0) continue;
        b->N[i] += visits;
        add(b, i, error * x);
    }
}

void textbook_update(textbook_table *b, size_t entry, double target) {
    count_and_add(b, entry, 1, target - textbook_Q(b, entry));
}

/* G(t:h), (7.4) */
static double return_until(const textbook_table *b, size_t t, size_t h) {
    double G = textbook_Q(b, b->S[h]);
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

static bool is_monte_carlo(const td_setting *s) {
    return s->method == TD_MC || s->method == TD_FIRST_VISIT_MC;
}

/* Toward G(t:h), with the product of its ratios: (7.9), and for Monte Carlo (5.5) or (5.8). */
static void learn_return(textbook_table *b, size_t t, size_t h) {
    const double G = return_until(b, t, h), Q = textbook_Q(b, b->S[t]);
    double rho = 1;
    for (size_t k = t; k < h; k++) rho *= b->rho[k];
    if (!is_monte_carlo(&b->setting))
        count_and_add(b, b->S[t], 1, rho * (G - Q));
    else if (b->setting.sampling == TD_ORDINARY)
        count_and_add(b, b->S[t], 1, rho * G - Q);
    else if (rho > 0)
        count_and_add(b, b->S[t], rho, rho * (G - Q));
}

/* Sections 12.7 and 12.9 */
static void sarsa_lambda(textbook_table *b, size_t S, double R, size_t next, double rho) {
    const double delta = R + b->gamma * textbook_Q(b, next) - textbook_Q(b, S);
    for (size_t i = 0; i < b->weights; i++) {
        const double x = textbook_feature(b, S, i);
        b->N[i] += x != 0;
        b->z[i] = rho * (b->setting.trace == TD_REPLACING && x != 0 ? x : b->z[i] + x);
        if (b->z[i] != 0) add(b, i, delta * b->z[i]);
        b->z[i] *= b->gamma * b->setting.lambda;
    }
}

/* Section 12.7 */
static void true_online_sarsa_lambda(textbook_table *b, size_t S, double R, size_t next) {
    const double alpha = b->setting.alpha.size, decay = b->gamma * b->setting.lambda;
    const double Q = textbook_Q(b, S), Q_next = textbook_Q(b, next),
                 delta = R + b->gamma * Q_next - Q, z = textbook_product(b, b->z, S);
    for (size_t i = 0; i < b->weights; i++) {
        const double x = textbook_feature(b, S, i);
        b->z[i] = decay * b->z[i] + (1 - alpha * decay * z) * x;
        b->w[i] += alpha * (delta + Q - b->Q_old) * b->z[i] - alpha * (Q - b->Q_old) * x;
    }
    b->Q_old = Q_next;
}

bool textbook_is_dense(td_method method) { return method >= TD_TDC && method <= TD_ABTD; }

static void learn_densely(textbook_table *b, size_t S, double R, size_t next, textbook_chances c) {
    dense_step step = {.reward = R, .pi = c.pi, .b = c.b};
    if (b->weights > DENSE) abort();
    b->dense.setting = b->setting;
    b->dense.gamma = b->gamma;
    for (size_t i = 0; i < b->weights; i++) {
        step.x[i] = textbook_feature(b, S, i);
        step.next[i] = textbook_feature(b, next, i);
        b->dense.w[i] = b->w[i];
    }
    textbook_step_off_policy(&b->dense, &b->dense_traces, &step);
    for (size_t i = 0; i < b->weights; i++) b->w[i] = b->dense.w[i];
}

static bool learns_as_it_goes(const td_setting *s) {
    return !is_monte_carlo(s) && s->method != TD_LAMBDA_RETURN;
}

static size_t n_of(const td_setting *s) { return s->n_step ? s->n_step : 1; }

void textbook_observe(textbook_table *b, size_t entry, double reward, size_t next_entry,
                      textbook_chances chances) {
    const td_setting *s = &b->setting;
    if (b->T == MOST_STEPS) abort();
    b->rho[b->T] = chances.pi / chances.b;
    b->S[b->T++] = entry;
    b->R[b->T] = reward;
    b->S[b->T] = next_entry;
    if (!learns_as_it_goes(s)) return;
    if (textbook_is_dense(s->method)) {
        learn_densely(b, entry, reward, next_entry, chances);
    } else if (s->trace == TD_TRUE_ONLINE) {
        true_online_sarsa_lambda(b, entry, reward, next_entry);
    } else if (s->lambda > 0) {
        sarsa_lambda(b, entry, reward, next_entry, b->rho[b->T - 1]);
    } else if (b->T >= n_of(s)) { /* Section 7.2, which for n = 1 is section 6.4 */
        learn_return(b, b->T - n_of(s), b->T);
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
            learn_return(b, t, b->T);
    for (size_t i = 0; s->update == TD_PER_EPISODE && i < b->weights; i++) b->w[i] += b->summed[i];
    textbook_forget_episode(b);
}

void textbook_forget_episode(textbook_table *b) {
    for (size_t i = 0; i < b->weights; i++) {
        if (b->setting.update != TD_BATCH) b->summed[i] = 0;
        b->z[i] = 0;
    }
    b->dense_traces = (dense_traces){0};
    b->Q_old = 0;
    b->T = 0;
}
