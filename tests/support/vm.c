#include "tests/support/vm.h"

#include "base/file.h"
#include "tests/support/stage.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int HEADS = 2;
constexpr size_t MAX_REPLY_BYTES = 16 * KIB;
#define END_MARK "vm-status="

static struct {
	pid_t pid;
	const char *sockets, *out;
	FILE *shell, *qmp;
	FILE *viewers[HEADS];
} vm;

void vm_pause(int64_t deadline_ns, const char *waiting_for)
{
	if (clock_now_ns() > deadline_ns) {
		/* The tests after this one would each wait as long. */
		kill(vm.pid, SIGTERM);
		fail_msg("still not so after %d s: %s", VM_PATIENCE_S, waiting_for);
	}
	if (waitpid(vm.pid, nullptr, WNOHANG) != 0) {
		fail_msg("the VM has ended");
	}
	usleep(100 * 1000);
}

/* Read through the stream; written to through its descriptor. */
static FILE *connect_to(const char *name)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/%s", vm.sockets, name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	VM_UNTIL(connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0);
	struct timeval patience = {.tv_sec = VM_PATIENCE_S};
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	FILE *stream = fdopen(fd, "r");
	assert_non_null(stream);
	return stream;
}

static void send_bytes(FILE *stream, const void *data, size_t size)
{
	assert_int_equal(send(fileno(stream), data, size, MSG_NOSIGNAL), size);
}

static void send_text(FILE *stream, const char *text)
{
	send_bytes(stream, text, strlen(text));
}

static const char *read_reply(const char *command)
{
	const char *output = "";
	char line[4096];
	while (strlen(output) < MAX_REPLY_BYTES && fgets(line, sizeof(line), vm.shell)) {
		const char *mark = strstr(line, END_MARK);
		output = test_format("%s%.*s", output,
				     mark ? (int)(mark - line) : (int)sizeof(line), line);
		if (mark && strcmp(mark, END_MARK "0\n") != 0) {
			fail_msg("`%s` failed in the VM: %s", command, output);
		}
		if (mark) {
			return output;
		}
	}
	kill(vm.pid, SIGTERM);
	fail_msg("the VM did not finish `%s`: %s", command, output);
	return nullptr;
}

const char *vm_shell(const char *format, ...)
{
	char command[2048];
	va_list arguments;
	va_start(arguments, format);
	assert_in_range(vsnprintf(command, sizeof(command), format, arguments), 1,
			sizeof(command) - 1);
	va_end(arguments);
	send_text(vm.shell, test_format("{ %s\n} </dev/null; echo " END_MARK "$?\n", command));
	return read_reply(command);
}

void vm_qmp(const char *command, const char *arguments_json)
{
	send_text(vm.qmp,
		  test_format("{\"execute\":\"%s\",\"arguments\":%s}\n", command, arguments_json));
	char line[4096];
	do {
		assert_non_null(fgets(line, sizeof(line), vm.qmp));
		if (strncmp(line, "{\"error\"", 8) == 0) {
			fail_msg("QMP %s: %s", command, line);
		}
	} while (strncmp(line, "{\"return\"", 9) != 0);
}

static const char *absolute(const char *path)
{
	char resolved[4096];
	assert_non_null(realpath(path, resolved));
	return test_format("%s", resolved);
}

const char *vm_built(const char *name)
{
	return absolute(test_built(name));
}

void vm_boot(const char *name, const char *options)
{
	const char *tool = test_source("../shared/bin/kms-vm");
	if (access(tool, X_OK) != 0) {
		test_skip("../shared/bin/kms-vm is not there");
	}
#ifdef __SANITIZE_THREAD__
	test_skip("ThreadSanitizer is too slow under emulation");
#endif
	if (vm.pid) {
		assert_non_null(vm.qmp);
		return;
	}
	const char *build = vm_built(".");
	vm.sockets = test_folder();
	vm.out = test_format("%s/tests/vm/%s.out", build, name);
	const char *command = test_format("rm -rf '%s' && exec '%s' '%s' '%s' '%s' '%s' %s", vm.out,
					  test_source("tests/vm/boot"), absolute(tool), build,
					  vm.out, vm.sockets, options);
	vm.pid = fork();
	assert_true(vm.pid >= 0);
	if (vm.pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		execl("/bin/sh", "sh", "-c", command, nullptr);
		_exit(127);
	}
	/* The first boot ever also fetches the kernel, and may have to wait for another that does.
	 */
	int64_t deadline_ns = clock_now_ns() + 4 * VM_PATIENCE_S * NS_PER_S;
	while (access(test_format("%s/shell", vm.sockets), F_OK) != 0) {
		vm_pause(deadline_ns, "QEMU has started");
	}
	vm.shell = connect_to("shell");
	read_reply("boot");
	vm.qmp = connect_to("qmp");
	vm_qmp("qmp_capabilities", "{}");
}

