/* What is known of particular drivers, by their GL_RENDERER. */
#pragma once

bool quirk_is_software(const char *renderer);
bool quirk_gains_by_occlusion(const char *renderer);
bool quirk_has_slow_rasteriser(const char *renderer);
