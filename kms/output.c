#include "kms/output.h"

#include "base/clock.h"
#include "base/log.h"
#include "kms/buffer.h"
#include "kms/commit.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int64_t FLIP_TIMEOUT_NS = 2 * NS_PER_S;
constexpr int64_t FIRST_RETRY_NS = 4 * NS_PER_MS;
constexpr int MAX_RETRY_DOUBLINGS = 9;
/* Fewer refusals in a row than this are normal around a VT switch or an unplugging. */
constexpr int QUIET_FAILURES = 4;
constexpr int FENCE_TIMEOUT_MS = 1000;

static void wait_until(struct output *output, int64_t ready_ns)
{
	output->ready_ns = ready_ns;
	loop_timer_set(output->all->loop, &output->timer, ready_ns);
}

static void complete(struct output *output, int64_t time_ns, bool at_vblank)
{
	buffer_release_others(output, output->pending);
	output->pending = nullptr;
	output->last_flip_ns = time_ns;
	if (at_vblank) {
		output->ready_ns = time_ns;
		loop_timer_cancel(output->all->loop, &output->timer);
	} else {
		/* Virtual displays finish a flip at once, so the clock has to set the pace. */
		wait_until(output, MAX(output->ready_ns + output->public.refresh_ns, time_ns));
	}
	const struct kms_listener *listener = output->all->listener;
	listener->shown(listener->user, &output->public, time_ns);
}

static void on_flip(struct outputs *all, const struct drm_event_vblank *event)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		struct output *output = all->slots[i];
		if (!output || !output->pending || output->pending_serial != event->user_data) {
			continue;
		}
		/* Some drivers leave the time zero, and some give one that is still to come. */
		int64_t time_ns = event->tv_sec * NS_PER_S + event->tv_usec * INT64_C(1000);
		int64_t now_ns = clock_now_ns();
		bool at_vblank = event->sequence != output->last_vblank;
		output->last_vblank = event->sequence;
		complete(output, time_ns == 0 ? now_ns : MIN(time_ns, now_ns), at_vblank);
	}
}

void outputs_dispatch(void *user)
{
	struct outputs *all = user;
	char bytes[1024];
	ssize_t size = read(all->card->fd, bytes, sizeof(bytes));
	if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
		loop_timer_set(all->loop, all->rescan, 0);
	}
	/* The kernel hands over whole events only, and we ask for none but flips. */
	struct drm_event_vblank event;
	for (ssize_t at = 0; at + (ssize_t)sizeof(event) <= size; at += (ssize_t)sizeof(event)) {
		memcpy(&event, bytes + at, sizeof(event));
		if (event.base.type == DRM_EVENT_FLIP_COMPLETE) {
			on_flip(all, &event);
		}
	}
}

static void on_timer(void *user)
{
	struct output *output = user;
	if (output->pending && output->pending_is_modeset) {
		complete(output, output->last_flip_ns, false);
	} else if (output->pending) {
		/* After a stall of our own, the event may be there and merely unread. */
		outputs_dispatch(output->all);
		if (output->pending) {
			log_warn("%s: a flip never completed; setting the mode again",
				 output->public.name);
			output_invalidate(output);
		}
	}
}

static bool is_taken(const struct outputs *all, const struct object *object)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		const struct output *output = all->slots[i];
		if (output && (output->crtc == object || output->plane == object)) {
			return true;
		}
	}
	return false;
}

static const struct object *free_primary_plane(const struct outputs *all, size_t crtc_index)
{
	const struct card *card = all->card;
	for (const struct object *plane = card->planes; plane < card->planes + card->plane_count;
	     plane++) {
		if (plane->values[PROP_TYPE] == DRM_PLANE_TYPE_PRIMARY &&
		    (plane->possible_crtcs >> crtc_index & 1) && !is_taken(all, plane)) {
			return plane;
		}
	}
	return nullptr;
}

/* How many other monitors could use this CRTC. */
static size_t count_rivals(const struct card *card, const struct connector *own, size_t crtc_index)
{
	size_t rivals = 0;
	for (size_t i = 0; i < card->connector_count; i++) {
		const struct connector *other = &card->connectors[i];
		rivals += other != own && other->connected &&
			  (other->object.possible_crtcs >> crtc_index & 1);
	}
	return rivals;
}

/* The least wanted CRTC; among equals the one that it is on, which saves a blink. */
static void choose_pipe(struct output *output, const struct connector *connector)
{
	const struct card *card = output->all->card;
	size_t best = SIZE_MAX;
	for (size_t i = 0; i < card->crtc_count; i++) {
		const struct object *crtc = &card->crtcs[i];
		const struct object *plane = free_primary_plane(output->all, i);
		size_t cost = 2 * count_rivals(card, connector, i) +
			      (crtc->id != connector->object.values[PROP_CRTC_ID]);
		if (plane && (connector->object.possible_crtcs >> i & 1) &&
		    !is_taken(output->all, crtc) && cost < best) {
			best = cost;
			output->crtc = crtc;
			output->plane = plane;
		}
	}
}

