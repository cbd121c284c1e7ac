#include "cli/commands.h"

#include "base/log.h"
#include "client/client.h"
#include "client/offscreen.h"
#include "client/picture.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int write_stats(struct client *client, const char *path)
{
	struct renderer_stats stats = renderer_stats(client_parts(client)->renderer);
	const struct client_status *status = client_status(client);
	char text[512];
	snprintf(text, sizeof(text),
		 "{\"faces\": %" PRIu64 ", \"quads\": %" PRIu64 ", \"quads_drawn\": %" PRIu64
		 ", \"mesh_bytes\": %" PRIu64
		 ", \"entities_drawn\": %u, \"entities_culled\": %u}\n",
		 stats.faces, stats.quads, stats.quads_drawn, stats.mesh_bytes,
		 status->things_drawn, status->things_culled);
	return output_write(path, "figures", text, strlen(text));
}

static int take_shot(struct client *client, const struct options *options)
{
	client_scene(client)->still = true;
	struct image image = {};
	int error = client_settle(client);
	error = error ? error : client_picture(client, &image);
	if (!error) {
		const struct target *target = offscreen_target(client_parts(client)->presenter);
		error = picture_save(&image, &target_descriptor(target)->request, options->out);
	}
	image_finish(&image);
	return !error && options->stats ? write_stats(client, options->stats) : error;
}

int command_shot(const struct options *options)
{
	if (!options->out) {
		log_error("shot needs a file to write: add -o FILE.png");
		return USAGE_ERROR;
	}
	struct client *client;
	int error = client_create_offscreen(&client, &options->settings);
	error = error ? error : take_shot(client, options);
	client_destroy(client);
	return error;
}
