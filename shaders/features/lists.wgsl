// The lists that pass from stage to stage. Only the device knows how long they are, so a pass over
// one has a fixed number of workgroups, which take its entries in turn.

struct Candidate {
  place: u32,
  value: f32,
}

// As diffraction/list.wgsl writes it: the marked places in order, as many as fit.
struct Candidates {
  total: u32,
  entries: array<Candidate>,
}

struct Counts {
  listed: f32,
  // Before the strongest were chosen.
  accepted: f32,
  marked: f32,
  unused: f32,
}

// In the pixels of its level. SIFT's levels have a fraction.
struct Point {
  at: vec2f,
  level: f32,
  strength: f32,
}

struct Points {
  counts: Counts,
  entries: array<Point>,
}

struct Keypoint {
  x: f32,
  y: f32,
  level: f32,
  strength: f32,
  // From the x axis towards the y axis.
  turns: f32,
}

struct Keypoints {
  counts: Counts,
  entries: array<Keypoint>,
}

struct Listing {
  workgroups: u32,
  capacity: u32,
}

// In place of an orientation.
const NO_ANGLE = -1.0;

@group(0) @binding(13) var<uniform> listing: Listing;
