#include "kms/monitors.h"

#include "base/log.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

static bool is_wanted(const struct connector *connector, const char *names)
{
	if (!connector->connected) {
		return false;
	}
	if (!names) {
		return !connector->object.values[PROP_NON_DESKTOP];
	}
	while (*(names += strspn(names, ", "))) {
		size_t length = strcspn(names, ", ");
		if (length == strlen(connector->name) &&
		    strncasecmp(names, connector->name, length) == 0) {
			return true;
		}
		names += length;
	}
	return false;
}

size_t monitors_count_wanted(const struct card *card, const char *names)
{
	size_t count = 0;
	for (size_t i = 0; i < card->connector_count; i++) {
		count += is_wanted(&card->connectors[i], names);
	}
	return count;
}

static void remove_output(struct output *output)
{
	const struct kms_listener *listener = output->all->listener;
	listener->output_removed(listener->user, &output->public);
	output_destroy(output);
}

void monitors_remove_all(struct outputs *all)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		if (all->slots[i]) {
			remove_output(all->slots[i]);
		}
	}
}

static const drmModeModeInfo *choose_mode(const struct card *card,
					  const struct connector *connector,
					  const struct monitors_policy *policy)
{
	const drmModeModeInfo *mode = mode_match(connector->info, &policy->mode);
	if (!mode && policy->mode.width) {
		char list[LOG_LINE_BYTES * 3 / 4];
		log_warn("%s does not have the mode that was asked for; it has %s", connector->name,
			 mode_format_all(list, sizeof(list), connector->info));
	}
	if (!mode && policy->keep_current_mode) {
		mode = card_current_mode(card, connector);
	}
	return mode ? mode : mode_preferred(connector->info);
}

static bool choose_hdr(const struct output *output, const struct connector *connector)
{
	const struct card *card = output->all->card;
	const char *obstacle = card_hdr_obstacle(card, connector);
	if (!obstacle && !card_plane_has_format(card, output->plane, DRM_FORMAT_XRGB2101010)) {
		obstacle = "its plane has no 10-bit format";
	}
	if (obstacle) {
		log_warn("%s stays SDR: %s", connector->name, obstacle);
	}
	return !obstacle;
}

static int offer(struct output *output, const drmModeModeInfo *mode)
{
	output->mode = *mode;
	output->public.width = mode->hdisplay;
	output->public.height = mode->vdisplay;
	output->public.refresh_ns = mode_period_ns(mode);
	const struct kms_listener *listener = output->all->listener;
	return listener->output_configure(listener->user, &output->public);
}

static int configure(struct output *output, const struct connector *connector,
		     const struct monitors_policy *policy)
{
	const struct card *card = output->all->card;
	struct kms_output *public = &output->public;
	char text[MODE_TEXT_BYTES];
	output_invalidate(output);
	public->quarter_turns = policy->quarter_turns >= 0 ? (uint32_t)policy->quarter_turns
							   : card_panel_turns(card, connector);
	public->hdr = policy->hdr && choose_hdr(output, connector);
	const drmModeModeInfo *mode = choose_mode(card, connector, policy);
	int error;
	while ((error = offer(output, mode)) && error != -ECANCELED) {
		mode_format(text, mode);
		if (public->hdr) {
			log_warn("%s stays SDR: 10-bit buffers do not work at %s", public->name,
				 text);
			public->hdr = false;
		} else if ((mode = mode_smaller(connector->info, mode))) {
			log_warn("%s does not work at %s; trying a smaller mode", public->name,
				 text);
		} else {
			log_error("%s works in none of its modes: %s", public->name,
				  strerror(-error));
			break;
		}
	}
	if (!error) {
		log_info("%s: %s%s, turned %u degrees", public->name, mode_format(text, mode),
			 public->hdr ? " HDR" : "", public->quarter_turns * 90);
	}
	return error;
}

/* Changes when the choice of mode or colour might. */
static uint64_t hash_monitor(const struct connector *connector, bool hdr)
{
	const drmModeConnector *info = connector->info;
	uint64_t colour = hdr ? 4U + 2U * connector->edid.pq + connector->edid.bt2020 : 0;
	return XXH64(info->modes, (size_t)info->count_modes * sizeof(*info->modes), colour);
}

static struct output *find_output(const struct outputs *all, const struct connector *connector)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		if (all->slots[i] && all->slots[i]->connector.id == connector->object.id) {
			return all->slots[i];
		}
	}
	return nullptr;
}

static int update(struct outputs *all, const struct connector *connector,
		  const struct monitors_policy *policy)
{
	uint64_t hash = hash_monitor(connector, policy->hdr);
	struct output *output = find_output(all, connector);
	if (output && output->monitor_hash == hash) {
		if (output->lit &&
		    connector->object.values[PROP_LINK_STATUS] == DRM_MODE_LINK_STATUS_BAD) {
			log_warn("%s: the link has failed; setting the mode again",
				 connector->name);
			output_invalidate(output);
		}
		return 0;
	}
	int error = output ? 0 : output_create(&output, all, connector);
	if (error) {
		log_warn("%s stays dark: %s", connector->name,
			 error == -EBUSY ? "the card cannot drive another output"
					 : strerror(-error));
		return error;
	}
	output->monitor_hash = hash;
	error = configure(output, connector, policy);
	if (error) {
		remove_output(output);
	}
	return error;
}

int monitors_update(struct outputs *all, const struct monitors_policy *policy)
{
	const struct card *card = all->card;
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		struct output *output = all->slots[i];
		const struct connector *connector =
			output ? card_connector(card, output->connector.id) : nullptr;
		if (output && (!connector || !is_wanted(connector, policy->names))) {
			log_info("%s is unplugged", output->public.name);
			remove_output(output);
		}
	}
	int last_error = 0;
	for (size_t i = 0; i < card->connector_count; i++) {
		if (is_wanted(&card->connectors[i], policy->names)) {
			int error = update(all, &card->connectors[i], policy);
			last_error = error ? error : last_error;
		}
	}
	return last_error;
}
