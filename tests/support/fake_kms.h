/*
 * A machine with cards, monitors and a seat, behind struct kms_ops. It checks commits as the kernel
 * does, fails the test if a buffer is reused while on the screen, and injects faults.
 */
#pragma once

#include "kms/ops.h"
#include "kms/seat.h"

constexpr int FAKE_CARDS = 3;
constexpr int FAKE_PORTS = 2;

/* Values of "panel orientation" and "Colorspace", as in the kernel. */
constexpr int FAKE_RIGHT_SIDE_UP = 3;
constexpr int FAKE_BT2020_RGB = 9;

/* A connector. Port i can use CRTC i only. */
struct fake_port {
	bool connected;
	drmModeModeInfo modes[4];
	int mode_count;
	uint64_t orientation;
	bool link_bad;
	bool plane_astray;   /* its primary plane was left on the other CRTC */
	const uint8_t *edid; /* 256 bytes, or nullptr */

	/* What is committed. */
	bool active, cursor;
	drmModeModeInfo mode;
	struct drm_mode_fb_cmd2 scanout;
	uint64_t colorspace, max_bpc;
	struct hdr_output_metadata hdr; /* all zero for none */
	uint32_t modesets, flips, fenced;
	uint32_t blinks; /* times that its framebuffer was removed from under it */
};

struct fake_card {
	bool present;
	const char *driver;
	bool render_only, other_master;
	bool hdr; /* it has the properties and 10-bit formats */
	struct fake_port ports[FAKE_PORTS];
	bool open;
};

struct fake_faults {
	int commit_error; /* for the next `commit_errors` real commits */
	uint32_t commit_errors;
	bool hold_flips;    /* until fake_kms_finish_flips() */
	bool no_vblank;     /* flips finish at once, with sequence 0 */
	bool refuse_fences; /* with EPERM */
	bool no_seat;
	bool no_explicit_surfaces, no_implicit_surfaces;
	bool addfb_refuses_modifiers;
	bool plane_refuses_tiling; /* in commits, although it lists the modifier */
	uint32_t max_pixels;       /* of an allocation; 0 for any */
};

struct fake_machine {
	struct fake_card cards[FAKE_CARDS];
	struct fake_faults faults;
	bool seat_taken;
	uint32_t commits;             /* real ones, refused or not */
	uint32_t framebuffers, blobs; /* alive now */
};

extern struct fake_machine fake;
extern const struct kms_ops fake_kms_ops;

/* No cards and no faults. */
void fake_kms_reset(void);
drmModeModeInfo fake_kms_mode(uint16_t width, uint16_t height, uint32_t hz, bool preferred);

void fake_kms_hotplug(void);
void fake_kms_finish_flips(void);
/* Pending flips end, and no event says so. */
void fake_kms_lose_flips(void);
/* Another VT takes the display and sets its own state; or gives it back. */
void fake_kms_switch_vt(bool ours);
void fake_kms_lose_seat(void);
