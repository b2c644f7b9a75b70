package locum;

import java.util.Arrays;
import java.util.Set;

/**
 * An immutable array that stays on its device between calls, and survives that device's loss. Any
 * thread may use it. Close it: the collector cannot see how much memory it holds.
 *
 * <p>Each {@code to...Array} method gives a copy in C order, and throws {@link
 * IllegalStateException} unless that is the type that holds its {@link DType}.
 */
public final class Resident implements Input, AutoCloseable {
  final Handle handle;
  /** What a rebuild may run. Native code holds them only weakly. */
  final Set<StandInBridge> standIns;

  private final long[] layout;
  private volatile String json;

  Resident(Handle handle, Set<StandInBridge> standIns) {
    this.handle = handle;
    this.standIns = Set.copyOf(standIns);
    long result = handle.acquire();
    try {
      layout = Native.layout(result);
      json = Native.text(Native.json(result));
    } finally {
      handle.release();
    }
  }

  @Override
  public DType dtype() {
    return Descriptor.dtype(layout);
  }

  @Override
  public long[] shape() {
    return Descriptor.shape(layout);
  }

  /** The call that made the array, followed by what it took to read or rebuild it. */
  public Report report() {
    return Json.report(json);
  }

  /** The only element of a real array. A U8, U16 or U32 comes as a Long. */
  public Number item() {
    if (HostArray.sizeOf(shape()) != 1 || dtype() == DType.C64 || dtype() == DType.C128) {
      throw new IllegalStateException(this + " is not one real number");
    }
    return Memory.first(toArray(dtype().primitive()), dtype());
  }

  /** For I8 and U8. */
  public byte[] toByteArray() {
    return (byte[]) toArray(DType.I8);
  }

  /** For I16 and U16. */
  public short[] toShortArray() {
    return (short[]) toArray(DType.I16);
  }

  /** For I32 and U32. */
  public int[] toIntArray() {
    return (int[]) toArray(DType.I32);
  }

  /** For I64 and U64. */
  public long[] toLongArray() {
    return (long[]) toArray(DType.I64);
  }

  /** For F32 and C64. */
  public float[] toFloatArray() {
    return (float[]) toArray(DType.F32);
  }

  /** For F64 and C128. */
  public double[] toDoubleArray() {
    return (double[]) toArray(DType.F64);
  }

  /** Frees the elements, once calls under way have finished. The shape and the report remain. */
  @Override
  public void close() {
    handle.close();
  }

  @Override
  public String toString() {
    return dtype() + Arrays.toString(shape());
  }

  /** The descriptor of the elements on the host, which last until {@code call} is closed. */
  long[] read(Call call, double seconds) {
    call.standIns.addAll(standIns);
    long[] elements = Native.read(call, seconds, call.hold(handle), Native.utf8("value"));
    call.finish();
    json = call.json();
    return elements;
  }

  private Object toArray(DType primitive) {
    if (dtype().primitive() != primitive) {
      throw new IllegalStateException("an array of " + dtype() + " was read as " + primitive);
    }
    try (Call call = new Call(null)) {
      return Memory.copyOf(read(call, 0)).array();
    }
  }
}
