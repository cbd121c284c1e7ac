#include "tests/support/reopen.h"

#include "base/clock.h"
#include "client/owner.h"

#include <stdio.h>

static int reopen(struct client *client, bool packs)
{
	client_reopen(client, packs);
	int error = 0;
	while (!error && client_is_opening(client)) {
		error = client_work(client, NEVER_NS, NS_PER_MS);
	}
	return error ? error : client->opening.error;
}

int reopen_packs(struct client *client)
{
	return reopen(client, true);
}

int reopen_dimension(struct client *client, const char *id)
{
	snprintf(client_scene(client)->source.dimension, DIMENSION_ID_BYTES, "%s", id);
	return reopen(client, false);
}
