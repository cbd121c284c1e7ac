/*
 * Shared objects. Each is loaded from a copy in memory: writing over a mapped file would crash the
 * process, and that is how a new build usually arrives before a reload.
 */
#include "mod/code.h"

#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OUR_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define OUR_MACHINE EM_AARCH64
#endif

struct native {
	struct mod_code code;
	int copy;
	char copy_path[32];
	void *library;
	typeof(vox_mod_entry) *entry;
};

/* Signal handlers take no context, so theirs is static. */
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction earlier_actions[ARRAY_LEN(fatal_signals)];
static pthread_once_t handlers_once = PTHREAD_ONCE_INIT;
static thread_local const char *volatile running_path;

static void write_text(const char *text)
{
	file_write_all(STDERR_FILENO, text, strlen(text));
}

static void name_crashed_mod(int number, siginfo_t *info, void *context)
{
	const char *path = running_path;
	if (path) {
		running_path = nullptr;
		write_text("voxkiosk: error: crashed inside the native mod ");
		write_text(path);
		write_text("\n");
	}
	size_t i = 0;
	while (fatal_signals[i] != number) {
		i++;
	}
	if (earlier_actions[i].sa_flags & SA_SIGINFO) {
		earlier_actions[i].sa_sigaction(number, info, context);
	} else {
		sigaction(number, &earlier_actions[i], nullptr);
		raise(number);
	}
}

static void install_handlers(void)
{
	struct sigaction action = {.sa_sigaction = name_crashed_mod,
				   .sa_flags = SA_SIGINFO | SA_ONSTACK};
	for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++) {
		sigaction(fatal_signals[i], &action, &earlier_actions[i]);
	}
}

static int32_t host(struct vox_call *sdk, uint32_t op, uint32_t argument, const void *in,
		    uint32_t in_size, void *out, uint32_t out_size)
{
	struct mod_call *call = CONTAINER_OF(sdk, struct mod_call, sdk);
	if ((in_size && !in) || (out_size && !out)) {
		return mod_refuse(call, "a buffer is outside its memory");
	}
	return mod_call_host(call, op, argument, in, in_size, out, out_size);
}

static int native_call(struct mod_code *code, struct mod_call *call, const void *input,
		       [[maybe_unused]] size_t size, int32_t *status)
{
	call->sdk.host = host;
	running_path = call->mod->path;
	*status = CONTAINER_OF(code, struct native, code)->entry(&call->sdk, call->hook, input);
	running_path = nullptr;
	return 0;
}

static void native_destroy(struct mod_code *code)
{
	struct native *native = CONTAINER_OF(code, struct native, code);
	void *still_loaded = nullptr;
	if (native->library) {
		dlclose(native->library);
		still_loaded = dlopen(native->copy_path, RTLD_NOW | RTLD_NOLOAD);
	}
	/* Some C++ and Rust code cannot be unloaded. Its path must then never name another mod. */
	if (!still_loaded && native->copy >= 0) {
		close(native->copy);
	}
	free(native);
}

/* dlopen() maps a truncated file without complaint, and then dies of SIGBUS. */
static const char *check_elf(const uint8_t *bytes, size_t size)
{
	ElfW(Ehdr) header;
	if (size < sizeof(header)) {
		return "it is truncated";
	}
	memcpy(&header, bytes, sizeof(header));
#ifdef OUR_MACHINE
	if (header.e_machine != OUR_MACHINE) {
		return "it is built for another processor; build it for this one, or as wasm";
	}
#endif
	if (header.e_type != ET_DYN || header.e_phentsize != sizeof(ElfW(Phdr))) {
		return "it is not a shared object; build it with -shared -fPIC";
	}
	if (header.e_phoff > size || header.e_phnum * sizeof(ElfW(Phdr)) > size - header.e_phoff ||
	    header.e_shoff > size || header.e_shnum * sizeof(ElfW(Shdr)) > size - header.e_shoff) {
		return "it is truncated";
	}
	for (size_t i = 0; i < header.e_phnum; i++) {
		ElfW(Phdr) segment;
		memcpy(&segment, bytes + header.e_phoff + i * sizeof(segment), sizeof(segment));
		if (segment.p_filesz > size || segment.p_offset > size - segment.p_filesz) {
			return "it is truncated";
		}
	}
	return nullptr;
}

static const char *load(struct native *native, const char *path, const void *bytes, size_t size)
{
	char name[64];
	snprintf(name, sizeof(name), "%s", basename(path));
	native->copy = memfd_create(name, MFD_CLOEXEC);
	int error = native->copy < 0 ? -errno : file_write_all(native->copy, bytes, size);
	if (error < 0) {
		return strerror(-error);
	}
	snprintf(native->copy_path, sizeof(native->copy_path), "/proc/self/fd/%d", native->copy);
	pthread_once(&handlers_once, install_handlers);
	running_path = path;
	native->library = dlopen(native->copy_path, RTLD_NOW | RTLD_LOCAL);
	running_path = nullptr;
	if (!native->library) {
		const char *cause = dlerror();
		size_t length = strlen(native->copy_path);
		return strncmp(cause, native->copy_path, length) ? cause : cause + length + 2;
	}
	*(void **)&native->entry = dlsym(native->library, "vox_mod_entry");
	return native->entry ? nullptr : "it does not export vox_mod_entry; is VOX_MOD() missing?";
}

int native_open(struct mod_code **code, const char *path, const void *bytes, size_t size,
		char why[WIRE_WHY_BYTES])
{
	struct native *native = malloc(sizeof(*native));
	if (!native) {
		return -ENOMEM;
	}
	*native = (struct native){.code = {native_call, native_destroy}, .copy = -1};
	const char *cause = check_elf(bytes, size);
	cause = cause ? cause : load(native, path, bytes, size);
	if (cause) {
		snprintf(why, WIRE_WHY_BYTES, "%s", cause);
		native_destroy(&native->code);
		return -ENOEXEC;
	}
	*code = &native->code;
	return 0;
}
