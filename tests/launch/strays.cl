// Also writes at `place`, which a device may survive even if it is outside the array.
kernel void stray(global int* y, long place) {
  y[get_global_id(0)] = 1;
  y[place] = 1;
}
