package io.headrace.conformance.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Json;
import io.headrace.app.rig.Kafka;
import io.headrace.app.rig.LocalServer;
import io.headrace.app.rig.Relay;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.awaitility.core.ThrowingRunnable;

/** One test's own queue, folder or table on a real server, which Headrace reaches by a way that can be cut. */
public abstract class Subject implements AutoCloseable {
    /** Stands in for a password, and must never be shown. */
    public static final String WRONG_SECRET = "d3Jvbmctc2VjcmV0";

    /** The number of the record at which a server freezes. It is easy to find in a connection's bytes. */
    public static final int MARKED = 0x4d41524b;

    private static final AtomicInteger COUNT = new AtomicInteger();

    /** No other subject has it. */
    public final String name = "subject" + COUNT.incrementAndGet();

    public Relay relay;

    /** The keys of its source or target. */
    public abstract String keys();

    /** Whether nothing may arrive twice, whatever fails. */
    public abstract boolean isExact();

    public boolean isOrdered() {
        return true;
    }

    /** What a message about it must name. */
    public String address() {
        return relay.address();
    }

    /** Keys with a wrong credential or name, each with words that the message must have. */
    public Map<String, String> mistakes() throws Exception {
        return Map.of();
    }

    /** Bytes that pass the relay while the {@link #MARKED} record is under way: its number as text, or little-endian. */
    public Pattern markedBytes() {
        return Pattern.compile(MARKED + "|KRAM");
    }

    /** Fails unless {@code run --once} fails, and by itself, when the server freezes at the {@link #MARKED} record. */
    public final void assertAFreezeFailsTheRun(LocalServer server) throws Exception {
        relay.freezeAt(markedBytes());
        FutureTask<Boolean> run = new FutureTask<>(server::drain);
        Thread thread = Threads.daemon("once", run);
        thread.start();
        try {
            assertThat(run.get(30, TimeUnit.MINUTES))
                    .as("run --once got to the end")
                    .isFalse();
            assertThat(relay.isFrozen()).as("frozen").isTrue();
        } finally {
            relay.cut();
            relay.mend();
            thread.join(60_000);
        }
    }

    public void cut() throws IOException {
        relay.cut();
    }

    public void mend() throws IOException {
        relay.mend();
    }

    @Override
    public void close() throws IOException {
        CloseHelper.close(relay);
    }

    /** Its mistakes, and an address at which nothing is. */
    public final Map<String, String> allMistakes() throws Exception {
        Map<String, String> all = new HashMap<>(mistakes());
        String nowhere = relay == null ? address() + "/nowhere" : "127.0.0.1:" + Kafka.freePort();
        if (keys().contains(address())) {
            all.put(keys().replace(address(), nowhere), nowhere);
        }
        return all;
    }

    /** Fails unless these are the numbers from 1 on, as often and in the order that it promises. */
    public final void assertHas(List<Integer> found, int last, boolean mayHaveFailed) {
        Stream<Integer> each = mayHaveFailed && !isExact() ? found.stream().distinct() : found.stream();
        assertThat((isOrdered() ? each : each.sorted()).toList())
                .as(this::keys)
                .isEqualTo(IntStream.rangeClosed(1, last).boxed().toList());
    }

    /** The records {@code {"n":first}} and so on. */
    public static List<String> numbered(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> "{\"n\":" + n + "}")
                .toList();
    }

    public static List<Integer> numbers(List<String> records) {
        return records.stream()
                .map(record -> Json.parse(record).get("n").asInt())
                .toList();
    }

    /** Waits for something that a broker may hold back for a while, on a busy machine. */
    public static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(assertion);
    }
}
