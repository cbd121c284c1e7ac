#include "kms/search.h"

#include "base/log.h"
#include "kms/monitors.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void search_init(struct search *search, const struct kms_ops *ops, const char *device,
		 const char *names)
{
	*search = (struct search){.ops = ops, .device = device, .names = names};
	ops->list_cards(device, &search->paths);
}

void search_note_refusal(struct search *search, const char *path, int error)
{
	if (search->error != -EBUSY) {
		search->error = error;
		snprintf(search->error_path, sizeof(search->error_path), "%s", path);
	}
}

bool search_all_free(struct search *search)
{
	for (size_t i = 0; i < search->paths.count; i++) {
		int fd = search->ops->open_card(search->paths.path[i]);
		if (fd >= 0) {
			if (card_in_use(search->ops, fd)) {
				search_note_refusal(search, search->paths.path[i], -EBUSY);
			}
			close(fd);
		}
	}
	return !search->error;
}

size_t search_rank(const struct card *card, const char *names)
{
	size_t monitors = card ? monitors_count_wanted(card, names) : 0;
	bool firmware = card && (strcmp(card->driver, "simpledrm") == 0 ||
				 strcmp(card->driver, "efidrm") == 0);
	return firmware ? MIN(monitors, SEARCH_FIRMWARE_RANK)
			: monitors * (SEARCH_FIRMWARE_RANK + 1);
}

void search_release(const struct kms_ops *ops, struct seat *seat, struct card *card)
{
	if (card) {
		ops->seat_close(seat, card->fd);
		card_destroy(card);
	}
}

static void note_monitors(struct search *search, const struct card *card)
{
	search->usable++;
	for (size_t i = 0; i < card->connector_count; i++) {
		size_t used = strlen(search->connected);
		if (card->connectors[i].connected) {
			snprintf(search->connected + used, sizeof(search->connected) - used, " %s",
				 card->connectors[i].name);
		}
	}
}

static void consider(struct search *search, struct seat *seat, const char *path)
{
	const struct kms_ops *ops = search->ops;
	int fd = ops->seat_open(seat, path);
	if (fd < 0) {
		if (fd != -ENOENT && fd != -ENODEV && fd != -ENXIO) {
			search_note_refusal(search, path, fd);
		}
		return;
	}
	struct card *card = nullptr;
	int error = card_in_use(ops, fd) ? -EBUSY : card_create(&card, ops, path, fd);
	if (error) {
		if (error == -EBUSY || (error == -ENOTSUP && search->device)) {
			search_note_refusal(search, path, error);
		}
		ops->seat_close(seat, fd);
		return;
	}
	note_monitors(search, card);
	if (search_rank(card, search->names) > search_rank(search->best, search->names)) {
		struct card *loser = search->best;
		search->best = card;
		card = loser;
	}
	search_release(ops, seat, card);
}

void search_cards(struct search *search, struct seat *seat, const struct card *held)
{
	for (size_t i = 0; i < search->paths.count; i++) {
		if (held && strcmp(held->path, search->paths.path[i]) == 0) {
			note_monitors(search, held);
		} else {
			consider(search, seat, search->paths.path[i]);
		}
	}
}

void search_log_refusal(const struct search *search)
{
	if (search->error == -EBUSY) {
		log_error("the display (%s) is in use by another program; stop that, switch to a "
			  "free console with Ctrl+Alt+F3, or write a picture with `voxkiosk shot`",
			  search->error_path);
	} else if (search->error == -ENOTSUP) {
		log_error("%s cannot drive a display by atomic KMS; "
			  "`voxkiosk outputs` lists the cards",
			  search->error_path);
	} else {
		log_error("cannot open %s: %s; log in on a console, "
			  "or start seatd and join the group video",
			  search->error_path, strerror(-search->error));
	}
}
