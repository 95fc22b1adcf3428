#include "unit/textbook_off_policy.h"

#include <math.h>

#define EACH(i) for (size_t i = 0; (i) < DENSE; (i)++)

static double dot(const double *a, const double *b) {
    double sum = 0;
    EACH(i) sum += a[i] * b[i];
    return sum;
}

/* Monte Carlo, and n-step TD. */
static void forward_view(dense_learner *l, const dense_step *episode, size_t length) {
    const td_setting *s = &l->setting;
    for (size_t t = 0; t < length; t++) {
        const size_t n = s->method == TD_MC || s->n_step > length - t ? length - t : s->n_step;
        double g = pow(l->gamma, (double)n) * dot(l->w, episode[t + n - 1].next), rho = 1;
        for (size_t k = 0; k < n; k++) {
            g += pow(l->gamma, (double)k) * episode[t + k].reward;
            rho *= episode[t + k].pi / episode[t + k].b;
        }
        const double v = dot(l->w, episode[t].x),
                     error = s->sampling == TD_ORDINARY ? rho * g - v : rho * (g - v);
        EACH(i) {
            if (episode[t].x[i] == 0 || (rho == 0 && s->sampling != TD_ORDINARY)) continue;
            l->visits[i] += s->method == TD_MC && s->sampling != TD_ORDINARY ? rho : 1;
            const double alpha =
                s->alpha.averages
                    ? s->alpha.numerator / pow(l->visits[i] + s->alpha.prior, s->alpha.power)
                    : s->alpha.size;
            l->w[i] += alpha * error * episode[t].x[i];
        }
    }
}

static double trace_cut(const dense_learner *l, const dense_traces *before) {
    const double lambda = l->setting.lambda,
                 xi = 2 * lambda * l->xi_0 + fmax(0, 2 * lambda - 1) * (l->xi_max - 2 * l->xi_0);
    switch (l->setting.method) {
    case TD_TREE_BACKUP: return lambda * before->pi;
    case TD_VTRACE: return lambda * fmin(1, before->rho);
    case TD_ABTD: return fmin(xi, 1 / fmax(before->pi, before->b)) * before->pi;
    default: return lambda * before->rho;
    }
}

/* The change in w and h, were they `w` and `h`. */
static void find_change(const dense_learner *l, const dense_step *step, const dense_traces *e,
                        const double *w, const double *h, double *dw, double *dh) {
    const td_method method = l->setting.method;
    const double delta = step->reward + l->gamma * dot(w, step->next) - dot(w, step->x),
                 xh = dot(step->x, h), zh = dot(e->z, h), yh = dot(e->y, h);
    EACH(i) {
        const double c = l->gamma * (1 - l->setting.lambda) * step->next[i],
                     fall = step->x[i] - l->gamma * step->next[i];
        dw[i] = delta * e->z[i];
        dh[i] = delta * e->z[i] - xh * step->x[i];
        if (method == TD_TDC || method == TD_TDRC) dw[i] -= zh * c;
        if (method == TD_GTD2 || method == TD_PROXIMAL_GTD2) dw[i] = xh * step->x[i] - zh * c;
        if (method == TD_TDRC) dh[i] -= h[i];
        if (method == TD_HTD) {
            dw[i] += (zh - yh) * fall;
            dh[i] = delta * e->z[i] - yh * fall;
        }
        dw[i] *= l->setting.alpha.size;
        dh[i] *= l->setting.alpha.size * (l->setting.eta > 0 ? l->setting.eta : 1);
    }
}

void textbook_step_off_policy(dense_learner *l, dense_traces *e, const dense_step *step) {
    const td_setting *s = &l->setting;
    const bool is_cut = s->method == TD_TREE_BACKUP || s->method == TD_VTRACE ||
                        s->method == TD_ABTD || s->method == TD_LSTD;
    const double rho = step->pi / step->b, cut = trace_cut(l, e);
    e->followon = (s->has_followon ? s->followon : l->gamma) * e->rho * e->followon + 1;
    const double emphasis =
        s->method == TD_EMPHATIC ? s->lambda + (1 - s->lambda) * e->followon : 1;
    EACH(i) {
        e->y[i] = l->gamma * s->lambda * e->y[i] + step->x[i];
        e->z[i] = is_cut ? l->gamma * cut * e->z[i] + step->x[i]
                         : rho * (l->gamma * s->lambda * e->z[i] + emphasis * step->x[i]);
    }
    e->rho = rho;
    e->pi = step->pi;
    e->b = step->b;
    if (s->method == TD_LSTD) {
        EACH(i) EACH(j) l->a[i][j] += rho * e->z[i] * (step->x[j] - l->gamma * step->next[j]);
        EACH(i) l->b[i] += rho * step->reward * e->z[i];
        return;
    }
    double dw[DENSE], dh[DENSE], w[DENSE], h[DENSE];
    find_change(l, step, e, l->w, l->h, dw, dh);
    EACH(i) w[i] = l->w[i] + dw[i], h[i] = l->h[i] + dh[i];
    if (s->method == TD_PROXIMAL_GTD2) find_change(l, step, e, w, h, dw, dh);
    EACH(i) l->w[i] += (is_cut ? rho : 1) * dw[i], l->h[i] += dh[i];
}

void textbook_learn_off_policy(dense_learner *l, const dense_step *episode, size_t length) {
    if (l->setting.method == TD_MC || l->setting.n_step > 1) {
        forward_view(l, episode, length);
        return;
    }
    dense_traces e = {0};
    for (size_t t = 0; t < length; t++) textbook_step_off_policy(l, &e, &episode[t]);
}
