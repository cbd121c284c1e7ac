#include "pack/stack.h"

#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int SHOWN_WARNINGS = 20;
constexpr int MEMORY_RETRIES = 2; /* then a file is taken to be too large for the machine */

void stack_warn(struct stack *stack, const char *format, ...)
{
	char line[LOG_LINE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	if (stack->warnings == SHOWN_WARNINGS) {
		log_warn("further faults in the packs are not shown; `voxkiosk info` lists the "
			 "blocks that cannot be drawn");
	}
	log_write(stack->warnings++ < SHOWN_WARNINGS ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG, "%s",
		  line);
}

static void report_broken(struct stack *stack, struct stack_file *file, int error,
			  const char *cause)
{
	if (error == -ENOMEM && file->shortages < MEMORY_RETRIES) {
		file->shortages++;
		stack->shortages++;
	} else if (!file->broken) {
		file->broken = true;
		stack_warn(stack, "%s: %s is passed over: %s", file->pack->archive.path,
			   file->entry->name, error == -ENOMEM ? "out of memory" : cause);
	}
}

static char *read_file(struct stack *stack, struct stack_file *file, size_t limit_bytes,
		       size_t *size)
{
	char *data = nullptr;
	struct archive *archive = &file->pack->archive;
	int error = file->broken ? 0 : archive_read(archive, file->entry, limit_bytes, &data, size);
	if (error) {
		report_broken(stack, file, error, archive->cause);
	}
	return data;
}

static int parse(const char *text, size_t size, json_t **json, char cause[LOG_LINE_BYTES])
{
	size_t marks = 0;
	for (size_t i = 0; size > STACK_MAX_JSON_MARKS && i < size; i++) {
		marks += text[i] == ',' || text[i] == '{' || text[i] == '[';
	}
	if (marks > STACK_MAX_JSON_MARKS) {
		snprintf(cause, LOG_LINE_BYTES, "over the limit of %d values",
			 STACK_MAX_JSON_MARKS);
		return -E2BIG;
	}
	size_t skip = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	json_error_t error;
	errno = 0; /* jansson does not always say that it was memory that failed */
	/* The game stops reading at the closing brace, and fonts pad their rows with NUL. */
	json_t *root = json_loadb(text + skip, size - skip, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL,
				  &error);
	if (json_is_object(root)) {
		*json = root;
		return 0;
	}
	int result = errno == ENOMEM ? -ENOMEM : -EINVAL;
	if (root) {
		snprintf(cause, LOG_LINE_BYTES, "not a JSON object");
	} else if (json_error_code(&error) == json_error_stack_overflow) {
		snprintf(cause, LOG_LINE_BYTES, "nested over the limit of %d",
			 JSON_PARSER_MAX_DEPTH);
	} else {
		snprintf(cause, LOG_LINE_BYTES, "line %d: %s", error.line, error.text);
	}
	json_decref(root);
	return result;
}

json_t *stack_parse(struct stack *stack, struct stack_file *file)
{
	size_t size;
	char *text = read_file(stack, file, STACK_MAX_JSON_BYTES, &size);
	if (!text) {
		return nullptr;
	}
	json_t *json = nullptr;
	char cause[LOG_LINE_BYTES];
	pthread_mutex_unlock(stack->lock);
	int error = parse(text, size, &json, cause);
	free(text);
	pthread_mutex_lock(stack->lock);
	if (error) {
		report_broken(stack, file, error, cause);
	}
	return json;
}

json_t *stack_json(struct stack *stack, const char *path)
{
	json_t *json = nullptr;
	for (struct stack_file *file = stack_find(stack, path); file && !json;
	     file = stack_lower(stack, file)) {
		json = stack_parse(stack, file);
	}
	return json;
}

/* What follows `prefix`, or nullptr if `text` does not begin with it. */
static const char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);
	return strncmp(text, prefix, length) == 0 ? text + length : nullptr;
}

