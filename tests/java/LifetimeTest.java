package locumtest;

import static locumtest.Support.eventually;
import static locumtest.Support.strict;
import static locumtest.Support.twice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import locum.Calls;
import locum.HostArray;
import locum.Kernel;
import locum.Locum;
import locum.Range;
import locum.Reduction;
import locum.Resident;
import locum.StandIn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LifetimeTest extends OnDevice {
  private final HostArray x = HostArray.of(new int[] {1, 2, 3});

  @Test
  void useAfterCloseThrowsAndASecondCloseIsHarmless() {
    Locum other = strict();
    Calls limited = other.withTimeout(Duration.ofMinutes(1));
    Resident array = other.upload(x);
    Kernel kernel = twice(Support::twiceInJava);
    other.close();
    other.close();
    assertThrows(IllegalStateException.class, () -> limited.upload(x));
    assertArrayEquals(new int[] {1, 2, 3}, array.toIntArray());
    array.close();
    array.close();
    assertThrows(IllegalStateException.class, array::toIntArray);
    assertThrows(IllegalStateException.class, () -> locum.reduce(Reduction.SUM, array));
    kernel.close();
    kernel.close();
    assertThrows(
        IllegalStateException.class, () -> locum.launch(kernel, Range.of(3), x, new int[3], 0));
  }

  @Test
  void aCallFinishesThoughAnotherThreadClosesAllThatItUses() {
    var entered = new CompletableFuture<Void>();
    var closed = new CompletableFuture<Void>();
    Locum other = strict();
    Resident array = other.upload(x);
    Kernel kernel = twice((global, arguments) -> {
      entered.complete(null);
      closed.join();
      Support.twiceInJava(global, arguments);
    });
    int[] y = new int[3];
    var call = CompletableFuture.supplyAsync(() -> other.launch(kernel, Range.of(3), array, y, 0));
    entered.join();
    other.close();
    array.close();
    kernel.close();
    var garbage = new WeakReference<>(new Object());
    System.gc();
    assertNull(garbage.get(), "the collector runs during a call");
    closed.complete(null);
    ranHere(call.join().report());
    assertArrayEquals(new int[] {2, 4, 6}, y);
  }

  @Test
  void closeRacesWithCalls() {
    for (int round = 0; round < 200; round++) {
      Resident array = locum.upload(x);
      var running = new CompletableFuture<Void>();
      var user = CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
        for (; ; running.complete(null)) {
          assertEquals(6L, ranHere(locum.reduce(Reduction.SUM, array)).item());
        }
      }));
      CompletableFuture.anyOf(running, user).join();
      array.close();
      user.join();
    }
  }

  /** Its stand-in refers back to its kernel. */
  private static final class Owner implements StandIn {
    final Kernel kernel = twice(this);

    @Override
    public void run(long[] global, Object[] arguments) {
      Support.twiceInJava(global, arguments);
    }
  }

  @Test
  void aStandInDoesNotKeepItsOwnKernelAlive() throws InterruptedException {
    var owner = new WeakReference<>(usedOwner());
    eventually(() -> owner.get() == null);
  }

  private Owner usedOwner() {
    var owner = new Owner();
    ranHere(locum.launch(owner.kernel, Range.of(3), x, new int[3], 0).report());
    return owner;
  }
}
