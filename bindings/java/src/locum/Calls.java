package locum;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;

/**
 * The kernels of a {@link Locum}, under a time limit and a progress callback if those were given.
 * Any number of threads may share it.
 *
 * <p>A call that fails throws {@link LocumException}. An interrupt cancels it, and stays set.
 */
public sealed class Calls permits Locum {
  final Handle runtime;
  private final double seconds;
  private final DoubleConsumer progress;

  Calls(Handle runtime, double seconds, DoubleConsumer progress) {
    this.runtime = runtime;
    this.seconds = seconds;
    this.progress = progress;
  }

  /** The same runtime, with each call cancelled after this long. */
  public Calls withTimeout(Duration limit) {
    return new Calls(runtime, Native.seconds(limit), progress);
  }

  /**
   * The same runtime, with the share of each call that is done, from 0 to 1, told on the calling
   * thread. What the callback throws ends the call and reaches the caller.
   */
  public Calls withProgress(DoubleConsumer callback) {
    return new Calls(runtime, seconds, Objects.requireNonNull(callback));
  }

  /** Every device. This starts each driver that has not been listed yet. */
  public List<Device> devices() {
    try (Call call = begin()) {
      Native.devices(call, seconds, call.hold(runtime));
      call.finish();
      return Json.devices(call.json());
    }
  }

  /** Waits for every call that has returned early. Reading a result waits by itself. */
  public void await() {
    try (Call call = begin()) {
      Native.await(call, seconds, call.hold(runtime));
      call.finish();
    }
  }

  /** A copy of {@code data} that stays on a device between calls. */
  public Resident upload(HostArray data) {
    try (Call call = begin()) {
      Native.upload(call, seconds, call.hold(runtime), call.input(data));
      return call.resident();
    }
  }

  /** Copies {@code array} to {@code out}, which must have its dtype and its number of elements. */
  public void download(Resident array, HostArray out) {
    out.requireWritable();
    if (out.dtype() != array.dtype()
        || HostArray.sizeOf(out.shape()) != HostArray.sizeOf(array.shape())) {
      throw new IllegalArgumentException(array + " cannot be copied to " + out);
    }
    try (Call call = begin()) {
      call.hold(runtime);
      Memory.read(Descriptor.address(array.read(call, seconds)), out.buffer);
    }
  }

  /** Each window's nearest neighbour elsewhere in the same series. */
  public Profile matrixProfile(Input series, ProfileOptions options) {
    return profile(series, null, options);
  }

  /** Each window's nearest neighbour in {@code against}. */
  public Profile matrixProfile(Input series, Input against, ProfileOptions options) {
    return profile(series, Objects.requireNonNull(against), options);
  }

  /** Reduces one operand, or two for {@code DOT} and {@code VDOT}. */
  public Resident reduce(Reduction reduction, Input... operands) {
    try (Call call = begin()) {
      reduce(call, null, reduction, operands);
      return call.resident();
    }
  }

  /** Like {@link #reduce}. {@code out} must have the result's dtype and shape. */
  public Report reduceInto(HostArray out, Reduction reduction, Input... operands) {
    try (Call call = begin()) {
      reduce(call, Objects.requireNonNull(out), reduction, operands);
      return call.report();
    }
  }

  /** An elementwise expression of the named operands, such as {@code exp(a)*conj(b) + 1}. */
  public Resident evaluate(String expression, Map<String, ? extends Input> operands) {
    try (Call call = begin()) {
      evaluate(call, null, null, expression, operands);
      return call.resident();
    }
  }

  /** Like {@link #evaluate}. {@code out} may be an operand. */
  public Report evaluateInto(
      HostArray out, String expression, Map<String, ? extends Input> operands) {
    try (Call call = begin()) {
      evaluate(call, Objects.requireNonNull(out), null, expression, operands);
      return call.report();
    }
  }

  /** Reduces an expression in one pass, without making its elements. */
  public Resident reduce(
      Reduction reduction, String expression, Map<String, ? extends Input> operands) {
    try (Call call = begin()) {
      evaluate(call, null, Objects.requireNonNull(reduction), expression, operands);
      return call.resident();
    }
  }

