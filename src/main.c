#include "io/store.h"
#include "parallel/placement.h"
#include "parallel/ranks.h"
#include "run/help.h"
#include "run/probe.h"
#include "run/run.h"
#include "run/signals.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    /* Whole lines, at once, also into a batch log. */
    setvbuf(stdout, NULL, _IOLBF, 0);

    /* Help needs no MPI, which some login nodes cannot start. */
    if (help_answer(argc, argv))
        return STATUS_OK;

    signals_catch();
    if (!options_ask_dry_run(argc, argv))
        placement_prepare();
    store_prepare();
    ranks_start();
    struct options options = options_parse(argc, argv);
    if (options.each) {
        setvbuf(stdout, NULL, _IOFBF, 0); /* each rank's report in one piece */
        ranks_go_alone();
    }
    enum status status = STATUS_OK;
    if (options.probe)
        probe_main(&options);
    else
        status = run_main(&options);
    options_destroy(&options);
    ranks_finish();
    return (int)status;
}
