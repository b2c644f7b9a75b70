package locum;

/** The options of a matrix profile. It is immutable: each method gives a changed copy. */
public final class ProfileOptions {
  final long window;
  /** One number, or null for the default. */
  final long[] exclusion;
  final int motifs;
  final int discords;
  final boolean raw;
  final boolean leftRight;

  private ProfileOptions(
      long window, long[] exclusion, int motifs, int discords, boolean raw, boolean leftRight) {
    this.window = window;
    this.exclusion = exclusion;
    this.motifs = motifs;
    this.discords = discords;
    this.raw = raw;
    this.leftRight = leftRight;
  }

  /** Compares windows of so many samples. */
  public static ProfileOptions ofWindow(long samples) {
    return new ProfileOptions(samples, null, 0, 0, false, false);
  }

  /** Windows this close are not neighbours. By default it is a quarter of one, rounded up. */
  public ProfileOptions exclusion(long samples) {
    return new ProfileOptions(window, new long[] {samples}, motifs, discords, raw, leftRight);
  }

  /** Also finds up to so many of the closest pairs. */
  public ProfileOptions motifs(int most) {
    return new ProfileOptions(window, exclusion, most, discords, raw, leftRight);
  }

  /** Also finds up to so many of the windows that are farthest from any other. */
  public ProfileOptions discords(int most) {
    return new ProfileOptions(window, exclusion, motifs, most, raw, leftRight);
  }

  /** Compares the samples as they are, without z-normalising each window. */
  public ProfileOptions raw() {
    return new ProfileOptions(window, exclusion, motifs, discords, true, leftRight);
  }

  /** Also finds each window's nearest earlier neighbour, and its nearest later one. */
  public ProfileOptions leftRight() {
    return new ProfileOptions(window, exclusion, motifs, discords, raw, true);
  }
}
