#include "kms/survey.h"

#include "base/log.h"
#include "kms/monitors.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static json_t *describe_monitor(const struct card *card, const struct connector *connector)
{
	char preferred[MODE_TEXT_BYTES];
	char text[MODE_TEXT_BYTES];
	json_t *modes = json_array();
	for (int i = 0; i < connector->info->count_modes; i++) {
		json_t *mode = json_string(mode_format(text, &connector->info->modes[i]));
		if (json_equal(mode, json_array_get(modes, json_array_size(modes) - 1))) {
			json_decref(mode);
		} else {
			json_array_append_new(modes, mode);
		}
	}
	const drmModeModeInfo *current = card_current_mode(card, connector);
	return json_pack("{ss sb ss si sb ss? ss so}", "name", connector->name, "connected", true,
			 "monitor", connector->edid.name, "rotate",
			 (int)card_panel_turns(card, connector) * 90, "hdr",
			 !card_hdr_obstacle(card, connector), "current",
			 current ? mode_format(text, current) : nullptr, "preferred",
			 mode_format(preferred, mode_preferred(connector->info)), "modes", modes);
}

static json_t *describe_connectors(const struct card *card)
{
	json_t *list = json_array();
	for (size_t i = 0; i < card->connector_count; i++) {
		const struct connector *connector = &card->connectors[i];
		json_array_append_new(list, connector->connected
						    ? describe_monitor(card, connector)
						    : json_pack("{ss sb}", "name", connector->name,
								"connected", false));
	}
	return list;
}

static json_t *describe_card(const struct kms_ops *ops, const char *path, size_t *free_outputs)
{
	char shown_path[KMS_PATH_BYTES];
	log_escape(shown_path, sizeof(shown_path), path);
	int fd = ops->open_card(path);
	struct card *card = nullptr;
	int error = fd < 0 ? fd : card_create(&card, ops, path, fd);
	json_t *description;
	if (error) {
		description = json_pack("{ss ss s[]}", "path", shown_path, "error",
					error == -ENOTSUP ? "drives no display by atomic KMS"
							  : strerror(-error),
					"connectors");
	} else {
		bool in_use = card_in_use(ops, fd);
		*free_outputs += in_use ? 0 : monitors_count_wanted(card, nullptr);
		description = json_pack("{ss ss sb so}", "path", shown_path, "driver", card->driver,
					"in_use", in_use, "connectors", describe_connectors(card));
	}
	card_destroy(card);
	if (fd >= 0) {
		close(fd);
	}
	return description;
}

json_t *kms_survey(const struct kms_ops *ops, const char *device)
{
	struct kms_paths paths;
	ops->list_cards(device, &paths);
	size_t free_outputs = 0;
	json_t *cards = json_array();
	for (size_t i = 0; i < paths.count; i++) {
		json_array_append_new(cards, describe_card(ops, paths.path[i], &free_outputs));
	}
	return json_pack("{so sI}", "cards", cards, "free_outputs", (json_int_t)free_outputs);
}
