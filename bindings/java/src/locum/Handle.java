package locum;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.LongConsumer;

/** A native object. It is freed once it is closed or unreachable, and no call is using it. */
final class Handle {
  static final Cleaner CLEANER = Cleaner.create();

  private final State state;
  private final Cleaner.Cleanable cleanable;

  Handle(String name, long address, LongConsumer free) {
    state = new State(name, address, free);
    cleanable = CLEANER.register(this, state::close);
  }

  /** Gives the address, which is valid until {@link #release}. */
  long acquire() {
    try {
      return state.acquire();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void release() {
    state.release();
  }

  void close() {
    cleanable.clean();
  }

  private static final class State {
    private final String name;
    private final long address;
    private final LongConsumer free;
    private int users = 1; // Being open counts as one.
    private boolean closed;

    State(String name, long address, LongConsumer free) {
      this.name = name;
      this.address = address;
      this.free = free;
    }

    synchronized long acquire() {
      if (closed) throw new IllegalStateException(name + " is closed");
      users++;
      return address;
    }

    void release() {
      synchronized (this) {
        if (--users > 0) return;
      }
      free.accept(address);
    }

    void close() {
      synchronized (this) {
        closed = true;
      }
      release();
    }
  }
}
