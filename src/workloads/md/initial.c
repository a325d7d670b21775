/* The atoms of step 0. Each rank makes or has read a part, and migration sorts out who owns which.
 */
#include "workloads/md/state.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "particles/particle_io.h"
#include "particles/rebuild.h"

#include <stdlib.h>
#include <string.h>

static void place_lattice(struct md *md)
{
    const struct md_source *source = &md->config.source;
    struct md_lattice lattice = md->config.lattice;
    lattice.seed = md->config.seed;
    lattice.types = source->types;
    for (int type = 1; type < source->types; type++)
        lattice.type_start[type] =
            lattice.type_start[type - 1] + source->type_count[type - 1] * md_copy_count(md);
    for (int axis = 0; axis < 3; axis++)
        lattice.cells[axis] *= md->copies[axis];

    struct decomposition parts = decomposition_create(3, lattice.cells, md->decomposition.ranks);
    lattice.part = decomposition_box(&parts, ranks_self());
    decomposition_destroy(&parts);
    particles_append(md->particles, box_cells(lattice.part) * lattice.basis_count);
    const struct md_atoms atoms = md_atoms(md);
    md_place_lattice(&atoms, &lattice);
}

struct placed_atom {
    int64_t id;
    struct data_atom data;
};

/* This rank's atoms of the file, counted through all copies of it. */
static struct placed_atom copy_of_atom(const struct md *md, int64_t index)
{
    const struct md_source *source = &md->config.source;
    const struct data_atoms *share = &md->config.file_atoms;
    const int64_t copy = index / share->count, within = index % share->count;
    struct placed_atom atom = {copy * source->atoms + share->first + within, share->items[within]};
    atom.data.label += copy * source->highest_label;

    const struct box place = box_tile(box_of_shape(md->copies), (const int64_t[3]){1, 1, 1}, copy);
    struct space original = md->space;
    memcpy(original.length, source->length, sizeof original.length);
    for (int axis = 0; axis < 3; axis++) {
        atom.data.image[axis] += space_wrap(&original, axis, &atom.data.position[axis]);
        atom.data.position[axis] += (double)place.lo[axis] * source->length[axis];
    }
    return atom;
}

static void upload_batch(struct md *md, int64_t first, int64_t count)
{
    static const struct {
        int column, width;
        size_t offset;
    } FIELDS[] = {{PARTICLE_ID, 1, offsetof(struct placed_atom, id)},
                  {ATOM_LABEL, 1, offsetof(struct placed_atom, data.label)},
                  {PARTICLE_TYPE, 1, offsetof(struct placed_atom, data.type)},
                  {PARTICLE_POSITION, 3, offsetof(struct placed_atom, data.position)},
                  {PARTICLE_IMAGE, 3, offsetof(struct placed_atom, data.image)},
                  {ATOM_VELOCITY, 3, offsetof(struct placed_atom, data.velocity)}};
    struct placed_atom *atoms = memory_alloc(count, sizeof *atoms);
    for (int64_t index = 0; index < count; index++)
        atoms[index] = copy_of_atom(md, first + index);
    const int64_t at = particles_append(md->particles, count);
    for (int field = 0; field < LENGTH(FIELDS); field++)
        particles_upload(md->particles, FIELDS[field].column, FIELDS[field].width, at, count,
                         (const char *)atoms + FIELDS[field].offset, sizeof *atoms);
    free(atoms);
}

static void place_file_atoms(struct md *md)
{
    const int64_t mine = md->config.file_atoms.count * md_copy_count(md);
    const int64_t most = (int64_t)reduce_max((double)mine);
    for (int64_t done = 0; done < most; done += PARTICLE_BATCH) {
        upload_batch(md, done, max64(min64(mine - done, PARTICLE_BATCH), 0));
        md_refuse_crowding(md, particles_sort(md->particles));
    }
}

void md_initialize(struct md *md)
{
    if (md->config.from_file)
        place_file_atoms(md);
    else
        place_lattice(md);
    md_rebuild(md);
    const struct md_atoms atoms = md_atoms(md);
    md_set_origins(&atoms);
    md_enter_stage(md, md->config.draws_velocities);
}
