#include "cli/config.h"

#include "base/log.h"
#include "cli/option_kinds.h"
#include "client/keyfile.h"
#include "client/values.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct config {
	struct options *options;
	struct options unused; /* takes the options of other commands */
};

/* There is no shell to expand "~", and a service's current folder means nothing to its operator. */
static const char *resolve_path(const struct keyfile_entry *entry, char *out, size_t size)
{
	const char *path = entry->text;
	const char *slash = strrchr(entry->file, '/');
	const char *home = getenv("HOME");
	if (home && strncmp(path, "~/", 2) == 0) {
		snprintf(out, size, "%s%s", home, path + 1);
		return out;
	}
	/* These are words and not paths, so a comment may follow them. */
	static const char *const no_paths[] = {"builtin", "none", "-"};
	int word = value_choice(entry->value, strlen(entry->value), "builtin none -");
	if (word >= 0) {
		return no_paths[word];
	}
	if (!slash || !*path || *path == '/') {
		return path;
	}
	snprintf(out, size, "%.*s/%s", (int)(slash - entry->file), entry->file, path);
	return out;
}

static int take_mod_setting(struct options *options, const struct keyfile_entry *entry)
{
	char setting[KEYFILE_MAX_LINE_BYTES + NAME_MAX];
	snprintf(setting, sizeof(setting), "%s.%s=%s", entry->section + strlen("mod."), entry->key,
		 entry->value);
	return text_list_add(&options->settings.mod_settings, setting, &options->arena);
}

static int take_entry(void *user, const struct keyfile_entry *entry)
{
	struct config *config = user;
	if (strncasecmp(entry->section, "mod.", strlen("mod.")) == 0) {
		return take_mod_setting(config->options, entry);
	}
	if (*entry->section) {
		return keyfile_refuse(entry, "[%s] is unknown: options come first, then [mod.ID]",
				      entry->section);
	}
	const char *name = entry->name + strspn(entry->name, "-");
	const struct option *option = option_find(name, strlen(name));
	if (!option || option->command_line_only) {
		return keyfile_refuse(entry, "\"%s\" is not an option here; see voxkiosk(5)",
				      entry->key);
	}
	uint32_t *line = &config->options->config_lines[option - option_table];
	if (*line && !option->kind->list_bytes && !option->kind->adds) {
		return keyfile_refuse(entry, "%s is also set on line %u; remove one", name, *line);
	}
	*line = entry->line;

	char path[KEYFILE_MAX_LINE_BYTES + PATH_MAX];
	const char *text =
		option->kind->path ? resolve_path(entry, path, sizeof(path)) : entry->value;
	bool used = option->commands & config->options->command;
	int error = option_set(used ? config->options : &config->unused, option, text);
	if (error == -EINVAL) {
		char expected[256];
		return keyfile_refuse(entry, "%s \"%s\": expected %s", name, entry->value,
				      option_expected(option, expected, sizeof(expected)));
	}
	return error;
}

int config_parse(struct options *options, const char *path, const char *text, size_t size)
{
	/* What a full disk leaves of an edit must not unlock a kiosk. */
	if (size == 0) {
		log_error("%s: the file is empty; it needs at least \"version = 1\"", path);
		return -EBADMSG;
	}
	struct config config = {.options = options};
	int error = keyfile_parse(path, text, size, take_entry, &config);
	options_finish(&config.unused);
	return error;
}

int config_read(struct options *options, const char *path)
{
	char *text;
	size_t size;
	int error = keyfile_load(path, &text, &size);
	if (!error) {
		error = config_parse(options, path, text, size);
		free(text);
	}
	return error;
}
