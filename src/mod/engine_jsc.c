/* The engine on JavaScriptCore's C API. Each instance has a virtual machine of its own. */
#include "mod/engine.h"

#include "base/util.h"
#include "mod/meter.h"

#include <JavaScriptCore/JavaScript.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libjavascriptcoregtk-4.1.so.0"
#define DEBIAN_PACKAGE "libjavascriptcoregtk-4.1-0"

bool JSConfigureSignalForGC(int signal);
int jsc_options_set_boolean(const char *option, int value);

#define SYMBOLS(X)                                                                                 \
	X(JSClassCreate)                                                                           \
	X(JSConfigureSignalForGC)                                                                  \
	X(JSEvaluateScript)                                                                        \
	X(JSGlobalContextCreate)                                                                   \
	X(JSGlobalContextRelease)                                                                  \
	X(JSObjectCallAsFunction)                                                                  \
	X(JSObjectGetPrivate)                                                                      \
	X(JSObjectGetPropertyAtIndex)                                                              \
	X(JSObjectGetTypedArrayBytesPtr)                                                           \
	X(JSObjectMake)                                                                            \
	X(JSObjectMakeTypedArrayWithBytesNoCopy)                                                   \
	X(JSStringCreateWithUTF8CString)                                                           \
	X(JSStringGetUTF8CString)                                                                  \
	X(JSStringRelease)                                                                         \
	X(JSValueProtect)                                                                          \
	X(JSValueToStringCopy)                                                                     \
	X(JSValueUnprotect)                                                                        \
	X(jsc_options_set_boolean)

/* The library is loaded once and never unloaded: it keeps threads of its own. */
static struct {
#define DECLARE(name) typeof(name) *(name);
	SYMBOLS(DECLARE)
	JSClassRef host_class;
	char failure[ENGINE_WHY_BYTES];
} jsc;
static pthread_once_t jsc_once = PTHREAD_ONCE_INIT;

/* The script sees this as `io`, since the C API is slow at converting numbers. */
struct exchange {
	uint32_t arguments[ENGINE_HOST_ARGUMENTS];
	int32_t result, cost, fuel, depth, export;
};

/* The only scripts that are ever run. */
static const char validate_script[] = "(bytes => new WebAssembly.Module(bytes))";
static const char instantiate_script[] =
	"((bytes, io, answer) => {"
	"  const host = (a, b, c, d, e, f) => {"
	"    io[0] = a; io[1] = b; io[2] = c; io[3] = d; io[4] = e; io[5] = f;"
	"    answer();"
	"    if ((fuel.value -= io[7]) < 0) throw 'no fuel';"
	"    return io[6];"
	"  };"
	"  const module = new WebAssembly.Module(bytes);"
	"  const exports = new WebAssembly.Instance(module, {vox: {host}}).exports;"
	"  const fuel = exports['" METER_FUEL "'], depth = exports['" METER_DEPTH "'];"
	"  const start = exports['" METER_START "'], entry = exports['" METER_ENTRY "'];"
	"  const run = () => {"
	"    fuel.value = io[8]; depth.value = io[9];"
	"    try { io[6] = io[10] ? entry(0, io[0], io[1]) : start?.(); }"
	"    finally { io[8] = fuel.value; io[9] = depth.value; }"
	"  };"
	"  return [run, new Uint8Array(exports['" METER_MEMORY "'].buffer)];"
	"})";

struct engine_instance {
	JSGlobalContextRef context;
	JSObjectRef run; /* keeps all the rest alive */
	uint8_t *memory;
	engine_host *host;
	void *user;
	struct exchange io;
};

static JSValueRef answer(JSContextRef context, JSObjectRef function, JSObjectRef this, size_t count,
			 const JSValueRef arguments[], JSValueRef *exception)
{
	(void)context, (void)this, (void)count, (void)arguments, (void)exception;
	struct engine_instance *instance = jsc.JSObjectGetPrivate(function);
	instance->io.result =
		instance->host(instance->user, instance->io.arguments, &instance->io.cost);
	return function;
}

static void load_library(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
	bool found = library != nullptr;
#define FIND(name) found = found && (*(void **)&jsc.name = dlsym(library, #name)) != nullptr;
	SYMBOLS(FIND)
	if (!found) {
		snprintf(jsc.failure, sizeof(jsc.failure),
			 "wasm mods need the package " DEBIAN_PACKAGE "; install it (%s)",
			 dlerror());
		return;
	}
	/* Its collector would take SIGUSR1, and then crash on one that anybody else sends. */
	jsc.JSConfigureSignalForGC(SIGRTMIN + 6);
	/* Bounds are checked by code, so a trap does not depend on who handles SIGSEGV. */
	jsc.jsc_options_set_boolean("useWasmFastMemory", false);
	jsc.jsc_options_set_boolean("useWasmFaultSignalHandler", false);
	JSClassDefinition definition = {.callAsFunction = answer};
	jsc.host_class = jsc.JSClassCreate(&definition);
}