const struct archive_file *stack_pack_file(const struct stack_pack *pack, const char *name)
{
	for (size_t i = 0; i < pack->archive.count; i++) {
		const char *rest = after(pack->archive.files[i].name, pack->root);
		if (rest && strcmp(rest, name) == 0) {
			return &pack->archive.files[i];
		}
	}
	return nullptr;
}

json_t *stack_pack_json(struct stack *stack, struct stack_pack *pack, const char *name)
{
	/* It is read only once, so there is no second try. */
	struct stack_file file = {
		.pack = pack, .entry = stack_pack_file(pack, name), .shortages = MEMORY_RETRIES};
	return file.entry ? stack_parse(stack, &file) : nullptr;
}

static bool decode(struct stack *stack, struct stack_file *file, struct image *image)
{
	if (stack->image_bytes >= STACK_MAX_IMAGE_BYTES) {
		report_broken(stack, file, -EFBIG,
			      "the packs' textures are over the limit of 2 GiB");
		return false;
	}
	size_t size;
	char *png = read_file(stack, file, STACK_MAX_PNG_BYTES, &size);
	if (!png) {
		return false;
	}
	const char *cause;
	pthread_mutex_unlock(stack->lock);
	int error = image_decode_png(image, png, size, &cause);
	free(png);
	pthread_mutex_lock(stack->lock);
	if (error) {
		report_broken(stack, file, error, cause);
	}
	stack->image_bytes += (size_t)image->width * image->height * 4;
	return !error;
}

/* False if it has one that cannot be parsed: without it, all frames would be drawn as one. */
static bool read_meta(struct stack *stack, const struct stack_file *texture, json_t **meta)
{
	struct stack_file *file = stack_find(stack, key_join(texture->path, ".mcmeta", "").text);
	/* A higher pack's that is broken is passed over; a lower pack's is for another picture. */
	for (*meta = nullptr; file && file->level >= texture->level;
	     file = stack_lower(stack, file)) {
		*meta = stack_parse(stack, file);
		if (*meta || file->level == texture->level) {
			return *meta != nullptr;
		}
	}
	return true;
}

bool stack_texture(struct stack *stack, const char *name, struct image *image, json_t **meta)
{
	*image = (struct image){};
	struct key path = key_path("assets", "textures/", name, ".png");
	for (struct stack_file *file = stack_find(stack, path.text); file;
	     file = stack_lower(stack, file)) {
		if (decode(stack, file, image) && (!meta || read_meta(stack, file, meta))) {
			return true;
		}
		image_finish(image);
	}
	return false;
}

/* A filter that hides a file hides all those below it too. */
static struct stack_file *unless_filtered(const struct stack *stack, struct stack_file *file)
{
	for (uint32_t i = 0; file && i < stack->filter_count; i++) {
		const struct stack_filter *filter = &stack->filters[i];
		bool in_scope =
			!stack->packs[filter->level]->data_only || after(file->path, "data/");
		if (filter->level > file->level && in_scope &&
		    key_pattern_matches(&filter->pattern, strchr(file->path, '/') + 1, '/')) {
			return nullptr;
		}
	}
	return file;
}

struct stack_file *stack_find(const struct stack *stack, const char *path)
{
	return unless_filtered(stack, map_get(&stack->files, map_text_key(path)));
}

struct stack_file *stack_lower(const struct stack *stack, const struct stack_file *file)
{
	return unless_filtered(stack, file->lower);
}

/* Puts the assets/ and data/ under `prefix` on top of the stack. */
static int index_folder(struct stack *stack, uint32_t level, const char *prefix)
{
	struct stack_pack *pack = stack->packs[level];
	for (size_t i = 0; i < pack->archive.count; i++) {
		const struct archive_file *entry = &pack->archive.files[i];
		const char *path = after(entry->name, prefix);
		if (!path ||
		    !(after(path, "data/") || (!pack->data_only && after(path, "assets/")))) {
			continue;
		}
		uint64_t key = map_text_key(path);
		struct stack_file *file = arena_alloc(&stack->arena, sizeof(*file));
		if (!file) {
			return -ENOMEM;
		}
		*file = (struct stack_file){.pack = pack,
					    .entry = entry,
					    .path = path,
					    .level = level,
					    .lower = map_get(&stack->files, key)};
		if (map_put(&stack->files, key, file) < 0) {
			return -ENOMEM;
		}
	}
	return 0;
}

