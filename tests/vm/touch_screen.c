/* A touch screen for the VM. Each line of input is "FINGER X Y", 0 to 1000, or "FINGER" to lift. */
#include <fcntl.h>
#include <linux/uinput.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void emit(int fd, int type, int code, long value)
{
	struct input_event event = {.type = (__u16)type, .code = (__u16)code, .value = (int)value};
	if (write(fd, &event, sizeof(event)) < 0) {
		exit(EXIT_FAILURE);
	}
}

int main(void)
{
	static const __u16 axes[] = {ABS_X,
				     ABS_Y,
				     ABS_MT_POSITION_X,
				     ABS_MT_POSITION_Y,
				     ABS_MT_SLOT,
				     ABS_MT_TRACKING_ID};
	int fd = open("/dev/uinput", O_WRONLY);
	ioctl(fd, UI_SET_EVBIT, EV_KEY);
	ioctl(fd, UI_SET_KEYBIT, BTN_TOUCH);
	ioctl(fd, UI_SET_EVBIT, EV_ABS);
	ioctl(fd, UI_SET_PROPBIT, INPUT_PROP_DIRECT);
	for (size_t i = 0; i < sizeof(axes) / sizeof(*axes); i++) {
		struct uinput_abs_setup axis = {axes[i],
						{.maximum = axes[i] == ABS_MT_SLOT ? 9 : 1000}};
		ioctl(fd, UI_ABS_SETUP, &axis);
	}
	if (ioctl(fd, UI_DEV_SETUP, &(struct uinput_setup){.name = "test touch screen"}) < 0 ||
	    ioctl(fd, UI_DEV_CREATE) < 0) {
		perror("uinput");
		return EXIT_FAILURE;
	}
	unsigned fingers = 0;
	char line[64];
	while (fgets(line, sizeof(line), stdin)) {
		char *rest;
		long finger = strtol(line, &rest, 10);
		int down = *rest == ' ';
		fingers = down ? fingers | 1U << finger : fingers & ~(1U << finger);
		emit(fd, EV_ABS, ABS_MT_SLOT, finger);
		emit(fd, EV_ABS, ABS_MT_TRACKING_ID, down ? finger : -1);
		if (down) {
			emit(fd, EV_ABS, ABS_MT_POSITION_X, strtol(rest, &rest, 10));
			emit(fd, EV_ABS, ABS_MT_POSITION_Y, strtol(rest, &rest, 10));
		}
		emit(fd, EV_KEY, BTN_TOUCH, fingers != 0);
		emit(fd, EV_SYN, SYN_REPORT, 0);
	}
	return EXIT_SUCCESS;
}
