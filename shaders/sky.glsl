// Everything at the far end of depth. There are no attributes: each part is made from gl_VertexID.
// One of GLOW, STARS and PICTURE is defined. A GLOW is SUNRISE, or SOLID over the fog colour.

layout(location = 0) uniform highp vec4 color;

#ifdef VERTEX

// The point origin + a * across + b * along, for a and b from -1 to 1.
layout(location = 1) uniform vec3 origin;
layout(location = 2) uniform vec3 across;
layout(location = 3) uniform vec3 along;
layout(location = 4) uniform vec4 region; // of the picture: u, v, width, height
layout(location = 5) uniform vec2 horizon; // strength at height 0, and its growth with height

out float strength;
#ifdef PICTURE
out vec2 uv;
#endif
#ifdef SUNRISE
out vec3 ray;
#endif

const float FAN_SIDES = 16.0;
const float TURN = 6.2831853;

float random(inout uint state)
{
	state = (state ^ state >> 15) * 0x2c1b3c6du + 0x9e3779b9u;
	state = (state ^ state >> 13) * 0x297a2d39u;
	return float(state >> 8) / 16777216.0;
}

void main()
{
#ifdef GLOW
	// A fan that fades from its tip, at `region`, to its rim.
	float angle = float(gl_VertexID % int(FAN_SIDES)) * TURN / FAN_SIDES;
	vec3 position = origin + cos(angle) * across + sin(angle) * along;
	position = gl_VertexID == 0 ? region.xyz : position;
	strength = gl_VertexID == 0 ? 1.0 : 0.0;
#else
	int corner = (0x312210 >> gl_VertexID % 6 * 4) & 3;
	vec2 place = vec2(corner & 1, corner >> 1);
	vec2 offset = place * 2.0 - 1.0;
#ifdef STARS
	uint state = uint(gl_VertexID / 6);
	float height = random(state) * 2.0 - 1.0;
	float bearing = random(state) * TURN;
	float spin = random(state) * TURN;
	offset = mat2(cos(spin), sin(spin), -sin(spin), cos(spin)) * offset;
	offset *= mix(0.0015, 0.0025, random(state));
	vec3 east = vec3(-sin(bearing), 0.0, cos(bearing));
	vec3 star = vec3(east.z, 0.0, -east.x) * sqrt(1.0 - height * height) + vec3(0.0, height, 0.0);
	star += offset.x * east + offset.y * cross(star, east);
	vec3 position = mat3(across, origin, along) * star;
#else
	vec3 position = origin + offset.x * across + offset.y * along;
	uv = region.xy + place * region.zw;
#endif
	strength = horizon.x + horizon.y * position.y;
#endif
#ifdef SUNRISE
	ray = position;
#endif
	gl_Position = (frame.view_projection * vec4(position, 1.0)).xyww;
}

#else

in float strength;
layout(location = 0) out vec4 fragment;

#ifdef PICTURE
layout(binding = 3) uniform mediump sampler2D picture;
in vec2 uv;
#endif
#ifdef SUNRISE
in vec3 ray;
#endif

void main()
{
	vec4 shown = vec4(color.rgb, color.a * clamp(strength, 0.0, 1.0));
#ifdef PICTURE
	shown *= textureLod(picture, uv, 0.0);
#endif
#ifdef SUNRISE
	// Below the horizon it gives way to the fog, which the last terrain fades into.
	shown.a *= clamp(1.0 + 8.0 * normalize(ray).y, 0.0, 1.0);
#endif
#ifdef SOLID
	shown = vec4(mix(frame.fog_color.rgb, shown.rgb, shown.a), 1.0);
#endif
	fragment = color_exit_encoded(shown);
}

#endif
