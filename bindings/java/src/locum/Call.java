package locum;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.DoubleConsumer;

/** One call of the C API: all that it borrows, its callbacks, and how it ended. */
final class Call implements AutoCloseable {
  private static final ThreadLocal<Call> CURRENT = new ThreadLocal<>();

  final Staging staging = new Staging();
  /** Those that this call may run, to launch a kernel or to rebuild an operand. */
  final Set<StandInBridge> standIns = new HashSet<>();

  private final List<Handle> held = new ArrayList<>();
  private final DoubleConsumer progress;
  private Throwable thrown;
  private int outcome;
  private long result;

  /** {@code progress} may be null. */
  Call(DoubleConsumer progress) {
    NativeFiles.load();
    if (current() != null) { // The outer call may hold what this one would wait for.
      throw new IllegalStateException("a stand-in or a progress callback must not call locum");
    }
    this.progress = progress;
    CURRENT.set(this);
  }

  /** The call that this thread is in, or null. */
  static Call current() {
    return CURRENT.get();
  }

  /** A short call may end before it first looks for an interrupt. */
  static void refuseIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new LocumException(Outcome.CANCELLED, "the thread was interrupted", "null", false);
    }
  }

  /** The handle's address, which stays valid until this call is closed. */
  long hold(Handle handle) {
    long address = handle.acquire();
    held.add(handle);
    return address;
  }

  long[] input(Input input) {
    if (Objects.requireNonNull(input, "an operand is null") instanceof Resident resident) {
      standIns.addAll(resident.standIns);
      return Descriptor.resident(hold(resident.handle));
    }
    return staging.add((HostArray) input, false);
  }

  long[] optionalInput(Input input) {
    return input == null ? null : input(input);
  }

  long[] optionalOutput(HostArray out) {
    return out == null ? null : staging.add(out, true);
  }

  /** Native code calls this, several times a second at least. False stops the call. */
  boolean onProgress(double fraction) {
    try {
      if (progress != null && thrown == null) progress.accept(fraction);
    } catch (Throwable failure) {
      callbackFailed(failure);
    }
    return thrown == null && !Thread.currentThread().isInterrupted();
  }

  /** Native code calls this last. */
  void onFinished(int outcome, long result) {
    this.outcome = outcome;
    this.result = result;
  }

  void callbackFailed(Throwable failure) {
    if (thrown == null) thrown = failure;
  }

  /** Throws if the call failed, and otherwise writes the caller's arrays. */
  void finish() {
    if (outcome != 0) standIns.forEach(standIn -> callbackFailed(standIn.takeStrayFailure()));
    if (thrown != null) {
      staging.restore();
      Call.<RuntimeException>rethrow(thrown);
    }
    if (outcome != 0) {
      throw new LocumException(Outcome.values()[outcome], Native.text(Native.message(result)),
          json(), Native.outputCommitted(result) && staging.writesInPlace());
    }
    staging.writeBack();
  }

  String json() {
    return Native.text(Native.json(result));
  }

  /** Finishes a call that gives only a report. */
  Report report() {
    finish();
    return Json.report(json());
  }

  /** Finishes a call, and takes over its result. */
  Handle takeResult() {
    finish();
    var handle = new Handle("the resident array", result, Native::freeResult);
    result = 0;
    return handle;
  }

  Resident resident() {
    return new Resident(takeResult(), standIns);
  }

  @Override
  public void close() {
    CURRENT.remove();
    Native.freeResult(result);
    staging.free();
    held.forEach(Handle::release);
    Reference.reachabilityFence(standIns);
  }

  /** Other JVM languages throw checked exceptions freely, and expect them back unchanged. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void rethrow(Throwable failure) throws T {
    throw (T) failure;
  }
}
