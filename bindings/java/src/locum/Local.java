package locum;

/** A kernel's local memory: {@code count} elements, and {@code perItem} more for each work-item. */
public record Local(long count, long perItem) {
  /** Neither may be negative, and one must be above 0. */
  public Local {
    if (Math.min(count, perItem) < 0 || Math.max(count, perItem) == 0) {
      throw new IllegalArgumentException("local memory needs a count of elements above 0");
    }
  }
}
