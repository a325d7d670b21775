/* What a run cannot show from outside: where its files went, and checkpoints that pruning spares.
 */
#include "testing.h"

#include "base/files.h"
#include "base/text.h"
#include "io/checkpoint.h"
#include "io/writer.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "run/series.h"

#include <stdlib.h>

/* In the working directory, which is the build's. */
static struct label new_path(void)
{
    struct label path = {"made-up-folder-XXXXXX"};
    if (ranks_is_root())
        assert_non_null(mkdtemp(path.text));
    reduce_broadcast(&path, sizeof path);
    return path;
}

static void save(struct folder *folder, int64_t step)
{
    json_t *input = json_object();
    struct writer *writer = writer_create(folder, BACKGROUND_NO, 1);
    writer_add(writer, checkpoint_draft(folder, step, 0, (struct provenance){input, input, input}),
               &CHECKPOINT_FORMAT, NULL);
    writer_start(writer, false);
    writer_wait(writer);
    writer_commit(writer);
    writer_destroy(writer);
    json_decref(input);
}

static void spared_checkpoints_stay_and_do_not_count(void **unused)
{
    (void)unused;
    const struct label path = new_path();
    struct folder *folder = folder_open(path.text, &(struct claim){0});
    int64_t sound_from = 0;
    for (int64_t step = 1; step <= 7; step++) {
        save(folder, step);
        checkpoint_prune(folder, (struct keeping){2, (const int64_t[]){6, 2}, 2}, &sound_from);
    }
    int count;
    int64_t *steps = folder_checkpoints(path.text, &count);
    assert_int_equal(count, 4);
    assert_memory_equal(steps, ((const int64_t[]){2, 5, 6, 7}), 4 * sizeof *steps);
    free(steps);
    folder_close(folder);
}

static void every_rank_learns_where_a_file_that_is_read_went(void **unused)
{
    (void)unused;
    const struct label path = new_path();
    struct folder *folder = folder_open(path.text, &(struct claim){0});
    save(folder, 1);
    folder_close(folder);

    char *read = text_format("./%s/checkpoint-000000001.h5", path.text);
    char *moved = text_format("%s/set-aside-1/checkpoint-000000001.h5", path.text);
    const char *reads[] = {"not-there", read, "."};
    folder =
        folder_open(path.text, &(struct claim){.overwrite = true, .reads = reads, .read_count = 3});
    assert_string_equal(folder_new_path(folder, read), moved);
    assert_true(file_exists(moved));
    assert_null(folder_new_path(folder, "not-there"));
    assert_null(folder_new_path(folder, "."));
    folder_close(folder);
    free(moved);
    free(read);
}

static void a_name_with_commas_and_quotes_is_one_column(void **unused)
{
    (void)unused;
    const struct label path = new_path();
    struct folder *folder = folder_open(path.text, &(struct claim){0});
    struct measurement measurement = {0};
    measurement_observe(&measurement, "=a,\"b\",=c", 1);
    if (ranks_is_root()) {
        series_append(folder, 0, 0, &measurement);
        measurement_observe(&measurement, "d", 2);
        series_append(folder, 1, 0.5, &measurement);
        char *name = text_format("%s/series.csv", path.text), *text = file_read(name);
        assert_string_equal(text, "step,time,\"'=a,\"\"b\"\",=c\",d\n0,0,1,nan\n1,0.5,1,2\n");
        free(text);
        free(name);
    }
    folder_close(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spared_checkpoints_stay_and_do_not_count),
        cmocka_unit_test(every_rank_learns_where_a_file_that_is_read_went),
        cmocka_unit_test(a_name_with_commas_and_quotes_is_one_column),
    };
    store_prepare();
    ranks_start();
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ranks_finish();
    return failed;
}