static void describe(JSContextRef context, JSValueRef exception, char why[ENGINE_WHY_BYTES])
{
	JSStringRef text =
		exception ? jsc.JSValueToStringCopy(context, exception, nullptr) : nullptr;
	snprintf(why, ENGINE_WHY_BYTES, "the engine failed");
	if (text) {
		jsc.JSStringGetUTF8CString(text, why, ENGINE_WHY_BYTES);
		jsc.JSStringRelease(text);
	}
	char *script_position = strstr(why, " (evaluating");
	if (script_position) {
		*script_position = '\0';
	}
}

static JSValueRef view_of(JSContextRef context, JSTypedArrayType type, const void *data,
			  size_t size)
{
	return jsc.JSObjectMakeTypedArrayWithBytesNoCopy(context, type, (void *)data, size, nullptr,
							 nullptr, nullptr);
}

/* Calls the function that `source` gives. Returns its result, an object; or nullptr. */
static JSObjectRef run_script(JSContextRef context, const char *source, const JSValueRef *arguments,
			      size_t count, char why[ENGINE_WHY_BYTES])
{
	JSValueRef exception = nullptr;
	JSStringRef text = jsc.JSStringCreateWithUTF8CString(source);
	JSValueRef value = jsc.JSEvaluateScript(context, text, nullptr, nullptr, 1, &exception);
	jsc.JSStringRelease(text);
	if (value) {
		value = jsc.JSObjectCallAsFunction(context, (JSObjectRef)value, nullptr, count,
						   arguments, &exception);
	}
	if (!value) {
		describe(context, exception, why);
	}
	return (JSObjectRef)value;
}

int engine_validate(const void *module, size_t size, char why[ENGINE_WHY_BYTES])
{
	pthread_once(&jsc_once, load_library);
	if (jsc.failure[0]) {
		memcpy(why, jsc.failure, ENGINE_WHY_BYTES);
		return -ENOENT;
	}
	JSGlobalContextRef context = jsc.JSGlobalContextCreate(nullptr);
	JSValueRef bytes = view_of(context, kJSTypedArrayTypeUint8Array, module, size);
	bool valid = run_script(context, validate_script, &bytes, 1, why) != nullptr;
	jsc.JSGlobalContextRelease(context);
	return valid ? 0 : -ENOEXEC;
}

int engine_instantiate(struct engine_instance **instance, const void *metered, size_t size,
		       engine_host *host, void *user, char why[ENGINE_WHY_BYTES])
{
	struct engine_instance *made = calloc(1, sizeof(*made));
	if (!made) {
		snprintf(why, ENGINE_WHY_BYTES, "out of memory");
		return -ENOMEM;
	}
	made->host = host;
	made->user = user;
	JSContextRef context = made->context = jsc.JSGlobalContextCreate(nullptr);
	JSValueRef arguments[] = {
		view_of(context, kJSTypedArrayTypeUint8Array, metered, size),
		view_of(context, kJSTypedArrayTypeInt32Array, &made->io, sizeof(made->io)),
		jsc.JSObjectMake(context, jsc.host_class, made),
	};
	JSObjectRef parts =
		run_script(context, instantiate_script, arguments, ARRAY_LEN(arguments), why);
	if (!parts) {
		engine_destroy(made);
		return -ENOEXEC;
	}
	made->run = (JSObjectRef)jsc.JSObjectGetPropertyAtIndex(context, parts, 0, nullptr);
	jsc.JSValueProtect(context, made->run);
	JSValueRef memory = jsc.JSObjectGetPropertyAtIndex(context, parts, 1, nullptr);
	made->memory = jsc.JSObjectGetTypedArrayBytesPtr(context, (JSObjectRef)memory, nullptr);
	*instance = made;
	return 0;
}

void engine_destroy(struct engine_instance *instance)
{
	if (!instance) {
		return;
	}
	if (instance->run) {
		jsc.JSValueUnprotect(instance->context, instance->run);
	}
	jsc.JSGlobalContextRelease(instance->context);
	free(instance);
}

uint8_t *engine_memory(struct engine_instance *instance)
{
	return instance->memory;
}

int engine_call(struct engine_instance *instance, struct engine_call *call,
		char why[ENGINE_WHY_BYTES])
{
	instance->io = (struct exchange){.arguments = {call->hook, call->input},
					 .fuel = call->fuel,
					 .depth = call->depth,
					 .export = call->export};
	JSValueRef exception = nullptr;
	JSValueRef value = jsc.JSObjectCallAsFunction(instance->context, instance->run, nullptr, 0,
						      nullptr, &exception);
	call->fuel = instance->io.fuel;
	call->depth = instance->io.depth;
	call->result = instance->io.result;
	if (!value) {
		describe(instance->context, exception, why);
		return -EFAULT;
	}
	return 0;
}
