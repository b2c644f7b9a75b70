package locum;

import java.util.Objects;

/** The options of alpha op(a) op(b) + beta c. It is immutable: each method gives a changed copy. */
public final class GemmOptions {
  /** What op does to a matrix. */
  public enum Transpose { NONE, TRANSPOSE, CONJUGATE_TRANSPOSE }

  /** Alpha is 1, beta is 0, and nothing is transposed. */
  public static final GemmOptions DEFAULT =
      new GemmOptions(new double[] {1, 0, 0, 0}, Transpose.NONE, Transpose.NONE);

  /** The real and imaginary parts of each. */
  final double[] alphaAndBeta;
  final Transpose transA;
  final Transpose transB;

  private GemmOptions(double[] alphaAndBeta, Transpose transA, Transpose transB) {
    this.alphaAndBeta = alphaAndBeta;
    this.transA = Objects.requireNonNull(transA);
    this.transB = Objects.requireNonNull(transB);
  }

  /** The factor of the product. */
  public GemmOptions alpha(double real) {
    return alpha(real, 0);
  }

  /** The factor of a complex product. */
  public GemmOptions alpha(double real, double imaginary) {
    return withFactor(0, real, imaginary);
  }

  /** The factor of c. */
  public GemmOptions beta(double real) {
    return beta(real, 0);
  }

  /** The factor of a complex c. */
  public GemmOptions beta(double real, double imaginary) {
    return withFactor(2, real, imaginary);
  }

  /** What op does to a. */
  public GemmOptions transA(Transpose op) {
    return new GemmOptions(alphaAndBeta, op, transB);
  }

  /** What op does to b. */
  public GemmOptions transB(Transpose op) {
    return new GemmOptions(alphaAndBeta, transA, op);
  }

  private GemmOptions withFactor(int place, double real, double imaginary) {
    double[] factors = alphaAndBeta.clone();
    factors[place] = real;
    factors[place + 1] = imaginary;
    return new GemmOptions(factors, transA, transB);
  }
}
