/* The pass that draws entities and block entities. See render/pass.h for the state it expects. */
#pragma once

#include "render/gpu.h"
#include "world/thing_list.h"

struct things_pass;

/* nullptr when out of memory. */
struct things_pass *things_pass_create(struct gpu *gpu);
void things_pass_destroy(struct things_pass *pass);

/* After the opaque terrain and the sky. Every sprite that the pack has by now is in `sprites`. */
void things_pass_draw(struct things_pass *pass, const struct thing_list *list);
