#include "workloads/md/data_box.h"

#include "workloads/md/data_line.h"

static const double LARGEST = 1e30;

/* An edge times cos(90 degrees), even in single precision, is less than this share of it. */
static const double ROUNDING = 1e-7;

static const char *const BOUNDS[3] = {"xlo xhi", "ylo yhi", "zlo zhi"};
static const char *const VECTORS[3] = {"avec", "bvec", "cvec"};

static void note_line(const struct words *words, int64_t *line, bool *form)
{
    data_refuse_repeat_if(words, *line > 0, "the header");
    *line = words->lines.number;
    *form = true;
}

static void read_vector(struct words *words, const char *what, double vector[3])
{
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = words_real(words, what, -LARGEST, LARGEST);
}

static bool read_edge(struct words *words, struct data_box *box, int axis)
{
    if (data_has_form(words, 4, VECTORS[axis])) {
        note_line(words, &box->edge_line[axis], &box->by_vectors);
        read_vector(words, "an edge", box->edge[axis]);
        return true;
    }
    if (!data_has_form(words, 4, BOUNDS[axis]))
        return false;
    note_line(words, &box->edge_line[axis], &box->by_bounds);
    box->lo[axis] = words_real(words, "the low bound", -LARGEST, LARGEST);
    box->edge[axis][axis] = words_real(words, "the high bound", -LARGEST, LARGEST) - box->lo[axis];
    if (box->edge[axis][axis] <= 0)
        lines_refuse(&words->lines, "the box is empty. Put the low bound first.");
    return true;
}

bool data_box_read_line(struct words *words, struct data_box *box)
{
    if (data_has_form(words, 6, "xy xz yz")) {
        note_line(words, &box->tilt_line, &box->by_bounds);
        box->edge[1][0] = words_real(words, "a tilt factor", -LARGEST, LARGEST);
        box->edge[2][0] = words_real(words, "a tilt factor", -LARGEST, LARGEST);
        box->edge[2][1] = words_real(words, "a tilt factor", -LARGEST, LARGEST);
    } else if (data_has_form(words, 5, "abc origin")) {
        note_line(words, &box->origin_line, &box->by_vectors);
        read_vector(words, "the origin", box->lo);
    } else if (!read_edge(words, box, 0) && !read_edge(words, box, 1) &&
               !read_edge(words, box, 2)) {
        return false;
    }
    if (box->by_bounds && box->by_vectors)
        lines_refuse(&words->lines, "the box is given both by bounds (xlo xhi) and by vectors "
                                    "(avec). Keep one of the two.");
    return true;
}

const char *data_box_missing(const struct data_box *box)
{
    static const char *const forms[2][3] = {{"LO HI xlo xhi", "LO HI ylo yhi", "LO HI zlo zhi"},
                                            {"X Y Z avec", "X Y Z bvec", "X Y Z cvec"}};
    for (int axis = 0; axis < 3; axis++)
        if (box->edge_line[axis] == 0)
            return forms[box->by_vectors][axis];
    return NULL;
}

void data_box_finish(struct words *words, const struct data_box *box, struct md_source *source)
{
    for (int axis = 0; axis < 3; axis++) {
        const double *edge = box->edge[axis];
        const double aside = fmax(fabs(edge[(axis + 1) % 3]), fabs(edge[(axis + 2) % 3]));
        if (edge[axis] <= 0 || aside > ROUNDING * edge[axis]) {
            words->lines.number = box->by_vectors ? box->edge_line[axis] : box->tilt_line;
            lines_refuse(&words->lines,
                         "tilt (a triclinic or turned box) is not supported: the edge (%g, %g, %g) "
                         "does not point along %c. Write the atoms in a box whose edges do.",
                         edge[0], edge[1], edge[2], 'x' + axis);
        }
        source->lo[axis] = box->lo[axis];
        source->length[axis] = edge[axis];
    }
}
