/* Says when a card or a monitor may have come, gone or changed. */
#pragma once

#include "base/loop.h"

struct hotplug;

struct hotplug *hotplug_create(struct loop *loop, loop_callback *changed, void *user);
void hotplug_destroy(struct hotplug *hotplug);
