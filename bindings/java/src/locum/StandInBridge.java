package locum;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Runs a {@link StandIn} for native code, which knows it by a number. A JNI reference would keep a
 * kernel alive for good if its stand-in referred to it, as a method of the kernel's owner does.
 */
final class StandInBridge {
  private static final Map<Long, WeakReference<StandInBridge>> ALL = new ConcurrentHashMap<>();
  private static final AtomicLong LAST_NUMBER = new AtomicLong();

  final long number = LAST_NUMBER.incrementAndGet();

  private final StandIn standIn;
  /** From a thread of locum's own, which is in no {@link Call}. */
  private final AtomicReference<Throwable> strayFailure = new AtomicReference<>();
  private volatile int[] kinds;

  StandInBridge(StandIn standIn) {
    this.standIn = standIn;
    long key = number;
    ALL.put(key, new WeakReference<>(this));
    Handle.CLEANER.register(this, () -> ALL.remove(key));
  }

  void setParameters(int[] all) {
    kinds = Arrays.stream(all).filter(kind -> kind != Native.PARAMETER_LOCAL).toArray();
  }

  Throwable takeStrayFailure() {
    return strayFailure.getAndSet(null);
  }

  /** Native code calls this. False is a failure. */
  static boolean onLaunch(long number, long[] global, long[][] descriptors) {
    WeakReference<StandInBridge> reference = ALL.get(number);
    StandInBridge bridge = reference == null ? null : reference.get();
    if (bridge == null) return false;
    try {
      bridge.run(global, descriptors);
      return true;
    } catch (Throwable failure) {
      Call call = Call.current();
      if (call != null) call.callbackFailed(failure);
      else bridge.strayFailure.set(failure);
      return false;
    }
  }

  private void run(long[] global, long[][] descriptors) {
    Buffer[] copies = Arrays.stream(descriptors).map(Memory::copyOf).toArray(Buffer[]::new);
    Object[] arguments = new Object[copies.length];
    for (int i = 0; i < copies.length; i++) {
      boolean scalar = kinds[i] == Native.PARAMETER_VALUE && copies[i].capacity() == 1;
      Object array = copies[i].array();
      arguments[i] = scalar ? Memory.first(array, Descriptor.dtype(descriptors[i])) : array;
    }
    shareRepeats(descriptors, copies, arguments);
    standIn.run(global, arguments);
    for (int i = 0; i < copies.length; i++) {
      if (kinds[i] == Native.PARAMETER_WRITE) {
        Memory.write(copies[i], Descriptor.address(descriptors[i]));
      }
    }
  }

  /** An array that is passed twice is one array here too, as it is on a device. */
  private static void shareRepeats(long[][] descriptors, Buffer[] copies, Object[] arguments) {
    for (int i = 0; i < copies.length; i++) {
      for (int earlier = 0; earlier < i; earlier++) {
        if (Descriptor.address(descriptors[earlier]) == Descriptor.address(descriptors[i])
            && Descriptor.dtype(descriptors[earlier]) == Descriptor.dtype(descriptors[i])
            && copies[earlier].capacity() == copies[i].capacity()) {
          copies[i] = copies[earlier];
          arguments[i] = arguments[earlier];
        }
      }
    }
  }
}
