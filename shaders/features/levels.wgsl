// A pyramid is one array, with its levels one after the other. An index into it is a place.
// Rows are padded with zeros to a multiple of 32 places.

struct Level {
  offset: u32,
  pitch: u32,
  size: vec2u,
}

// A pixel of a level.
struct Cell {
  level: u32,
  at: vec2i,
}

@group(0) @binding(12) var<storage, read> levels: array<Level>;

fn placeOf(level: Level, at: vec2i) -> u32 {
  return level.offset + u32(at.y) * level.pitch + u32(at.x);
}

fn cellOf(place: u32) -> Cell {
  var level = 0u;
  while (level + 1u < arrayLength(&levels) && place >= levels[level + 1u].offset) {
    level++;
  }
  let index = place - levels[level].offset;
  let pitch = levels[level].pitch;
  return Cell(level, vec2i(vec2u(index % pitch, index / pitch)));
}

fn isInside(level: Level, at: vec2i, border: i32) -> bool {
  return all(at >= vec2i(border)) && all(at < vec2i(level.size) - border);
}
