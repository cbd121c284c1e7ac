/*
 * Where the camera goes when nobody has said: a first view of a save, and an endless flight from
 * it. Both read a bounded number of chunks straight from the region files, blocking, and give the
 * same result for the same files. Any thread.
 */
#pragma once

#include "anvil/save.h"
#include "pack/pack.h"

struct flight_site {
	struct pack *pack;
	const struct save *save;
	const struct dimension *dimension; /* one of the save's */
	uint32_t distance;                 /* of the view, in chunks */
};

/*
 * A camera in open air that looks at terrain, near the spawn if there is anything there. In a
 * dimension with no blocks it is over the origin. The fov is 70. Fails only with -ENOMEM.
 */
int flight_default_camera(const struct flight_site *site, struct camera *camera);

struct flight;

/* Plans a closed route over chunks that exist, clear of blocks, from the default camera. */
int flight_create(struct flight **flight, const struct flight_site *site);
void flight_destroy(struct flight *flight);
/* Smooth for all `seconds`; at 0 it is the default camera. Allocates nothing. */
struct camera flight_camera(const struct flight *flight, double seconds);
