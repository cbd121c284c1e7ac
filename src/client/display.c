/* Joins kms/, which knows no GL, to render/, which knows no DRM. */
#include "client/display.h"

#include "base/log.h"
#include "kms/kms.h"
#include "kms/ops.h"

#include <errno.h>
#include <stdlib.h>

constexpr int MAX_REFUSALS = 64;

struct display_screen {
	struct screen screen;
	struct display *display;
	struct kms_output *output; /* nullptr for a free slot */
	uint64_t sequence;         /* of the frame last presented */
};

struct display {
	struct presenter presenter;
	struct loop *loop;
	struct display_options options;
	enum target_color color;
	uint32_t reload_generation;
	const struct presenter_host *host;
	struct kms *kms;
	struct gpu *gpu;
	bool refused; /* by a mod, in the last recreation */
	struct display_screen screens[KMS_MAX_OUTPUTS];
};

static struct display *display_of(struct presenter *presenter)
{
	return CONTAINER_OF(presenter, struct display, presenter);
}

static void *create_surface(void *user, [[maybe_unused]] uint32_t width,
			    [[maybe_unused]] uint32_t height, uint32_t fourcc, uint32_t attempt)
{
	/* The size is the output's own. */
	struct display_screen *screen = user;
	uint64_t modifiers[KMS_MAX_MODIFIERS];
	size_t count = gpu_modifiers(screen->display->gpu, fourcc, modifiers, KMS_MAX_MODIFIERS);
	return kms_surface_create(screen->output, fourcc, modifiers, count, attempt);
}

static void destroy_surface(void *user, void *surface)
{
	kms_surface_destroy(((struct display_screen *)user)->output, surface);
}

static int ask_mods(void *user, const struct target_request *candidate, bool *stencil)
{
	struct display *display = user;
	const struct target_hook *hook = &display->host->hook;
	int error = hook->configure ? hook->configure(hook->user, candidate, stencil) : 0;
	display->refused = error != 0;
	return error;
}

static int recreate(struct display_screen *screen)
{
	struct display *display = screen->display;
	const struct kms_output *output = screen->output;
	enum target_color without_hdr = display->color == TARGET_HDR ? TARGET_SDR : display->color;
	struct target_request request = {
		.width = output->width,
		.height = output->height,
		.quarter_turns = output->quarter_turns,
		.color = output->hdr ? TARGET_HDR : without_hdr,
		.reload_generation = display->reload_generation,
	};
	display->refused = false;
	int error = target_recreate(screen->screen.target, &request,
				    &(struct target_hook){display, ask_mods});
	if (error) {
		return display->refused ? -ECANCELED : error;
	}
	return target_descriptor(screen->screen.target) ? 0 : -E2BIG;
}

static int on_output_configure(void *user, struct kms_output *output)
{
	struct display *display = user;
	struct display_screen *screen = &display->screens[output->index];
	screen->display = display;
	screen->output = output;
	screen->screen.refresh_ns = output->refresh_ns;
	if (!screen->screen.target) {
		struct target_window window = {screen, create_surface, destroy_surface};
		screen->screen.target = target_create(display->gpu, &window);
	}
	int error = screen->screen.target ? recreate(screen) : -ENOMEM;
	/* A listener that refuses is switched off, and there is no old picture to fall back on. */
	for (int tries = 0; error == -ECANCELED && tries < MAX_REFUSALS; tries++) {
		error = recreate(screen);
	}
	return error;
}

static void on_output_removed(void *user, struct kms_output *output)
{
	struct display_screen *screen = &((struct display *)user)->screens[output->index];
	target_destroy(screen->screen.target);
	*screen = (struct display_screen){};
}

static int on_card_added(void *user, void *gbm_device)
{
	struct display *display = user;
	int error = gpu_create(&display->gpu, gbm_device);
	if (error) {
		display->gpu = nullptr;
		return error;
	}
	/* A display controller without a GPU of its own is paired with one by Mesa, or not at all.
	 */
	const struct gpu_caps *caps = gpu_caps(display->gpu);
	if (caps->software) {
		log_warn("Mesa has no GPU for this card and draws in software (%s), which is slow",
			 caps->renderer);
	}
	return display->host->gpu_added(display->host->user, display->gpu);
}

