/* GBM buffers as framebuffers, and who holds them. */
#pragma once

#include "kms/output.h"

/* Takes the surface's front buffer, which is then held. */
int buffer_lock(struct output *output, struct gbm_surface *surface, struct buffer **locked);
void buffer_release(struct buffer *buffer);
/* `keep` may be nullptr. */
void buffer_release_others(struct output *output, const struct buffer *keep);
