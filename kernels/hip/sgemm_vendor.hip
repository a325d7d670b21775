/* The product by cuBLAS or hipBLAS, where the build found one. */
#include "gpu.h"
#include "sgemm_kernels.h"

#include <stdio.h>

#if defined(MINIAPP_CUBLAS)
#include <cublas_v2.h>
#define BLAS_NAME "cuBLAS"
#define BLAS(name) cublas##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#elif defined(MINIAPP_HIPBLAS)
#include <hipblas/hipblas.h>
#define BLAS_NAME "hipBLAS"
#define BLAS(name) hipblas##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#endif

#ifdef BLAS

#define BLAS_CHECK(function, ...) check(BLAS(function)(__VA_ARGS__), BLAS_NAME "'s " #function)

static BLAS(Handle_t) handle;

static void check(BLAS(Status_t) status, const char *call)
{
    if (status == BLAS_CONSTANT(STATUS_SUCCESS))
        return;
    char cause[32];
    snprintf(cause, sizeof cause, "status %d", (int)status);
    gpu_fail(call, cause);
}

/* A new handle computes in true single precision: TF32 would have to be asked for. */
static void open_library(void)
{
    BLAS_CHECK(Create, &handle);
    BLAS_CHECK(SetStream, handle, gpu.stream[STREAM_MAIN]);
}

/* BLAS stores by columns, so it sees the transposes, and C' = B' A'. */
static void multiply(const sgemm_product *job)
{
    BLAS_CHECK(Sgemm, handle, BLAS_CONSTANT(OP_N), BLAS_CONSTANT(OP_N), (int)job->columns,
               (int)job->rows, (int)job->depth, &job->alpha, job->b, (int)job->b_pitch, job->a,
               (int)job->a_pitch, &job->beta, job->c, (int)job->c_pitch);
}

static void close_library(void)
{
    BLAS_CHECK(Destroy, handle);
}

sgemm_library sgemm_vendor(void)
{
    return {BLAS_NAME, open_library, multiply, close_library};
}

#else

sgemm_library sgemm_vendor(void)
{
    return {};
}

#endif
