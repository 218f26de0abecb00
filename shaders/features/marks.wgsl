// A bit for each place of a pyramid. They begin as zeros.

@group(0) @binding(11) var<storage, read_write> marks: array<atomic<u32>>;

fn mark(place: u32) {
  atomicOr(&marks[place / 32u], 1u << (place % 32u));
}