static void on_card_removed(void *user)
{
	struct display *display = user;
	if (display->gpu) {
		display->host->gpu_removed(display->host->user);
		gpu_destroy(display->gpu);
		display->gpu = nullptr;
	}
}

static void on_shown(void *user, struct kms_output *output, int64_t time_ns)
{
	struct display *display = user;
	struct display_screen *screen = &display->screens[output->index];
	display->host->shown(display->host->user, &screen->screen, screen->sequence, time_ns);
}

static void on_input(void *user, const struct input_event *event)
{
	const struct presenter_host *host = ((struct display *)user)->host;
	host->input(host->user, event);
}

static void on_failed(void *user, int error)
{
	const struct presenter_host *host = ((struct display *)user)->host;
	host->failed(host->user, error);
}

static int start(struct presenter *presenter, const struct presenter_host *host)
{
	struct display *display = display_of(presenter);
	display->host = host;
	int rotate = display->options.rotate;
	struct kms_options options = {
		.device = display->options.device,
		.outputs = display->options.output,
		.mode = display->options.mode,
		.quarter_turns = rotate == DISPLAY_ROTATE_AUTO ? -1 : rotate / 90,
		.hdr = display->color == TARGET_HDR,
		.switch_vt = !display->options.kiosk,
	};
	struct kms_listener listener = {
		.user = display,
		.card_added = on_card_added,
		.card_removed = on_card_removed,
		.output_configure = on_output_configure,
		.output_removed = on_output_removed,
		.shown = on_shown,
		.input = on_input,
		.failed = on_failed,
	};
	return kms_create(&display->kms, display->loop, &kms_real_ops, &options, &listener);
}

static struct screen *acquire(struct presenter *presenter)
{
	struct display *display = display_of(presenter);
	struct kms_output *output = kms_acquire(display->kms);
	if (!output) {
		return nullptr;
	}
	struct screen *screen = &display->screens[output->index].screen;
	screen->due_ns = kms_due_ns(output);
	return screen;
}

static void recover(struct presenter *presenter)
{
	kms_reset(display_of(presenter)->kms);
}

static int present(struct presenter *presenter, struct screen *base, uint64_t sequence,
		   const struct frame_packet *)
{
	struct display *display = display_of(presenter);
	struct display_screen *screen = CONTAINER_OF(base, struct display_screen, screen);
	if (target_swap(base->target) != 0) {
		log_warn("%s: a frame could not be finished; opening the card again",
			 screen->output->name);
		recover(presenter);
		return 0;
	}
	/* After the swap, so that the fence covers the driver's last work on the buffer too. */
	int fence_fd = gpu_caps(display->gpu)->native_fence ? gpu_fence_fd(display->gpu) : -1;
	screen->sequence = sequence;
	kms_present(screen->output, target_surface(base->target), fence_fd);
	return 0;
}

static int reconfigure(struct presenter *presenter, enum target_color color,
		       uint32_t reload_generation)
{
	struct display *display = display_of(presenter);
	bool hdr_changes = (color == TARGET_HDR) != (display->color == TARGET_HDR);
	display->color = color;
	display->reload_generation = reload_generation;
	if (hdr_changes) {
		/* That configures every output again, before another frame is wanted. */
		kms_set_hdr(display->kms, color == TARGET_HDR);
		return 0;
	}
	int last_error = 0;
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		int error = display->screens[i].output ? recreate(&display->screens[i]) : 0;
		last_error = error ? error : last_error;
	}
	return last_error;
}

static void set_power(struct presenter *presenter, bool on)
{
	kms_set_power(display_of(presenter)->kms, on);
}

static void destroy(struct presenter *presenter)
{
	struct display *display = display_of(presenter);
	kms_destroy(display->kms);
	free(display);
}

struct presenter *display_create(struct loop *loop, const struct display_options *options,
				 enum target_color color)
{
	static const struct presenter_ops ops = {
		.start = start,
		.acquire = acquire,
		.present = present,
		.reconfigure = reconfigure,
		.recover = recover,
		.set_power = set_power,
		.destroy = destroy,
	};
	struct display *display = calloc(1, sizeof(*display));
	if (!display) {
		return nullptr;
	}
	*display = (struct display){
		.presenter.ops = &ops, .loop = loop, .options = *options, .color = color};
	return &display->presenter;
}
