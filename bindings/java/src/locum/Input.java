package locum;

/** A kernel's operand: an array in your memory, or a resident one. Both are dense, in C order. */
public sealed interface Input permits HostArray, Resident {
  /** The type of the elements. */
  DType dtype();

  /** The length of each axis. A scalar has none. */
  long[] shape();
}
