// A descriptor's nearest among some others, and the distances to it and to the next.

struct Neighbours {
  index: u32,
  nearest: u32,
  second: u32,
}

struct Params {
  // Into how many slices the others are cut.
  slices: u32,
  // In the distances' own terms. From 1 on there is no ratio test.
  ratio: f32,
}

const FAR = 0xffffffffu;
const NO_NEIGHBOURS = Neighbours(FAR, FAR, FAR);

@group(0) @binding(0) var<uniform> params: Params;

// Of two that are equally near, the earlier stays.
fn joined(earlier: Neighbours, later: Neighbours) -> Neighbours {
  let index = select(earlier.index, later.index, later.nearest < earlier.nearest);
  let second = min(max(earlier.nearest, later.nearest), min(earlier.second, later.second));
  return Neighbours(index, min(earlier.nearest, later.nearest), second);
}
