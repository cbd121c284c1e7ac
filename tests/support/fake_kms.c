#include "tests/support/fake_kms_parts.h"

#include "base/clock.h"
#include "tests/support/test.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr int MAX_BLOBS = 8;
constexpr int MAX_FRAMEBUFFERS = 32;
constexpr int MAX_FDS = 1024;

struct pipe_state {
	bool pending;
	uint64_t serial;
	uint32_t sequence;
	uint32_t leaving_handle; /* on the screen until the pending flip ends */
};

struct fake_machine fake;

static struct {
	struct loop *loop;
	struct seat_listener seat;
	struct loop_timer enable;
	bool away;
	loop_callback *changed;
	void *changed_user;
	struct fake_card *card_of_fd[MAX_FDS];
	int event_fd[FAKE_CARDS];
	struct pipe_state pipes[FAKE_CARDS][FAKE_PORTS];
	struct drm_mode_fb_cmd2 framebuffers[MAX_FRAMEBUFFERS]; /* by id */
	struct {
		uint32_t size;
		uint8_t data[sizeof(drmModeModeInfo)];
	} blobs[MAX_BLOBS];
} inner;

void fake_kms_reset(void)
{
	memset(&fake, 0, sizeof(fake));
	memset(&inner, 0, sizeof(inner));
}

drmModeModeInfo fake_kms_mode(uint16_t width, uint16_t height, uint32_t hz, bool preferred)
{
	return (drmModeModeInfo){.clock = 5000 * hz,
				 .hdisplay = width,
				 .htotal = 2000,
				 .vdisplay = height,
				 .vtotal = 2500,
				 .type = preferred ? DRM_MODE_TYPE_PREFERRED : 0};
}

static void list_cards(const char *device, struct kms_paths *paths)
{
	paths->count = 0;
	for (int i = 0; i < FAKE_CARDS; i++) {
		char *path = paths->path[paths->count];
		snprintf(path, KMS_PATH_BYTES, "/fake/card%d", i);
		paths->count += fake.cards[i].present && (!device || strcmp(device, path) == 0);
	}
}

static int open_pipe(const char *path, int *write_fd)
{
	int ends[2];
	assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
	assert_in_range(ends[0], 0, MAX_FDS - 1);
	inner.card_of_fd[ends[0]] = &fake.cards[path[strlen(path) - 1] - '0'];
	*write_fd = ends[1];
	return ends[0];
}

static int open_card(const char *path)
{
	int write_fd;
	int fd = open_pipe(path, &write_fd);
	close(write_fd);
	return fd;
}

static struct seat *take_seat(struct loop *loop, const struct seat_listener *listener)
{
	if (fake.faults.no_seat) {
		return nullptr;
	}
	fake.seat_taken = true;
	inner.loop = loop;
	inner.seat = *listener;
	inner.enable = (struct loop_timer){.fire = listener->enabled, .user = listener->user};
	loop_timer_set(loop, &inner.enable, 0);
	return (struct seat *)&inner;
}

static void leave_seat(struct seat *seat)
{
	if (seat) {
		loop_timer_cancel(inner.loop, &inner.enable);
		fake.seat_taken = false;
	}
}

static int open_on_seat(struct seat *, const char *path)
{
	int write_fd;
	int fd = open_pipe(path, &write_fd);
	struct fake_card *card = inner.card_of_fd[fd];
	assert_false(card->open);
	card->open = true;
	inner.event_fd[card - fake.cards] = write_fd;
	return fd;
}

static void close_on_seat(struct seat *, int fd)
{
	struct fake_card *card = inner.card_of_fd[fd];
	card->open = false;
	memset(inner.pipes[card - fake.cards], 0, sizeof(inner.pipes[0]));
	close(inner.event_fd[card - fake.cards]);
	close(fd);
}

static struct hotplug *watch_cards(struct loop *, loop_callback *changed, void *user)
{
	inner.changed = changed;
	inner.changed_user = user;
	return (struct hotplug *)&inner;
}

