/* The help and the figures, over the picture. */
#pragma once

#include "client/client.h"
#include "client/flips.h"

/* A kiosk's leaves out the keys that are locked. */
void hud_help(struct draw_list *list, struct extent size, bool kiosk);
void hud_figures(struct draw_list *list, struct extent size, struct client *client,
		 const struct flip_meter *flips);
/* One line at the top, in answer to a key. */
void hud_remark(struct draw_list *list, struct extent size, const char *text);
