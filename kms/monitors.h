/* Brings a card's outputs into line with what is plugged in, and chooses their modes. */
#pragma once

#include "kms/mode.h"
#include "kms/output.h"

struct monitors_policy {
	const char *names;        /* as kms_options.outputs */
	struct mode_request mode; /* all zero for none */
	int quarter_turns;
	bool hdr;
	bool keep_current_mode; /* only at start: later, the console may have chosen a poor one */
};

/* Those that are plugged in, and that `names` allows. */
size_t monitors_count_wanted(const struct card *card, const char *names);

/*
 * The card has just been probed. Returns the last error of an output that stays dark, which has
 * been logged; the next call tries that output again.
 */
int monitors_update(struct outputs *all, const struct monitors_policy *policy);
void monitors_remove_all(struct outputs *all);
