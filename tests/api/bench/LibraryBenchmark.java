package bench;

import dev.nestedvm.CType;
import dev.nestedvm.Pointer;
import dev.nestedvm.Pool;
import dev.nestedvm.Snapshot;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** What the library API costs. Zlib is zlib together with calls.c. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 6, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public class LibraryBenchmark {
  private static final int BULK = 64 << 10;
  private static final int CALLBACKS = 1000;

  private final Zlib zlib = new Zlib();
  private final Snapshot<Zlib> snapshot = Snapshot.of(zlib);
  private final Pool<Zlib> pool = snapshot.pool(2);
  private final Pointer<Byte> guest = zlib.allocate(CType.BYTE, BULK);
  private final byte[] source = new byte[BULK];
  private final byte[] target = new byte[BULK];
  private int operand = 3;

  public LibraryBenchmark() {
    new Random(1).nextBytes(source);
  }

  @Benchmark
  public int callWithInts() {
    return zlib.add(operand, operand);
  }

  @Benchmark
  public double callWithFloats() {
    return zlib.mix(operand, operand, operand);
  }

  @Benchmark
  public int callWithString() {
    return zlib.first("hello");
  }

  @Benchmark
  @OperationsPerInvocation(CALLBACKS)
  public int callback() {
    return zlib.sum_over(value -> value + 1, CALLBACKS);
  }

  @Benchmark
  public void copyByArraycopy() {
    System.arraycopy(source, 0, target, 0, BULK);
  }

  @Benchmark
  public void copyIn() {
    guest.write(source);
  }

  @Benchmark
  public void copyOut() {
    guest.read(target);
  }

  @Benchmark
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public void instanceNew() {
    new Zlib().close();
  }

  @Benchmark
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public void instanceFromSnapshot() {
    snapshot.newInstance().close();
  }

  @Benchmark
  @BenchmarkMode(Mode.Throughput)
  @OutputTimeUnit(TimeUnit.SECONDS)
  public long poolOnOneThread() {
    return pool.apply(lent -> lent.crc32(0, source, BULK));
  }

  @Benchmark
  @BenchmarkMode(Mode.Throughput)
  @OutputTimeUnit(TimeUnit.SECONDS)
  @Threads(2)
  public long poolOnTwoThreads() {
    return poolOnOneThread();
  }
}