static void unwatch_cards(struct hotplug *)
{
}

void fake_kms_hotplug(void)
{
	inner.changed(inner.changed_user);
}

void fake_kms_switch_vt(bool ours)
{
	inner.away = !ours;
	if (ours) {
		inner.seat.enabled(inner.seat.user);
		return;
	}
	fake_kms_finish_flips();
	for (size_t i = 0; i < FAKE_CARDS * FAKE_PORTS; i++) {
		struct fake_port *port = &fake.cards[i / FAKE_PORTS].ports[i % FAKE_PORTS];
		port->mode = fake_kms_mode(720, 400, 70, false);
		port->scanout = (struct drm_mode_fb_cmd2){};
		port->cursor = port->active;
	}
	inner.seat.disabled(inner.seat.user);
}

void fake_kms_lose_seat(void)
{
	inner.seat.lost(inner.seat.user);
}

static void finish_flip(size_t card, size_t port, bool send_event)
{
	struct pipe_state *state = &inner.pipes[card][port];
	if (state->pending && send_event) {
		int64_t now_ns = clock_now_ns();
		struct drm_event_vblank event = {
			.base = {DRM_EVENT_FLIP_COMPLETE, sizeof(event)},
			.user_data = state->serial,
			.tv_sec = (uint32_t)(now_ns / NS_PER_S),
			.tv_usec = (uint32_t)(now_ns % NS_PER_S / 1000),
			.sequence = fake.faults.no_vblank ? 0 : ++state->sequence,
		};
		assert_int_equal(write(inner.event_fd[card], &event, sizeof(event)), sizeof(event));
	}
	state->pending = false;
}

void fake_kms_finish_flips(void)
{
	for (size_t i = 0; i < FAKE_CARDS * FAKE_PORTS; i++) {
		finish_flip(i / FAKE_PORTS, i % FAKE_PORTS, true);
	}
}

void fake_kms_lose_flips(void)
{
	for (size_t i = 0; i < FAKE_CARDS * FAKE_PORTS; i++) {
		finish_flip(i / FAKE_PORTS, i % FAKE_PORTS, false);
	}
}

bool fake_kms_is_on_screen(uint32_t handle)
{
	bool found = false;
	for (size_t i = 0; i < FAKE_CARDS * FAKE_PORTS; i++) {
		const struct fake_card *card = &fake.cards[i / FAKE_PORTS];
		const struct pipe_state *state = &inner.pipes[i / FAKE_PORTS][i % FAKE_PORTS];
		found |= card->open && (card->ports[i % FAKE_PORTS].scanout.handles[0] == handle ||
					(state->pending && state->leaving_handle == handle));
	}
	return found;
}

const struct fake_card *fake_card_of(int fd)
{
	return inner.card_of_fd[fd];
}

static int is_master(int fd)
{
	return !inner.card_of_fd[fd]->other_master && !inner.away;
}

static void set_value(struct fake_port *port, enum kind kind, enum name name, uint64_t value)
{
	if (kind == CURSOR) {
		port->cursor &= name != FB || value;
		return;
	}
	switch (name) {
	case ON_CRTC:
		port->plane_astray &= kind != PRIMARY || value;
		break;
	case ACTIVE:
		port->active = value;
		break;
	case MODE:
		memcpy(&port->mode, inner.blobs[value].data, sizeof(port->mode));
		break;
	case HDR:
		assert_true(!value || inner.blobs[value].size == sizeof(port->hdr));
		memcpy(&port->hdr, inner.blobs[value].data, sizeof(port->hdr));
		break;
	case FB:
		port->scanout = inner.framebuffers[value];
		break;
	case FENCE:
		assert_true(fcntl((int)value, F_GETFD) >= 0);
		port->fenced++;
		break;
	case LINK:
		port->link_bad = value;
		break;
	case COLORSPACE:
		port->colorspace = value;
		break;
	case MAX_BPC:
		port->max_bpc = value;
		break;
	default:
		break;
	}
}