int output_create(struct output **output, struct outputs *all, const struct connector *connector)
{
	struct output *made = calloc(1, sizeof(*made));
	if (!made) {
		return -ENOMEM;
	}
	made->all = all;
	made->connector = connector->object;
	made->timer = (struct loop_timer){.fire = on_timer, .user = made};
	memcpy(made->public.name, connector->name, sizeof(made->public.name));
	while (made->public.index < KMS_MAX_OUTPUTS && all->slots[made->public.index]) {
		made->public.index++;
	}
	choose_pipe(made, connector);
	if (!made->crtc || made->public.index == KMS_MAX_OUTPUTS) {
		free(made);
		return -EBUSY;
	}
	all->slots[made->public.index] = made;
	*output = made;
	return 0;
}

void output_destroy(struct output *output)
{
	buffer_release_others(output, nullptr);
	loop_timer_cancel(output->all->loop, &output->timer);
	output->all->slots[output->public.index] = nullptr;
	free(output);
}

bool output_wants_frame(const struct output *output, int64_t now_ns)
{
	return !output->pending && now_ns >= output->ready_ns;
}

void output_invalidate(struct output *output)
{
	/* Its buffer stays held, as it may be the one on the screen. */
	output->pending = nullptr;
	output->lit = false;
	wait_until(output, clock_now_ns());
}

int64_t kms_due_ns(const struct kms_output *handle)
{
	const struct output *output = CONTAINER_OF(handle, struct output, public);
	int64_t now_ns = clock_now_ns();
	return now_ns + handle->refresh_ns - (now_ns - output->last_flip_ns) % handle->refresh_ns;
}

static int commit(const struct output *output, uint32_t fb_id, int fence_fd)
{
	return output->lit ? commit_flip(output, fb_id, fence_fd, output->pending_serial)
			   : commit_modeset(output, fb_id, fence_fd);
}

static int commit_after_fence(struct output *output, uint32_t fb_id, int fence_fd)
{
	struct outputs *all = output->all;
	if (fence_fd < 0) {
		return commit(output, fb_id, -1);
	}
	if (!all->refuses_fences && output->plane->properties[PROP_IN_FENCE_FD]) {
		/* Some versions of NVIDIA's driver offer the property, and answer it with EPERM. */
		int error = commit(output, fb_id, fence_fd);
		if (error != -EPERM) {
			return error;
		}
		log_debug("%s: the driver refuses fences; waiting for them here",
			  output->public.name);
		all->refuses_fences = true;
	}
	poll(&(struct pollfd){.fd = fence_fd, .events = POLLIN}, 1, FENCE_TIMEOUT_MS);
	return commit(output, fb_id, -1);
}

static void on_refused(struct output *output, int error)
{
	output->failures++;
	if (error != -EBUSY || output->failures >= QUIET_FAILURES) {
		output->lit = false;
	}
	if (error == -ENODEV || error == -ENOENT || output->failures >= QUIET_FAILURES) {
		loop_timer_set(output->all->loop, output->all->rescan, 0);
	}
	log_write(output->failures == QUIET_FAILURES ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG,
		  "%s: the kernel refuses frames (%s); still trying", output->public.name,
		  strerror(-error));
	uint32_t doublings = MIN(output->failures - 1, MAX_RETRY_DOUBLINGS);
	wait_until(output, clock_now_ns() + (FIRST_RETRY_NS << doublings));
}

static void on_accepted(struct output *output, struct buffer *buffer)
{
	if (output->failures >= QUIET_FAILURES) {
		log_info("%s: the kernel takes frames again", output->public.name);
	}
	output->failures = 0;
	output->pending = buffer;
	output->pending_is_modeset = !output->lit;
	int64_t now_ns = clock_now_ns();
	if (output->lit) {
		loop_timer_set(output->all->loop, &output->timer, now_ns + FLIP_TIMEOUT_NS);
		return;
	}
	log_debug("%s: mode set", output->public.name);
	output->lit = true;
	output->on_pipe = true;
	output->last_flip_ns = now_ns;
	loop_timer_set(output->all->loop, &output->timer, now_ns);
}

void kms_present(struct kms_output *handle, void *gbm_surface, int fence_fd)
{
	struct output *output = CONTAINER_OF(handle, struct output, public);
	struct buffer *buffer = nullptr;
	int error = buffer_lock(output, gbm_surface, &buffer);
	if (!error) {
		output->pending_serial = ++output->all->flip_serial;
		error = commit_after_fence(output, buffer->fb_id, fence_fd);
	}
	if (fence_fd >= 0) {
		close(fence_fd);
	}
	if (!error) {
		on_accepted(output, buffer);
		return;
	}
	if (buffer) {
		buffer_release(buffer);
	}
	on_refused(output, error);
}
