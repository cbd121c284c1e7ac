#include "client/mod_host.h"

#include "base/log.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

int mod_host_create(struct mod_host **host, const struct mod_host_options *options,
		    const struct gpu_caps *caps)
{
	log_error("this build cannot load mods");
	return -ENOSYS;
}

void mod_host_destroy(struct mod_host *host)
{
}

const struct mod_flags *mod_host_flags(const struct mod_host *host)
{
	return NULL;
}

void mod_host_set_terrain(struct mod_host *host, struct terrain *terrain)
{
}

void mod_host_set_caps(struct mod_host *host, const struct gpu_caps *caps)
{
}

const struct target_hook *mod_host_target_hook(struct mod_host *host)
{
	return NULL;
}

void mod_host_stop(struct mod_host *host)
{
}

int mod_host_reload(struct mod_host *host, const struct mod_host_options *options)
{
	log_error("this build cannot load mods");
	return -ENOSYS;
}

bool mod_host_cancels_overlay(struct mod_host *host, const struct mod_view *view)
{
	return false;
}

int mod_host_extract(struct mod_host *host, const struct mod_view *view, struct mod_store **store)
{
	log_error("this build cannot load mods");
	return -ENOSYS;
}

void mod_host_draw(struct mod_host *host, const struct mod_store *store, struct draw_list *list)
{
}

void mod_store_destroy(struct mod_store *store)
{
}
