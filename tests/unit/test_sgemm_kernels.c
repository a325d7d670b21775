/* The back end's matrix product against a plain loop, bit for bit. */
#include "on_device.h"
#include "sgemm_kernels.h"

/* The padding is NaN, which spoils any entry that it gets into. */
struct matrix {
    int64_t pitch;
    float *host;
    struct buffer device;
};

static struct matrix draw_matrix(int64_t rows, int64_t columns)
{
    struct matrix matrix = {.pitch = round_up(columns + draw(0, 5), SGEMM_ROW_ALIGNMENT)};
    matrix.host = memory_alloc(rows * matrix.pitch, sizeof(float));
    for (int64_t at = 0; at < rows * matrix.pitch; at++)
        matrix.host[at] = at % matrix.pitch < columns ? (float)draw(-99999, 99999) / 77777 : NAN;
    matrix.device = buffer_upload(matrix.host, rows * matrix.pitch * (int64_t)sizeof(float));
    return matrix;
}

static void destroy_matrix(struct matrix *matrix)
{
    free(matrix->host);
    buffer_destroy(&matrix->device);
}

static void check_product(int64_t rows, int64_t columns, int64_t depth)
{
    struct matrix a = draw_matrix(rows, depth), b = draw_matrix(depth, columns);
    struct matrix c = draw_matrix(rows, columns);
    const float alpha = (float)draw(-20, 20) / 7, beta = (float)draw(-3, 3) / 3;
    sgemm_own(&(struct sgemm_product){rows, columns, depth, alpha, beta, a.device.data,
                                      b.device.data, c.device.data, a.pitch, b.pitch, c.pitch});
    float *found = memory_alloc(c.device.bytes, 1);
    buffer_download(found, &c.device);

    int64_t wrong = 0;
    for (int64_t y = 0; y < rows; y++)
        for (int64_t x = 0; x < columns; x++) {
            float sum = 0;
            for (int64_t k = 0; k < depth; k++)
                sum = fmaf(a.host[y * a.pitch + k], b.host[k * b.pitch + x], sum);
            wrong += found[y * c.pitch + x] != fmaf(alpha, sum, beta * c.host[y * c.pitch + x]);
        }
    assert_int_equal(wrong, 0);
    free(found);
    destroy_matrix(&a);
    destroy_matrix(&b);
    destroy_matrix(&c);
}

static void small_products_equal_a_plain_loop(void **state)
{
    (void)state;
    check_product(1, 1, 1);
    check_product(128, 128, 32);
    for (int trial = 0; trial < 30; trial++)
        check_product(draw(1, 200), draw(1, 200), draw(1, 70));
}

/* A GPU takes its largest tiles only where there are enough of them to fill it. */
static void a_wide_product_equals_a_plain_loop(void **state)
{
    (void)state;
    const int64_t size = device_is_gpu() ? 4099 : 259;
    check_product(size, size + 130, 35);
}

int main(void)
{
    device_tests_begin();
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_products_equal_a_plain_loop),
                                       cmocka_unit_test(a_wide_product_equals_a_plain_loop)};
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}
