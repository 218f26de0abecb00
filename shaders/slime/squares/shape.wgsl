// The solid rectangle that is looked for. A hit is its corner of lowest x and z.
// #include slime/hits.wgsl

override WIDTH: u32;
override HEIGHT: u32;
