/* The main thread may be frozen anywhere, even in malloc() or printf(). So nothing that the
 * watchdog does once it runs may take their locks. */
#include "run/watchdog.h"

#include "base/chore.h"
#include "base/error.h"
#include "base/pulse.h"
#include "io/folder_notes.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/waits.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A note starts with one of these. The earlier, the more it explains. */
enum finding { WRITING, SILENT, WORKING, MISSING, WAITING, FINDINGS };
static const char *const FINDING_TEXTS[FINDINGS] = {
    [WRITING] = "is stuck in a write",
    [SILENT] = "did not arrive, and left no note",
    [WORKING] = "did not arrive: it is stuck in its own work or its device's",
    [MISSING] = "waits for a message that is missing",
    [WAITING] = "waits for the other ranks",
};

static struct {
    double limit;
    double grace; /* by which the ranks may differ in finding that they have stalled */
    char notes[PATH_MAX];
    struct host {
        char name[HOST_NAME_MAX + 1];
    } * hosts;
    struct chore watch, inquiry;
    char note[NOTE_BYTES];
    atomic_bool another_speaks;
} dog;

static void sleep_for(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

/* Returns whether it is a write that stalls. Time is counted in naps, so however long the job is
 * suspended, that is one nap. */
static bool wait_for_stall(void)
{
    const double nap = fmin(dog.limit / 20, 1);
    double idle = 0, in_write = 0;
    for (int64_t beats = 0, marks = 0; idle < dog.limit && in_write < dog.limit;) {
        sleep_for(nap);
        const int64_t beats_now = pulse.beats, marks_now = pulse.disk_marks;
        idle = beats_now == beats ? idle + nap : 0;
        in_write = marks_now == marks && marks % 2 == 1 ? in_write + nap : 0;
        beats = beats_now, marks = marks_now;
    }
    return in_write >= dog.limit;
}

/* A host that waits for its device knows no more until the device's own waits are called off. That
 * may set the neighbours going, so they first get time to stall too. */
static void make_note(bool in_write)
{
    const char *phase = pulse.phase;
    const int64_t step = pulse.step;
    int awaited = pulse.awaited;
    if (!in_write) {
        sleep_for(dog.grace);
        waits_call_off();
        sleep_for(dog.grace / 4);
        awaited = waits_missed_rank() >= 0 ? waits_missed_rank() : awaited;
    }
    const enum finding finding = in_write                  ? WRITING
                                 : awaited >= 0            ? MISSING
                                 : awaited == PULSE_NOBODY ? WORKING
                                                           : WAITING;
    char link[64] = "";
    if (finding == MISSING)
        snprintf(link, sizeof link, " on the link from rank %d to rank %d", awaited, ranks_self());
    snprintf(dog.note, sizeof dog.note, "%s%s, in phase %s after step %" PRId64 "\n",
             FINDING_TEXTS[finding], link, phase, step);
}

static enum finding read_note(int rank, char note[NOTE_BYTES])
{
    if (!folder_read_note(dog.notes, rank, note))
        snprintf(note, NOTE_BYTES, "%s", FINDING_TEXTS[SILENT]);
    enum finding finding = 0;
    while (finding < WAITING &&
           strncmp(note, FINDING_TEXTS[finding], strlen(FINDING_TEXTS[finding])) != 0)
        finding++;
    return finding;
}

struct message {
    char text[2 * PATH_MAX];
};

PRINTF_LIKE(2, 3) static void add(struct message *message, const char *format, ...)
{
    const size_t length = strlen(message->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + length, sizeof message->text - length, format, arguments);
    va_end(arguments);
}

static void add_rank(struct message *message, int rank, const char *note)
{
    add(message, " Rank %d on %s %.*s.", rank, dog.hosts[rank].name, (int)strcspn(note, "\n"),
        note);
}

static struct message begin_message(void)
{
    struct message message = {""};
    add(&message, "miniapp: the job has stalled for run.stall_timeout = %g s.", dog.limit);
    return message;
}

_Noreturn static void end_with(struct message *message)
{
    add(message, " Go on with --restart auto, and raise that limit if the job was only slow.\n");
    (void)!write(STDERR_FILENO, message->text, strlen(message->text));
    _Exit(STATUS_FAILED);
}

/* The ranks with one finding. */
struct group {
    int count, first;
    char note[NOTE_BYTES]; /* of the first */
};

static void add_group(struct message *message, const struct group *group)
{
    if (group->count > 0)
        add_rank(message, group->first, group->note);
    if (group->count > 1)
        add(message, " It is one of %d such ranks.", group->count);
}

_Noreturn static void give_verdict(void)
{
    struct group groups[FINDINGS] = {0};
    for (int rank = 0; rank < ranks_count(); rank++) {
        char note[NOTE_BYTES];
        struct group *group = &groups[read_note(rank, note)];
        if (group->count++ == 0) {
            group->first = rank;
            memcpy(group->note, note, sizeof note);
        }
    }
    enum finding cause = 0;
    while (cause < MISSING && groups[cause].count == 0)
        cause++;
    struct message message = begin_message();
    if (cause < MISSING)
        add_group(&message, &groups[cause]);
    if (ranks_count() > 1 && (cause == MISSING || groups[cause].count == ranks_count()))
        add(&message, " The notes do not tell which rank is at fault.");
    add_group(&message, &groups[MISSING]);
    add_group(&message, &groups[WAITING]);
    add(&message, " The ranks' notes are in %s.", dog.notes);
    end_with(&message);
}

/* The lowest rank that has left a note speaks for all. */
static void inquire(void *unused)
{
    (void)unused;
    if (!*dog.notes || !folder_leave_note(dog.notes, ranks_self(), dog.note))
        return;
    sleep_for(dog.grace);
    char note[NOTE_BYTES];
    for (int rank = 0; rank < ranks_self() && !dog.another_speaks; rank++)
        dog.another_speaks = read_note(rank, note) != SILENT;
    if (!dog.another_speaks)
        give_verdict();
}

/* The inquiry has a thread of its own, since it may be the disk that hangs. */
static void watch(void *unused)
{
    (void)unused;
    const bool in_write = wait_for_stall();
    pulse.stalled = true;
    make_note(in_write);
    chore_start(&dog.inquiry, inquire, NULL);
    sleep_for(3 * dog.grace);
    if (dog.another_speaks)
        _Exit(STATUS_FAILED);
    struct message message = begin_message();
    add_rank(&message, ranks_self(), dog.note);
    add(&message, " It could not compare notes with the others, so it cannot tell more.");
    end_with(&message);
}

void watchdog_start(double seconds, const char *folder)
{
    if (seconds == 0)
        return;
    dog.limit = seconds;
    dog.grace = fmin(fmax(seconds / 20, 1), 30);
    struct host host = {""};
    if (gethostname(host.name, sizeof host.name - 1) != 0)
        fail(STATUS_FAILED, "gethostname failed: %s", strerror(errno));
    dog.hosts = reduce_gather(&host, sizeof host);
    int64_t job[2] = {time(NULL), getpid()};
    reduce_broadcast(job, sizeof job);
    if (folder)
        snprintf(dog.notes, sizeof dog.notes, "%s/stall-%" PRId64 "-%" PRId64, folder, job[0],
                 job[1]);
    pulse.watched = true;
    chore_start(&dog.watch, watch, NULL);
}
