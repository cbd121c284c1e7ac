#include "client/prebake.h"

#include "base/util.h"
#include "pack/blocks.h"
#include "pack/environment.h"

#include <stdlib.h>

struct prebake_job {
	struct job job;
	struct prebake *prebake;
};

struct prebake {
	struct pool *pool;
	struct pack *pack; /* held while any job runs */
	/* The items are the clouds, then the biomes, then the states. */
	uint32_t first_state, end;
	_Atomic uint32_t next;
	uint32_t running;
	struct prebake_job jobs[];
};

static void run(struct job *job, uint32_t)
{
	struct prebake *prebake = CONTAINER_OF(job, struct prebake_job, job)->prebake;
	for (uint32_t item; (item = prebake->next++) < prebake->end;) {
		if (item == 0) {
			pack_image(prebake->pack, CLOUDS_IMAGE);
		} else if (item < prebake->first_state) {
			pack_biome_tint(prebake->pack, (biome_id)(item - 1), TINT_GRASS, 0, 0);
		} else {
			pack_block(prebake->pack, (state_id)(item - prebake->first_state));
		}
	}
}

static void done(struct job *job)
{
	struct prebake *prebake = CONTAINER_OF(job, struct prebake_job, job)->prebake;
	prebake->running--;
	pack_release(prebake->pack);
}

struct prebake *prebake_start(struct pool *pool, struct pack *pack)
{
	struct prebake *prebake =
		calloc(1, sizeof(*prebake) + pool_size(pool) * sizeof(*prebake->jobs));
	if (!prebake) {
		return nullptr;
	}
	prebake->pool = pool;
	prebake->pack = pack;
	prebake->first_state = 1 + states_biome_count(pack_states(pack));
	prebake->end = prebake->first_state + states_count(pack_states(pack));
	for (uint32_t i = 0; i < pool_size(pool); i++) {
		prebake->jobs[i] = (struct prebake_job){{.run = run, .done = done}, prebake};
		if (pool_submit(pool, &prebake->jobs[i].job) == 0) {
			prebake->running++;
			pack_retain(pack);
		}
	}
	return prebake;
}

void prebake_destroy(struct prebake *prebake)
{
	if (!prebake) {
		return;
	}
	prebake->next = prebake->end;
	while (prebake->running) {
		pool_wait(prebake->pool);
	}
	free(prebake);
}
