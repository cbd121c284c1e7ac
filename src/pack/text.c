#include "pack/text.h"

#include "base/util.h"

constexpr int REPLACEMENT = 0xfffd;

uint32_t text_decode(const char **utf8, const char *end)
{
	uint32_t first = (uint8_t)*(*utf8)++;
	if (first < 0x80) {
		return first;
	}
	if (first < 0xc0 || first > 0xf4) {
		return REPLACEMENT;
	}
	uint32_t more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : 1;
	uint32_t code_point = first & 0x3fu >> more;
	for (; more > 0; more--) {
		if (*utf8 == end || (**utf8 & 0xc0) != 0x80) {
			return REPLACEMENT;
		}
		code_point = code_point << 6 | (*(*utf8)++ & 0x3f);
	}
	return code_point;
}

float text_advance(struct pack *pack, const struct letter *letter)
{
	return pack_glyph(pack, letter->code_point)->advance + (letter->style & TEXT_BOLD ? 1 : 0);
}

struct text text_take_line(struct pack *pack, struct text *rest, float max_width, float *width)
{
	struct text line = {rest->letters, 0};
	size_t space = 0;
	size_t skipped = 0;
	float width_at_space = 0;
	*width = 0;
	for (; line.count < rest->count; line.count++) {
		const struct letter *letter = &line.letters[line.count];
		if (letter->code_point == '\n') {
			skipped = 1;
			break;
		}
		if (letter->code_point == ' ') {
			space = line.count;
			width_at_space = *width;
		}
		float advance = text_advance(pack, letter);
		if (*width + advance > max_width && line.count > 0) {
			if (space > 0) {
				line.count = space;
				*width = width_at_space;
				skipped = 1;
			}
			break;
		}
		*width += advance;
	}
	rest->letters += line.count + skipped;
	rest->count -= line.count + skipped;
	return line;
}

float text_measure(struct pack *pack, struct text text, float max_width, uint32_t *line_count)
{
	float widest = 0;
	for (*line_count = 0; text.count > 0; ++*line_count) {
		float width;
		text_take_line(pack, &text, max_width, &width);
		widest = MAX(widest, width);
	}
	return widest;
}
