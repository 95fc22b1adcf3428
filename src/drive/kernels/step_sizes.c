/* Every method, for several step sizes that learn from the same steps. */
#include "values/lanes/step_sizes.h"

#include "drive/kernels/steps.h"

const td_steps_kernels VARIANT(td_step_size_kernels) = STEPS_KERNELS;
