/* One look at the machine's cards, to choose the one to use. */
#pragma once

#include "kms/card.h"

constexpr size_t SEARCH_FIRMWARE_RANK = 1;

struct search {
	const struct kms_ops *ops;
	const char *device, *names; /* as in struct kms_options */
	struct kms_paths paths;

	struct card *best; /* has a wanted monitor, and is the caller's to release; or nullptr */
	size_t usable;     /* cards that can drive a display */
	int error;         /* -EBUSY, or why a card could not be opened */
	char error_path[KMS_PATH_BYTES];
	char connected[256]; /* the names of all monitors, each after a space */
};

/* Lists the cards. */
void search_init(struct search *search, const struct kms_ops *ops, const char *device,
		 const char *names);
/* Needs no seat. False, with a refusal noted, if another program drives any of the cards. */
bool search_all_free(struct search *search);
/* Opens each card but `held`, which may be nullptr, and keeps the best. */
void search_cards(struct search *search, struct seat *seat, const struct card *held);
/* Closes a card that a search opened. Accepts nullptr. */
void search_release(const struct kms_ops *ops, struct seat *seat, struct card *card);

/* 0 for no card or no wanted monitor. The firmware's framebuffer loses to any real driver. */
size_t search_rank(const struct card *card, const char *names);

void search_note_refusal(struct search *search, const char *path, int error);
void search_log_refusal(const struct search *search);
