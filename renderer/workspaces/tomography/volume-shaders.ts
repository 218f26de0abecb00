// GLSL for the 3-D view. Places are in the unit cube of the volume, whose axes are the column, the
// row and the slice.

const COLOURING = /* glsl */ `
precision highp float;
precision highp sampler3D;

uniform sampler3D voxels;
// A level's colour, and in alpha its opacity.
uniform sampler2D transfer;
// The stored values that span the transfer table.
uniform vec2 window;
uniform vec3 clipLow;
uniform vec3 clipHigh;
in vec3 place;
out vec4 colour;

float levelAt(vec3 at) {
  return clamp((texture(voxels, at).r - window.x) / (window.y - window.x), 0.0, 1.0);
}

vec4 colourOf(float level) {
  return texture(transfer, vec2(level, 0.5));
}
`;

export const VERTEX_SHADER = /* glsl */ `
out vec3 place;

void main() {
  place = position;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
`;

export const PLANE_SHADER = /* glsl */ `${COLOURING}
void main() {
  if (any(lessThan(place, clipLow)) || any(greaterThan(place, clipHigh))) discard;
  colour = vec4(colourOf(levelAt(place)).rgb, 1.0);
}
`;

export const RAY_SHADER = /* glsl */ `${COLOURING}
uniform vec3 eye;
// Of the cube in the scene, and of a voxel in the cube.
uniform vec3 proportions;
uniform vec3 voxel;
// In the scene.
uniform float stepLength;
uniform bool takesMaximum;

// An opacity of 1 absorbs this many times over across the longest side.
const float ABSORPTION = 120.0;

// Surfaces that face the eye are brightest. Where the volume is even there is no surface.
float lightAt(vec3 at, float level, vec3 direction) {
  vec3 ahead = vec3(levelAt(at + voxel * vec3(1, 0, 0)), levelAt(at + voxel * vec3(0, 1, 0)), levelAt(at + voxel * vec3(0, 0, 1)));
  vec3 slope = ahead - level;
  float facing = abs(dot(slope, normalize(direction * proportions))) / max(length(slope), 1e-5);
  return mix(1.0, 0.45 + 0.75 * facing, smoothstep(0.02, 0.15, length(slope)));
}

void main() {
  vec3 direction = (place - eye) / length((place - eye) * proportions);
  vec3 toLow = (clipLow - eye) / direction;
  vec3 toHigh = (clipHigh - eye) / direction;
  vec3 nearer = min(toLow, toHigh);
  vec3 farther = max(toLow, toHigh);
  float enter = max(max(nearer.x, nearer.y), max(nearer.z, 0.0));
  float leave = min(farther.x, min(farther.y, farther.z));
  if (enter >= leave) discard;

  // Starting each ray a little differently turns bands into fine grain.
  float jitter = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584))));
  vec4 total = vec4(0.0);
  float highest = 0.0;
  for (float travelled = enter + jitter * stepLength; travelled < leave && total.a < 0.98; travelled += stepLength) {
    vec3 at = eye + travelled * direction;
    float level = levelAt(at);
    highest = max(highest, level);
    if (takesMaximum) continue;
    vec4 own = colourOf(level);
    float absorbed = 1.0 - exp(-ABSORPTION * own.a * own.a * stepLength);
    if (absorbed > 0.002) total += (1.0 - total.a) * absorbed * vec4(own.rgb * lightAt(at, level, direction), 1.0);
  }
  colour = takesMaximum ? vec4(colourOf(highest).rgb, 1.0) : total;
}
`;
