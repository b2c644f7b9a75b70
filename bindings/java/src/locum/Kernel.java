package locum;

import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A kernel of your own, in OpenCL C, for {@link Calls#launch}. Any thread may use it. */
public final class Kernel implements AutoCloseable {
  final Handle handle;

  private final int[] kinds;
  private final StandInBridge standIn;

  private Kernel(long address, StandInBridge standIn) {
    kinds = IntStream.iterate(0, index -> index + 1)
        .map(index -> Native.parameter(address, index))
        .takeWhile(kind -> kind != Native.PARAMETER_NONE)
        .toArray();
    handle = new Handle("the kernel", address, Native::freeKernel);
    this.standIn = standIn;
    if (standIn != null) standIn.setParameters(kinds);
  }

  /** For the kernel called {@code name} in {@code source}. */
  public static Builder builder(String source, String name) {
    return new Builder(source, name);
  }

  /** Refuses new launches. Those under way finish, and outputs stay valid. */
  @Override
  public void close() {
    handle.close();
  }

  long[][] describe(Call call, Object[] arguments) {
    if (standIn != null) call.standIns.add(standIn);
    return describe(call, arguments, kinds);
  }

  private static long[][] describe(Call call, Object[] arguments, int[] kinds) {
    long[][] descriptors = new long[arguments.length][];
    for (int i = 0; i < arguments.length; i++) {
      boolean written = i < kinds.length && kinds[i] == Native.PARAMETER_WRITE;
      descriptors[i] = describe(call, arguments[i], written);
    }
    call.staging.refuseOverlaps();
    return descriptors;
  }

  private static long[] describe(Call call, Object argument, boolean written) {
    if (argument instanceof Output output) return output.descriptor;
    if (argument instanceof Local local) return Descriptor.local(local.count(), local.perItem());
    if (argument instanceof Resident resident) return call.input(resident);
    if (argument instanceof Number && written) {
      throw new IllegalArgumentException("a pointer that is written cannot take a number");
    }
    return call.staging.add(hostArray(argument), written);
  }

  private static HostArray hostArray(Object argument) {
    Objects.requireNonNull(argument, "an argument is null");
    if (argument instanceof HostArray array) return array;
    if (argument instanceof Buffer buffer) return HostArray.of(buffer);
    if (argument instanceof byte[] values) return HostArray.of(values);
    if (argument instanceof short[] values) return HostArray.of(values);
    if (argument instanceof int[] values) return HostArray.of(values);
    if (argument instanceof long[] values) return HostArray.of(values);
    if (argument instanceof float[] values) return HostArray.of(values);
    if (argument instanceof double[] values) return HostArray.of(values);
    if (argument instanceof Float value) return HostArray.scalar(value);
    if (argument instanceof Double value) return HostArray.scalar(value);
    if (argument instanceof Byte || argument instanceof Short || argument instanceof Integer
        || argument instanceof Long) {
      return HostArray.of(new long[] {((Number) argument).longValue()}).reshape();
    }
    throw new IllegalArgumentException("a kernel cannot take " + argument.getClass().getTypeName());
  }

  /** A kernel's source and options. */
  public static final class Builder {
    private final byte[] source;
    private final byte[] name;
    private final List<String> defines = new ArrayList<>();
    private StandIn standIn;
    private Double tolerance;
    private long[] exampleRange;
    private Object[] exampleArguments = {};

    private Builder(String source, String name) {
      this.source = Native.utf8(source);
      this.name = Native.utf8(name);
    }

    /** Defines a macro. */
    public Builder define(String macro, String value) {
      defines.add(Objects.requireNonNull(macro) + "=" + Objects.requireNonNull(value));
      return this;
    }

    /** Without one, values go unchecked, and an OpenCL CPU device is the last resort. */
    public Builder standIn(StandIn function) {
      standIn = Objects.requireNonNull(function);
      return this;
    }

    /** How far a device may differ from the stand-in, as a share of an array's largest value. */
    public Builder tolerance(double share) {
      tolerance = share;
      return this;
    }

    /** The launch that each device is proved on. Without it, the first real one serves. */
    public Builder example(Range range, Object... arguments) {
      exampleRange = range.encoded();
      exampleArguments = arguments.clone();
      return this;
    }

    /** Reads the kernel's parameters, and touches no device. */
    public Kernel build() {
      StandInBridge bridge = standIn == null ? null : new StandInBridge(standIn);
      try (Call call = new Call(null)) {
        long address = Native.createKernel(call, source, name, Native.utf8(defines),
            tolerance != null, tolerance == null ? 0 : tolerance,
            bridge == null ? 0 : bridge.number, exampleRange,
            describe(call, exampleArguments, new int[0]));
        call.finish();
        return new Kernel(address, bridge);
      }
    }
  }
}