/* n, [n] or [n, minor]. */
static int64_t read_format(const json_t *value, int32_t default_minor)
{
	const json_t *major = json_is_array(value) ? json_array_get(value, 0) : value;
	const json_t *minor = json_array_get(value, 1);
	return PACK_FORMAT(CLAMP(json_number_value(major), 0, INT32_MAX),
			   minor ? (int32_t)CLAMP(json_number_value(minor), 0, INT32_MAX)
				 : default_minor);
}

static bool overlay_applies(const json_t *entry, int64_t format)
{
	const json_t *low = json_object_get(entry, "min_format");
	const json_t *high = json_object_get(entry, "max_format");
	const json_t *range = json_object_get(entry, "formats");
	if (!low || !high) {
		low = high = range;
		if (json_is_array(range)) {
			low = json_array_get(range, 0);
			high = json_array_get(range, json_array_size(range) - 1);
		} else if (json_is_object(range)) {
			low = json_object_get(range, "min_inclusive");
			high = json_object_get(range, "max_inclusive");
		}
	}
	return read_format(low, 0) <= format && format <= read_format(high, INT32_MAX);
}

static int index_overlays(struct stack *stack, uint32_t level, const json_t *meta, int64_t format)
{
	const struct stack_pack *pack = stack->packs[level];
	const json_t *entries = json_object_get(json_object_get(meta, "overlays"), "entries");
	if (json_array_size(entries) > STACK_MAX_OVERLAYS) {
		stack_warn(stack, "%s: its overlays are passed over: over the limit of %d",
			   pack->archive.path, STACK_MAX_OVERLAYS);
		return 0;
	}
	int error = 0;
	for (size_t i = 0; i < json_array_size(entries) && !error; i++) {
		const json_t *entry = json_array_get(entries, i);
		if (overlay_applies(entry, format)) {
			struct key prefix =
				key_join(pack->root, field_text(entry, "directory", ""), "/");
			error = prefix.text[0] ? index_folder(stack, level, prefix.text) : 0;
		}
	}
	return error;
}

static void add_filters(struct stack *stack, uint32_t level, const json_t *meta)
{
	const char *path = stack->packs[level]->archive.path;
	const json_t *entries = json_object_get(json_object_get(meta, "filter"), "block");
	for (size_t i = 0; i < json_array_size(entries); i++) {
		if (stack->filter_count == STACK_MAX_FILTERS) {
			stack_warn(stack, "%s: filters past the limit of %d are passed over", path,
				   STACK_MAX_FILTERS);
			return;
		}
		struct stack_filter *filter = &stack->filters[stack->filter_count];
		if (key_pattern_init(&filter->pattern, json_array_get(entries, i)) < 0) {
			stack_warn(stack,
				   "%s: filter %zu is passed over: not a simple regular expression",
				   path, i + 1);
		} else {
			filter->level = level;
			stack->filter_count++;
		}
	}
}

int stack_index(struct stack *stack, const int64_t formats[2])
{
	int error = 0;
	for (uint32_t level = 0; level < stack->pack_count && !error; level++) {
		struct stack_pack *pack = stack->packs[level];
		json_t *meta = stack_pack_json(stack, pack, "pack.mcmeta");
		add_filters(stack, level, meta);
		error = index_folder(stack, level, pack->root);
		if (!error) {
			error = index_overlays(stack, level, meta, formats[pack->data_only]);
		}
		json_decref(meta);
	}
	return error;
}
