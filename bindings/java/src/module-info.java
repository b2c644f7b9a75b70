/** Numeric kernels on the best device that works. Start at {@link locum.Locum}. */
module locum {
  exports locum;
}
