#include "unit/textbook.h"

#include <math.h>

static double x_of(const textbook *b, size_t state, size_t i) {
    return b->x ? b->x[state][i] : state == i;
}

double textbook_value(const textbook *b, size_t state) {
    double sum = 0;
    for (size_t i = 0; i < b->weights; i++) sum += b->w[i] * x_of(b, state, i);
    return sum;
}

static double next_value(const textbook *b, const td_transition *step) {
    return step->ending == TD_TERMINATED ? 0 : textbook_value(b, step->next_state);
}

static void count_visit(textbook *b, size_t state) {
    for (size_t i = 0; i < b->weights; i++) b->visits[i] += x_of(b, state, i) != 0;
}

static double alpha_of(const textbook *b, size_t i) {
    const td_alpha alpha = b->setting.alpha;
    return alpha.averages ? 1 / fmax(1, b->visits[i] + alpha.prior) : alpha.size;
}

static double n_step_return(const textbook *b, const td_transition *from, size_t n) {
    double sum = 0;
    for (size_t k = 0; k < n; k++) sum += pow(b->gamma, (double)k) * from[k].reward;
    return sum + pow(b->gamma, (double)n) * next_value(b, &from[n - 1]);
}

static double target_of(const textbook *b, const td_transition *from, size_t left) {
    const td_setting *s = &b->setting;
    if (s->method == TD_MC || s->method == TD_FIRST_VISIT_MC) return n_step_return(b, from, left);
    if (s->method != TD_LAMBDA_RETURN)
        return n_step_return(b, from, s->n_step > left ? left : s->n_step ? s->n_step : 1);
    double sum = pow(s->lambda, (double)left - 1) * n_step_return(b, from, left); /* (12.3) */
    for (size_t n = 1; n < left; n++)
        sum += (1 - s->lambda) * pow(s->lambda, (double)n - 1) * n_step_return(b, from, n);
    return sum;
}

static void forward_view(textbook *b, const td_transition *episode, size_t length, double *w) {
    for (size_t t = 0; t < length; t++) {
        const size_t state = episode[t].state;
        bool is_first = true;
        for (size_t earlier = 0; earlier < t; earlier++)
            is_first = is_first && episode[earlier].state != state;
        if (b->setting.method == TD_FIRST_VISIT_MC && !is_first) continue;
        const double error = target_of(b, episode + t, length - t) - textbook_value(b, state);
        count_visit(b, state);
        for (size_t i = 0; i < b->weights; i++) w[i] += alpha_of(b, i) * error * x_of(b, state, i);
    }
}

static void backward_view(textbook *b, const td_transition *episode, size_t length, double *w) {
    const double decay = b->gamma * b->setting.lambda;
    const td_trace kind = b->setting.trace;
    double z[MOST_WEIGHTS] = {0}, old_value = 0;
    for (const td_transition *step = episode; step < episode + length; step++) {
        const double value = textbook_value(b, step->state), next = next_value(b, step);
        const double delta = step->reward + b->gamma * next - value;
        double overlap = 0;
        count_visit(b, step->state);
        for (size_t i = 0; i < b->weights; i++) overlap += z[i] * x_of(b, step->state, i);
        for (size_t i = 0; i < b->weights; i++) {
            const double x = x_of(b, step->state, i), alpha = alpha_of(b, i);
            if (kind == TD_TRUE_ONLINE)
                z[i] = decay * z[i] + (1 - alpha * decay * overlap) * x;
            else
                z[i] = kind == TD_REPLACING && x != 0 ? x : decay * z[i] + x;
            w[i] += alpha * delta * z[i];
            if (kind == TD_TRUE_ONLINE) w[i] += alpha * (value - old_value) * (z[i] - x);
        }
        old_value = next;
    }
}

void textbook_learn(textbook *b, const td_transition *episode, size_t length) {
    double summed[MOST_WEIGHTS] = {0};
    double *w = b->setting.update == TD_ONLINE ? b->w : summed;
    const bool traces = b->setting.lambda > 0 && b->setting.method != TD_LAMBDA_RETURN;
    (traces ? backward_view : forward_view)(b, episode, length, w);
    for (size_t i = 0; i < b->weights; i++) b->w[i] += summed[i];
}
