package locum;

import java.util.Arrays;

/** A reduction and its options, such as {@code Reduction.SUM.axis(0)}. It is immutable. */
public final class Reduction {
  /** Integers give I64 or U64, and wrap. So do those of PROD, DOT and VDOT. */
  public static final Reduction SUM = new Reduction("sum");
  /** The product. */
  public static final Reduction PROD = new Reduction("prod");
  /** The least. A NaN wins, unless it is skipped. */
  public static final Reduction MIN = new Reduction("min");
  /** The greatest. A NaN wins, unless it is skipped. */
  public static final Reduction MAX = new Reduction("max");
  /** The first index of the least, as I64. */
  public static final Reduction ARGMIN = new Reduction("argmin");
  /** The first index of the greatest, as I64. */
  public static final Reduction ARGMAX = new Reduction("argmax");
  /** Integers give F64. So do those of VAR and NORM. */
  public static final Reduction MEAN = new Reduction("mean");
  /** The variance. */
  public static final Reduction VAR = new Reduction("var");
  /** The Euclidean norm. */
  public static final Reduction NORM = new Reduction("norm");
  /** The sum of x * y, for two arrays of one shape. */
  public static final Reduction DOT = new Reduction("dot");
  /** The sum of conj(x) * y. */
  public static final Reduction VDOT = new Reduction("vdot");
  /** The root of the variance. */
  public static final Reduction STD = new Reduction("std");
  /** Whether any element is not 0, as BOOL. */
  public static final Reduction ANY = new Reduction("any");
  /** Whether no element is 0, as BOOL. */
  public static final Reduction ALL = new Reduction("all");

  final String name;
  /** The axes, or null for the whole array. */
  final long[] axis;
  final long ddof;
  final boolean skipNan;
  final boolean keepDims;

  private Reduction(String name) {
    this(name, null, 0, false, false);
  }

  private Reduction(String name, long[] axis, long ddof, boolean skipNan, boolean keepDims) {
    this.name = name;
    this.axis = axis;
    this.ddof = ddof;
    this.skipNan = skipNan;
    this.keepDims = keepDims;
  }

  /** Reduces one axis and not the whole array. A negative one counts from the last. */
  public Reduction axis(int index) {
    return new Reduction(name, new long[] {index}, ddof, skipNan, keepDims);
  }

  /** Reduces any number of axes. DOT and VDOT take only one. */
  public Reduction axes(int... indices) {
    long[] axes = Arrays.stream(indices).asLongStream().toArray();
    return new Reduction(name, axes, ddof, skipNan, keepDims);
  }

  /** VAR and STD divide by the number of elements less this. */
  public Reduction ddof(long count) {
    return new Reduction(name, axis, count, skipNan, keepDims);
  }

  /** Leaves out each element, or product of two, that has a NaN in it. */
  public Reduction skipNan() {
    return new Reduction(name, axis, ddof, true, keepDims);
  }

  /** Keeps each reduced axis, with length 1. */
  public Reduction keepDims() {
    return new Reduction(name, axis, ddof, skipNan, true);
  }

  @Override
  public String toString() {
    return name;
  }
}
