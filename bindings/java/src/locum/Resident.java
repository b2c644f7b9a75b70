package locum;

import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.function.ObjLongConsumer;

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

  /**
   * A view of {@code count} indices of an axis, from {@code first} on and {@code step} apart. A
   * view moves no data, keeps the whole array alive, and is closed like any other.
   */
  public Resident slice(int axis, long first, long count, long step) {
    return view((call, array) -> Native.slice(call, array, axis, first, count, step));
  }

  /** A view in another shape, in which one length may be -1. It fails if that needs a copy. */
  public Resident reshape(long... shape) {
    return view((call, array) -> Native.reshape(call, array, Objects.requireNonNull(shape)));
  }

  /** A view with the axes in this order, or with none given, reversed. */
  public Resident transpose(int... axes) {
    long[] order = Arrays.stream(axes).asLongStream().toArray();
    return view((call, array) -> Native.transpose(call, array, order));
  }

  /** A view that repeats the elements to fill a shape. */
  public Resident broadcastTo(long... shape) {
    return view((call, array) -> Native.broadcast(call, array, Objects.requireNonNull(shape)));
  }

  /** The only element of a real array. A U8, U16 or U32 comes as a Long. */
  public Number item() {
    if (HostArray.sizeOf(shape()) != 1 || dtype() == DType.C64 || dtype() == DType.C128) {
      throw new IllegalStateException(this + " is not one real number");
    }
    return Memory.first(toArray(dtype().primitive()), dtype());
  }

  /** For BOOL. */
  public boolean[] toBooleanArray() {
    if (dtype() != DType.BOOL) {
      throw new IllegalStateException("an array of " + dtype() + " was read as BOOL");
    }
    byte[] bytes = toByteArray();
    boolean[] values = new boolean[bytes.length];
    for (int i = 0; i < values.length; ++i) values[i] = bytes[i] != 0;
    return values;
  }

  /** For I8, U8 and BOOL. */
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

  private Resident view(ObjLongConsumer<Call> make) {
    try (Call call = new Call(null)) {
      call.standIns.addAll(standIns);
      make.accept(call, call.hold(handle));
      return call.resident();
    }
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