/* Applies the request to `next`, and returns a bit for each port that it touches. */
static uint32_t apply(struct fake_port *next, const struct drm_mode_atomic *atomic)
{
	const uint32_t *objects = (const uint32_t *)(uintptr_t)atomic->objs_ptr;
	const uint32_t *counts = (const uint32_t *)(uintptr_t)atomic->count_props_ptr;
	const uint32_t *property = (const uint32_t *)(uintptr_t)atomic->props_ptr;
	const uint64_t *value = (const uint64_t *)(uintptr_t)atomic->prop_values_ptr;
	uint32_t touched = 0;
	for (uint32_t i = 0; i < atomic->count_objs; i++) {
		/* A plane that is off belongs to no CRTC. */
		bool idle = objects[i] / 10 == CURSOR && !next[objects[i] % 10].cursor;
		touched |= (uint32_t)!idle << objects[i] % 10;
		for (uint32_t n = 0; n < counts[i]; n++) {
			set_value(&next[objects[i] % 10], objects[i] / 10, *property++, *value++);
		}
	}
	return touched;
}

static int check(const struct fake_port *old, const struct fake_port *next, uint32_t flags)
{
	bool modeset = old->active != next->active || old->link_bad != next->link_bad ||
		       memcmp(&old->mode, &next->mode, sizeof(old->mode)) != 0;
	bool fits = next->scanout.width == next->mode.hdisplay &&
		    next->scanout.height == next->mode.vdisplay;
	bool tiled = next->scanout.modifier[0] != DRM_FORMAT_MOD_LINEAR;
	if ((modeset && !(flags & DRM_MODE_ATOMIC_ALLOW_MODESET)) || !fits ||
	    (!next->active && (flags & DRM_MODE_PAGE_FLIP_EVENT)) || next->plane_astray ||
	    (tiled && fake.faults.plane_refuses_tiling)) {
		return EINVAL;
	}
	return next->fenced != old->fenced && fake.faults.refuse_fences ? EPERM : 0;
}

static int commit(int fd, const struct drm_mode_atomic *atomic)
{
	struct fake_card *card = inner.card_of_fd[fd];
	size_t index = (size_t)(card - fake.cards);
	bool test = atomic->flags & DRM_MODE_ATOMIC_TEST_ONLY;
	bool flip = atomic->flags & DRM_MODE_ATOMIC_NONBLOCK;
	fake.commits += !test;
	if (!test && fake.faults.commit_errors > 0) {
		fake.faults.commit_errors--;
		return fake.faults.commit_error;
	}
	struct fake_port next[FAKE_PORTS];
	memcpy(next, card->ports, sizeof(next));
	uint32_t touched = apply(next, atomic);
	int error = is_master(fd) ? 0 : EACCES;
	for (size_t i = 0; i < FAKE_PORTS && !error; i++) {
		if (touched >> i & 1) {
			error = flip && inner.pipes[index][i].pending
					? EBUSY
					: check(&card->ports[i], &next[i], atomic->flags);
		}
	}
	for (size_t i = 0; i < FAKE_PORTS && !error && !test; i++) {
		if (!(touched >> i & 1)) {
			continue;
		}
		finish_flip(index, i, true);
		struct pipe_state *state = &inner.pipes[index][i];
		*state = (struct pipe_state){flip, atomic->user_data, state->sequence,
					     card->ports[i].scanout.handles[0]};
		card->ports[i] = next[i];
		card->ports[i].flips += flip;
		card->ports[i].modesets += !flip && next[i].active;
		if (!fake.faults.hold_flips) {
			finish_flip(index, i, true);
		}
	}
	return error;
}

static int add_framebuffer(struct drm_mode_fb_cmd2 *description)
{
	assert_true(description->modifier[0] != DRM_FORMAT_MOD_INVALID);
	if (description->flags & DRM_MODE_FB_MODIFIERS ? fake.faults.addfb_refuses_modifiers
						       : description->modifier[0] != 0) {
		return EINVAL;
	}
	uint32_t id = 1;
	while (inner.framebuffers[id].fb_id) {
		assert_true(++id < MAX_FRAMEBUFFERS);
	}
	description->fb_id = id;
	inner.framebuffers[id] = *description;
	fake.framebuffers++;
	return 0;
}

