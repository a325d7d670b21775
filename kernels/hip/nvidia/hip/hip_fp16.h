/* hipRAND's headers include this. */
#pragma once

#include <cuda_fp16.h>