  /** The matrix product. A vector is a row as {@code a}, and a column as {@code b}. */
  public Resident gemm(Input a, Input b) {
    return gemm(a, b, GemmOptions.DEFAULT);
  }

  /** alpha op(a) op(b). */
  public Resident gemm(Input a, Input b, GemmOptions options) {
    try (Call call = begin()) {
      gemm(call, null, a, b, null, options);
      return call.resident();
    }
  }

  /** alpha op(a) op(b) + beta c. */
  public Resident gemm(Input a, Input b, Input c, GemmOptions options) {
    try (Call call = begin()) {
      gemm(call, null, a, b, Objects.requireNonNull(c), options);
      return call.resident();
    }
  }

  /** Sets {@code c} to alpha op(a) op(b) + beta c. */
  public Report gemmInto(HostArray c, Input a, Input b, GemmOptions options) {
    try (Call call = begin()) {
      gemm(call, Objects.requireNonNull(c), a, b, null, options);
      return call.report();
    }
  }

  /**
   * Runs your own kernel. If it fails, your arrays are untouched.
   *
   * @param arguments each a primitive array, a buffer, an {@link Input}, a number, an {@link
   *     Output} or a {@link Local}
   */
  public Launch launch(Kernel kernel, Range range, Object... arguments) {
    try (Call call = begin()) {
      long[][] descriptors = kernel.describe(call, arguments);
      // The callback may throw when it hears of the end, by which time the buffers are written.
      if (progress != null) call.staging.backUp();
      Native.launch(call, seconds, call.hold(runtime), call.hold(kernel.handle), range.encoded(),
          descriptors);
      return Launch.of(call);
    }
  }

  private Call begin() {
    Call.refuseIfInterrupted();
    return new Call(progress);
  }

  private Profile profile(Input series, Input against, ProfileOptions options) {
    Handle result;
    try (Call call = begin()) {
      Native.matrixProfile(call, seconds, call.hold(runtime), call.input(series),
          call.optionalInput(against), options.window, options.exclusion, options.motifs,
          options.discords, options.raw, options.leftRight);
      result = call.takeResult();
    }
    try {
      return Profile.of(result);
    } finally {
      result.close();
    }
  }

  private void reduce(Call call, HostArray out, Reduction how, Input[] operands) {
    if (operands.length < 1 || operands.length > 2) {
      throw new IllegalArgumentException("a reduction takes one operand or two");
    }
    if (how.axis != null && how.axis.length != 1) {
      if (operands.length == 2) {
        throw new IllegalArgumentException("two operands have one axis at most; sum x*y instead");
      }
      evaluate(call, out, how, "x", Map.of("x", operands[0]));
      return;
    }
    Native.reduce(call, seconds, call.hold(runtime), Native.utf8(how.name), call.input(operands[0]),
        operands.length == 2 ? call.input(operands[1]) : null, call.optionalOutput(out), how.axis,
        how.ddof, how.skipNan, how.keepDims);
  }

  /** {@code how} is null to reduce nothing. */
  private void evaluate(Call call, HostArray out, Reduction how, String expression,
      Map<String, ? extends Input> operands) {
    List<String> names = new ArrayList<>();
    List<long[]> arrays = new ArrayList<>();
    operands.forEach((name, operand) -> {
      names.add(name);
      arrays.add(call.input(operand));
    });
    if (how == null) {
      Native.evaluate(call, seconds, call.hold(runtime), Native.utf8(expression),
          Native.utf8(names), arrays.toArray(long[][]::new), call.optionalOutput(out));
    } else {
      Native.reduceExpression(call, seconds, call.hold(runtime), Native.utf8(how.name),
          Native.utf8(expression), Native.utf8(names), arrays.toArray(long[][]::new),
          call.optionalOutput(out), how.axis, how.ddof, how.skipNan, how.keepDims);
    }
  }

  private void gemm(Call call, HostArray out, Input a, Input b, Input c, GemmOptions options) {
    Native.gemm(call, seconds, call.hold(runtime), call.input(a), call.input(b),
        call.optionalInput(c), call.optionalOutput(out), options.alphaAndBeta,
        options.transA.ordinal(), options.transB.ordinal());
  }
}
