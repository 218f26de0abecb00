// #include lib/grid.wgsl

var<workgroup> scanShares: array<u32, ITEM_THREADS>;

// The sum of the shares of all earlier threads of the workgroup. Every thread must call it.
fn sumBefore(thread: u32, share: u32) -> u32 {
  scanShares[thread] = share;
  workgroupBarrier();
  var before = 0u;
  for (var other = 0u; other < thread; other++) {
    before += scanShares[other];
  }
  return before;
}
