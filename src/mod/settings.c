/* The operator's settings for mods. */
#include "mod/call.h"

#include "base/log.h"
#include "base/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

constexpr int NUMBERS_LIMIT = 256;
constexpr double NUMBER_MAGNITUDE = 1e9;

static const char *trim(char *text)
{
	char *end = text + strlen(text);
	while (end > text && isspace((unsigned char)end[-1])) {
		*--end = '\0';
	}
	return text + strspn(text, " \t");
}

static struct mod_setting *find(const struct mods *mods, const char *id, const char *key)
{
	for (size_t i = 0; i < mods->setting_count; i++) {
		struct mod_setting *setting = &mods->settings[i];
		if (strcasecmp(setting->mod, id) == 0 && strcasecmp(setting->key, key) == 0) {
			return setting;
		}
	}
	return nullptr;
}

int mods_parse_settings(struct mods *mods, const char *const *settings, size_t count)
{
	mods->settings = arena_alloc(&mods->arena, count * sizeof(*mods->settings));
	if (!mods->settings) {
		return -ENOMEM;
	}
	for (size_t i = 0; i < count; i++) {
		char *text = arena_copy(&mods->arena, settings[i], strlen(settings[i]));
		if (!text) {
			return -ENOMEM;
		}
		char *dot = strchr(text, '.');
		char *equals = strchr(text, '=');
		if (!dot || !equals || equals < dot) {
			log_warn("the mod setting \"%s\" is not of the form ID.KEY=VALUE", text);
			continue;
		}
		*dot = *equals = '\0';
		struct mod_setting setting = {trim(text), trim(dot + 1), trim(equals + 1), false};
		struct mod_setting *earlier = find(mods, setting.mod, setting.key);
		*(earlier ? earlier : &mods->settings[mods->setting_count++]) = setting;
	}
	return 0;
}

void mods_report_unread_settings(const struct mods *mods)
{
	for (size_t i = 0; i < mods->setting_count; i++) {
		const struct mod_setting *setting = &mods->settings[i];
		bool loaded = false;
		bool reported = false; /* it may belong to a mod that has had its message */
		for (uint32_t j = 0; j < mods->count; j++) {
			const struct mod *mod = mods->order[j];
			bool named = strcasecmp(mod->manifest.id, setting->mod) == 0;
			loaded |= named && !mod->failed;
			reported |= mod->failed && (named || !mod->manifest.id[0]);
		}
		if (loaded && !setting->read) {
			log_warn("mod %s has no setting \"%s\"", setting->mod, setting->key);
		} else if (!loaded && !reported) {
			log_warn("the setting %s.%s is for a mod that is not loaded", setting->mod,
				 setting->key);
		}
	}
}

static const struct mod_setting *read_setting(struct mod_call *call, const char *key)
{
	struct mod_setting *setting = find(call->mod->mods, call->mod->manifest.id, key);
	if (setting) {
		setting->read = true;
	}
	return setting;
}

int32_t op_setting(struct mod_call *call, const struct mod_request *request)
{
	const struct mod_setting *setting = read_setting(call, request->in);
	return setting ? mod_reply_text(call, request, setting->value) : VOX_ABSENT;
}

int32_t op_setting_numbers(struct mod_call *call, const struct mod_request *request)
{
	double numbers[NUMBERS_LIMIT];
	size_t count = request->out_size / sizeof(numbers[0]);
	if (count < 1 || count > NUMBERS_LIMIT) {
		return mod_refuse(call, "a setting has 1 to %d numbers", NUMBERS_LIMIT);
	}
	const struct mod_setting *setting = read_setting(call, request->in);
	if (!setting) {
		return VOX_ABSENT;
	}
	bool valid = numbers_parse(setting->value, numbers, count) == count;
	for (size_t i = 0; i < count && valid; i++) {
		valid = fabs(numbers[i]) <= NUMBER_MAGNITUDE;
	}
	if (!valid) {
		return mod_refuse(call, "the setting %s needs %zu number%s within 10^9, not \"%s\"",
				  setting->key, count, count > 1 ? "s between commas," : "",
				  setting->value);
	}
	return mod_reply_exactly(call, request, numbers, count * sizeof(numbers[0]));
}

int32_t op_setting_key(struct mod_call *call, const struct mod_request *request)
{
	const struct mods *mods = call->mod->mods;
	uint32_t index = 0;
	for (size_t i = 0; i < mods->setting_count; i++) {
		if (strcasecmp(mods->settings[i].mod, call->mod->manifest.id) == 0 &&
		    index++ == request->argument) {
			return mod_reply_text(call, request, mods->settings[i].key);
		}
	}
	return VOX_ABSENT;
}