static int remove_framebuffer(struct fake_card *card, uint32_t id)
{
	assert_int_equal(inner.framebuffers[id].fb_id, id);
	inner.framebuffers[id] = (struct drm_mode_fb_cmd2){};
	fake.framebuffers--;
	for (struct fake_port *port = card->ports; port < card->ports + FAKE_PORTS; port++) {
		if (port->scanout.fb_id == id) {
			port->scanout = (struct drm_mode_fb_cmd2){};
			port->mode = (drmModeModeInfo){};
			port->active = false;
			port->blinks++;
		}
	}
	return 0;
}

static int create_blob(struct drm_mode_create_blob *blob)
{
	uint32_t id = 1;
	while (inner.blobs[id].size) {
		assert_true(++id < MAX_BLOBS);
	}
	assert_in_range(blob->length, 1, sizeof(inner.blobs[id].data));
	memcpy(inner.blobs[id].data, (const void *)(uintptr_t)blob->data, blob->length);
	inner.blobs[id].size = blob->length;
	blob->blob_id = id;
	fake.blobs++;
	return 0;
}

static int answer(int fd, unsigned long request, void *argument)
{
	struct fake_card *card = inner.card_of_fd[fd];
	switch (request) {
	case DRM_IOCTL_VERSION: {
		struct drm_version *version = argument;
		snprintf(version->name, version->name_len, "%s",
			 card->driver ? card->driver : "fake");
		return 0;
	}
	case DRM_IOCTL_GET_CAP:
		((struct drm_get_cap *)argument)->value = 1;
		return 0;
	case DRM_IOCTL_SET_CLIENT_CAP:
		return card->render_only ? EOPNOTSUPP : 0;
	case DRM_IOCTL_MODE_ATOMIC:
		return card->present ? commit(fd, argument) : ENODEV;
	case DRM_IOCTL_MODE_ADDFB2:
		return add_framebuffer(argument);
	case DRM_IOCTL_MODE_RMFB:
		return remove_framebuffer(card, *(uint32_t *)argument);
	case DRM_IOCTL_MODE_CREATEPROPBLOB:
		return create_blob(argument);
	case DRM_IOCTL_MODE_DESTROYPROPBLOB:
		inner.blobs[((struct drm_mode_destroy_blob *)argument)->blob_id].size = 0;
		fake.blobs--;
		return 0;
	default:
		return ENOTTY;
	}
}

static int fake_ioctl(int fd, unsigned long request, void *argument)
{
	errno = answer(fd, request, argument);
	return errno ? -1 : 0;
}

const struct kms_ops fake_kms_ops = {
	.list_cards = list_cards,
	.open_card = open_card,
	.seat_create = take_seat,
	.seat_destroy = leave_seat,
	.seat_open = open_on_seat,
	.seat_close = close_on_seat,
	.hotplug_create = watch_cards,
	.hotplug_destroy = unwatch_cards,
	.ioctl = fake_ioctl,
	.is_master = is_master,
	.get_resources = fake_get_resources,
	.get_planes = fake_get_planes,
	.get_plane = fake_get_plane,
	.get_connector = fake_get_connector,
	.get_possible_crtcs = fake_get_possible_crtcs,
	.get_properties = fake_get_properties,
	.get_property = fake_get_property,
	.get_blob = fake_get_blob,
	.gbm_create = fake_gbm_create,
	.gbm_destroy = fake_gbm_destroy,
	.surface_create = fake_surface_create,
	.surface_destroy = fake_surface_destroy,
	.surface_lock = fake_surface_lock,
	.surface_release = fake_surface_release,
	.bo_create = fake_bo_create,
	.bo_destroy = fake_bo_destroy,
	.bo_describe = fake_bo_describe,
	.bo_set_user_data = fake_bo_set_user_data,
};
