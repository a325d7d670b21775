#include "precision_double.h"

#include "md_pairs.h"

void md_pairs_double(const struct md_pairs *pairs, enum md_pass pass, int64_t rows,
                     enum stream stream)
{
    run_pass(pairs, pass, rows, stream);
}
