// A thread takes a whole corner, and needs neither workgroup memory nor a barrier.

// #include features/orb/harris.wgsl

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let stride = listing.workgroups * ITEM_THREADS;
  for (var corner = itemIndex(thread); corner < cornerCount(); corner += stride) {
    let cell = cellOf(list.entries[corner].place);
    var sums = vec3i();
    for (var row = 0; row < BLOCK; row++) {
      for (var column = 0; column < BLOCK; column++) {
        sums += productsAt(cell, column, row);
      }
    }
    scores[corner] = responseOf(sums);
  }
}