void vm_shut_down(void)
{
	FILE *streams[] = {vm.shell, vm.qmp, vm.viewers[0], vm.viewers[1]};
	for (size_t i = 0; i < ARRAY_LEN(streams); i++) {
		if (streams[i]) {
			fclose(streams[i]);
		}
	}
	if (vm.pid > 0 && waitpid(vm.pid, nullptr, WNOHANG) == 0) {
		kill(vm.pid, SIGTERM);
		waitpid(vm.pid, nullptr, 0);
	}
	memset(&vm, 0, sizeof(vm));
}

const char *vm_path(const char *name)
{
	return test_format("%s/%s", vm.out, name);
}

void vm_key(const char *key, bool down)
{
	vm_qmp("input-send-event",
	       test_format("{\"events\":[{\"type\":\"key\",\"data\":{\"down\":%s,"
			   "\"key\":{\"type\":\"qcode\",\"data\":\"%s\"}}}]}",
			   down ? "true" : "false", key));
}

void vm_chord(const char *keys)
{
	size_t length = strcspn(keys, " ");
	const char *first = test_format("%.*s", (int)length, keys);
	vm_key(first, true);
	if (keys[length]) {
		vm_chord(keys + length + 1);
	}
	vm_key(first, false);
}

static void skip_bytes(FILE *stream, size_t count)
{
	while (count-- > 0) {
		assert_int_not_equal(fgetc(stream), EOF);
	}
}

/* RFB 3.8 without authentication, as a viewer that can ask for a desktop size. */
static FILE *connect_viewer(uint32_t head)
{
	static const uint8_t set_encodings[] = {2, 0, 0, 1, 0xff, 0xff, 0xfe, 0xcc};
	FILE *viewer = connect_to(test_format("vnc%u", head));
	skip_bytes(viewer, 12);
	send_text(viewer, "RFB 003.008\n");
	skip_bytes(viewer, 2);
	send_text(viewer, "\1");
	skip_bytes(viewer, 4);
	send_text(viewer, "\1");
	skip_bytes(viewer, 24);
	send_bytes(viewer, set_encodings, sizeof(set_encodings));
	return viewer;
}

void vm_plug(uint32_t head, uint16_t width, uint16_t height)
{
	bool first = !vm.viewers[head];
	if (first) {
		vm.viewers[head] = connect_viewer(head);
	}
	/* QEMU passes on changes only, and starts from zero whatever the guest has. */
	if (first && !width) {
		const char *count_events = "cat /sys/kernel/uevent_seqnum";
		const char *before = vm_shell("%s", count_events);
		vm_plug(head, 1, 1);
		VM_UNTIL(strcmp(vm_shell("%s", count_events), before) != 0);
	}
	const uint16_t set_desktop_size[] = {
		htons(251 << 8),
		htons(width),
		htons(height),
		htons(1 << 8),
		0,
		0,
		0,
		0,
		htons(width),
		htons(height),
		0,
		0,
	};
	send_bytes(vm.viewers[head], set_desktop_size, sizeof(set_desktop_size));
}

struct image vm_screen(uint32_t head)
{
	const char *path = vm_path(test_format("screen%u.png", head));
	vm_qmp("screendump",
	       test_format(
		       "{\"filename\":\"%s\",\"format\":\"png\",\"device\":\"gpu\",\"head\":%u}",
		       path, head));
	return stage_read_png(path);
}
