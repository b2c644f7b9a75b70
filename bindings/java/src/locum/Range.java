package locum;

import java.util.Arrays;

/** The work-items of a launch. It is immutable: each method gives a changed copy. */
public final class Range {
  private final long[] global;
  private final long[] local;
  private final boolean separable;

  private Range(long[] global, long[] local, boolean separable) {
    this.global = global;
    this.local = local;
    this.separable = separable;
  }

  /** One to three sizes. The first is that of {@code get_global_id(0)}. */
  public static Range of(long... sizes) {
    if (sizes.length < 1 || sizes.length > 3) {
      throw new IllegalArgumentException("a launch needs 1 to 3 dimensions");
    }
    return new Range(sizes.clone(), new long[0], false);
  }

  /** The size of a work-group, which locum otherwise picks. */
  public Range local(long... sizes) {
    if (sizes.length != global.length || Arrays.stream(sizes).anyMatch(size -> size < 1)) {
      throw new IllegalArgumentException("a group needs a size above 0 for each dimension");
    }
    return new Range(global, sizes.clone(), separable);
  }

  /** Lets the groups run in several launches, between which the call can be cancelled. */
  public Range separable() {
    return new Range(global, local, true);
  }

  /** As native/own_kernels.cpp reads it. */
  long[] encoded() {
    long[] fields = {global.length, separable ? 1 : 0, 0, 0, 0, 0, 0, 0};
    System.arraycopy(global, 0, fields, 2, global.length);
    System.arraycopy(local, 0, fields, 5, local.length);
    return fields;
  }
}
