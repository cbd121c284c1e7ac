/* Reloads, waited for. Each returns the opening's error, after which the client is as it was. */
#pragma once

#include "client/client.h"

int reopen_packs(struct client *client);
int reopen_dimension(struct client *client, const char *id);
