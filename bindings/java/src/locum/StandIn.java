package locum;

/** Does a whole launch in Java. Each device is proved against it, and it runs if none works. */
@FunctionalInterface
public interface StandIn {
  /**
   * What this throws reaches the caller. It must not call locum.
   *
   * @param global the sizes of the launch
   * @param arguments the kernel's, without the local ones. A scalar is a {@link Number}. Any other
   *     is a copy in a primitive array, and is copied back if the kernel may write it
   */
  void run(long[] global, Object[] arguments);
}
