package io.headrace.compare;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Makes JSON records in which every field varies, from a fixed seed. The records of {@code Workload} differ only in a
 * counter, so they would compress far better, and faster, than real ones.
 */
final class Bodies {
    static final int CLICK_BYTES = 100;
    static final int ORDER_BYTES = Trials.RECORD_BYTES;

    private static final List<String> EVENTS = List.of("view", "click", "search", "scroll", "cart", "buy");
    private static final List<String> REGIONS = List.of("north", "south", "east", "west", "centre");
    private static final List<String> TIERS = List.of("basic", "silver", "gold");
    private static final List<String> WORDS = List.of(
            "leave",
            "at",
            "the",
            "door",
            "gift",
            "wrap",
            "call",
            "before",
            "noon",
            "ring",
            "twice",
            "fragile",
            "side",
            "gate",
            "no",
            "invoice",
            "after",
            "six",
            "second",
            "floor",
            "with",
            "neighbour",
            "please",
            "urgent");

    private final Random random = new Random(1);
    private long millis = Instant.parse("2026-12-25T09:30:00Z").toEpochMilli();

    private Bodies() {}

    /** Events from a web shop's pages, of {@link #CLICK_BYTES} each. */
    static List<byte[]> clicks(long totalBytes) {
        return Stream.generate(new Bodies()::click)
                .limit(Math.max(1, totalBytes / CLICK_BYTES))
                .toList();
    }

    /** Orders of {@link #ORDER_BYTES} each, enough for a whole number of requests of {@code batch} records. */
    static List<byte[]> orders(long totalBytes, int batch) {
        return Stream.generate(new Bodies()::order)
                .limit(Math.max(1, totalBytes / ORDER_BYTES / batch) * batch)
                .toList();
    }

    /** The random id takes the room that is left, which is at least 17 hex digits. */
    private byte[] click() {
        String fields = "{\"at\":\"" + nextTime() + "\",\"user\":" + random.nextInt(100_000) + ",\"event\":\""
                + oneOf(EVENTS) + "\",\"item\":" + random.nextInt(5000) + ",\"id\":\"";
        return endAt(CLICK_BYTES, fields + hex() + hex());
    }

    /** The note takes the room that is left. */
    private byte[] order() {
        StringBuilder text = new StringBuilder("{\"id\":\"o-" + hex() + "\",\"at\":\"" + nextTime() + "\",\"region\":\""
                + oneOf(REGIONS) + "\",\"store\":" + random.nextInt(2000) + ",\"total\":"
                + random.nextInt(50_000) / 100.0
                + ",\"paid\":" + random.nextBoolean() + ",\"customer\":{\"id\":" + random.nextInt(1_000_000)
                + ",\"tier\":\"" + oneOf(TIERS) + "\"},\"items\":[" + random.nextInt(5000) + "," + random.nextInt(5000)
                + "],\"note\":\"");
        while (text.length() < ORDER_BYTES) {
            text.append(oneOf(WORDS)).append(' ');
        }
        return endAt(ORDER_BYTES, text.toString());
    }

    /** Cuts the last string short, and closes the string and the record. */
    private static byte[] endAt(int bytes, String open) {
        return (open.substring(0, bytes - 2) + "\"}").getBytes(US_ASCII);
    }

    private Instant nextTime() {
        millis += random.nextInt(20);
        return Instant.ofEpochMilli(millis);
    }

    private String hex() {
        return HexFormat.of().toHexDigits(random.nextLong());
    }

    private String oneOf(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
