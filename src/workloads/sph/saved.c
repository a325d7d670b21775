/* The SPH workload's part of checkpoints and snapshots. docs/output.md lists the names. */
#include "workloads/sph/state.h"

#include "parallel/ranks.h"
#include "particles/ghosts.h"
#include "particles/particle_io.h"
#include "workloads/sph/saved_scene.h"

static const struct particle_field SAVED_FIELDS[] = {
    {"velocity", FLOW_VELOCITY, 3, FIELD_REALS},
    {"density", FLOW_DENSITY, 1, FIELD_REALS},
    {"rates", FLOW_EARLIER_RATE, SPH_RATES, FIELD_REALS},
    {0},
};

static const struct particle_field SNAPSHOT_FIELDS[] = {
    {"position", PARTICLE_WRAPPED, 3, FIELD_REALS},
    {"velocity", FLOW_VELOCITY, 3, FIELD_REALS},
    {"density", FLOW_DENSITY, 1, FIELD_REALS},
    {"pressure", FLOW_PRESSURE, 1, FIELD_REALS},
    {"kind", FLOW_KIND, 1, FIELD_INTEGERS},
    {"rank", FLOW_RANK, 1, FIELD_INTEGERS},
    {0},
};

void sph_save(const void *self, struct store *checkpoint)
{
    const struct sph *sph = self;
    saved_scene_put(&sph->config.scene, checkpoint);
    sph_bodies_save(sph, checkpoint);
    store_put_integers(checkpoint, "list_builds", &sph->list_builds, 1);
    store_put_reals(checkpoint, "skin", &sph->config.skin, 1);
    store_put_reals(checkpoint, "highest", sph->clock.highest, SPH_LIST_IS_STALE);
    store_put_reals(checkpoint, "earlier_dt", &sph->clock.earlier_dt, 1);
    if (sph->config.scene.open)
        store_put_reals(checkpoint, "ceiling", &sph->ceiling, 1);
    particles_save(sph->particles, checkpoint, SAVED_FIELDS, sph->total);
}

void sph_load(struct sph *sph, const struct checkpoint *checkpoint)
{
    struct store *store = checkpoint->store;
    double skin, ceiling = sph->ceiling;
    sph->step = checkpoint->step;
    store_get_reals(store, "time", &sph->clock.time, 1);
    store_get_integers(store, "list_builds", &sph->list_builds, 1);
    store_get_reals(store, "skin", &skin, 1);
    store_get_reals(store, "highest", sph->clock.highest, SPH_LIST_IS_STALE);
    store_get_reals(store, "earlier_dt", &sph->clock.earlier_dt, 1);
    if (store_has_attribute(store, "ceiling"))
        store_get_reals(store, "ceiling", &ceiling, 1);
    sph_raise_ceiling(sph, ceiling);
    const int64_t crowded = particles_load(sph->particles, store, SAVED_FIELDS, sph->total);
    if (crowded < 0) { /* released checkpoints do not tell obstacles from the tank */
        sph_bodies_label(sph, false);
        ghosts_refresh(sph->particles, COLUMNS(PARTICLE_POINT, 1));
    }
    sph_settle(sph, crowded);
    if (skin != sph->config.skin)
        sph_rebuild(sph);
}

struct snapshot_mesh sph_snapshot(const void *self, struct store *snapshot)
{
    const struct sph *sph = self;
    struct particles *particles = sph->particles;
    if (particles->bytes[FLOW_PRESSURE] == 0) {
        particles_add_columns(particles, (struct columns){FLOW_PRESSURE, 1, sizeof(double), false});
        particles_add_columns(particles, (struct columns){FLOW_KIND, 2, sizeof(int32_t), false});
    }
    particles_wrap_for_output(particles);
    sph_fill_display(&(struct sph_display){sph_particles(sph),
                                           particles_column(particles, FLOW_PRESSURE),
                                           particles_column(particles, FLOW_KIND),
                                           particles_column(particles, FLOW_RANK), ranks_self()});
    particles_put(particles, snapshot, SNAPSHOT_FIELDS, sph->total);
    return (struct snapshot_mesh){.particles = true};
}
