package locum;

/** A kernel's argument that starts as zeros, and comes back in {@link Launch#outputs}. */
public final class Output {
  final long[] descriptor;

  private Output(long[] descriptor) {
    this.descriptor = descriptor;
  }

  /** An array of this dtype and shape. */
  public static Output of(DType dtype, long... shape) {
    return new Output(Descriptor.output(dtype, shape));
  }
}
