/* The arithmetic that all rules and runners share. Macros, to serve numbers and vectors alike. */
#ifndef TD_LEARN_UPDATE_H
#define TD_LEARN_UPDATE_H

/* R + gamma V(S') */
#define TD_TARGET(reward, gamma, next_value) ((reward) + (gamma) * (next_value))

/* NewEstimate - OldEstimate = StepSize [Target - OldEstimate]                           (2.4) */
#define TD_CHANGE(alpha, target, value) ((alpha) * ((target) - (value)))

#define TD_SQUARED_ERROR(value, exact) (((value) - (exact)) * ((value) - (exact)))

/* A running sum of squared errors has lost too many digits once it is this far below its peak. */
#define TD_WORN_OUT 1e-5

#endif
