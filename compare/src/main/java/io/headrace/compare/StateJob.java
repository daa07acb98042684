package io.headrace.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The three stateful jobs: their Headrace stage, their seeded input, and the output that both contenders must make of it. */
enum StateJob {
    /** One record in ten repeats an earlier one. */
    DEDUPE(Measure.STATE_DEDUPE, "{type: dedupe, key: <id>, within: 1h}"),
    COUNT(Measure.STATE_COUNT, "{type: aggregate, window: 1m, time: <at>, by: {user: <user>}, count: n}"),
    JOIN(Measure.STATE_JOIN, "{type: lookup, key: <user>, into: /customer, stream: users, streamKey: <id>}");

    /** The users of the records that close the windows, whose own windows are not checked. */
    static final String CLOSER = "closer";

    static final int PARTITIONS = StreamsApp.THREADS;
    private static final int COUNTED_USERS = 10_000;
    private static final int JOINED_USERS = 100_000;
    private static final long FIRST_MILLIS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    private static final long MINUTE_MILLIS = 60_000;

    /** A record. Kafka gets its key and time beside it, so that Kafka Streams need neither parse nor repartition it. */
    record Event(String key, int partition, long millis, String json) {}

    /** Some input, and its output. */
    record Backlog(List<Event> events, BodyDigest expected) {}

    final Measure measure;
    private final String stage;

    StateJob(Measure measure, String stage) {
        this.measure = measure;
        this.stage = stage;
    }

    String stage() {
        return stage.replaceAll("<(\\w+)>", "\"\\${record:value('/$1')}\"");
    }

    /** The rows that the job looks up. */
    List<Event> table() {
        return IntStream.range(0, this == JOIN ? JOINED_USERS : 0)
                .mapToObj(user -> event("u" + user, FIRST_MILLIS, customer("u" + user)))
                .toList();
    }

    /** Each backlog of a round has its own number. Its records are a millisecond apart, and later than those of the one before. */
    Backlog backlog(int number, int records) {
        Random random = new Random(number);
        List<Event> events = new ArrayList<>();
        BodyDigest expected = new BodyDigest();
        Map<List<Object>, Long> counts = new HashMap<>();
        long millis = FIRST_MILLIS + number * (records + 5 * MINUTE_MILLIS);
        for (int i = 0; i < records; i++, millis++) {
            if (this == DEDUPE && i % 10 == 9) {
                events.add(events.get(random.nextInt(i)));
                continue;
            }
            String id = HexFormat.of().toHexDigits(random.nextLong());
            String user = "u" + random.nextInt(this == JOIN ? JOINED_USERS : COUNTED_USERS);
            String json = click(id, user, millis);
            events.add(event(this == DEDUPE ? id : user, millis, json));
            switch (this) {
                case DEDUPE -> expected.add(json.getBytes(UTF_8));
                case JOIN -> expected.add(joined(json, customer(user)).getBytes(UTF_8));
                case COUNT -> counts.merge(List.of(millis / MINUTE_MILLIS * MINUTE_MILLIS, user), 1L, Long::sum);
            }
        }
        counts.forEach((window, count) -> expected.add(
                counted((Long) window.get(0), (String) window.get(1), count).getBytes(UTF_8)));
        for (int partition = 0; this == COUNT && partition < PARTITIONS; partition++) {
            long later = millis + 2 * MINUTE_MILLIS;
            events.add(new Event(CLOSER, partition, later, click("0", CLOSER, later)));
        }
        return new Backlog(events, expected);
    }

    static String joined(String record, String customer) {
        return record.substring(0, record.length() - 1) + ",\"customer\":" + customer + "}";
    }

    static String counted(long startMillis, String user, long count) {
        return "{\"windowStart\":\"" + Instant.ofEpochMilli(startMillis) + "\",\"windowEnd\":\""
                + Instant.ofEpochMilli(startMillis + MINUTE_MILLIS) + "\",\"user\":\"" + user + "\",\"n\":" + count
                + "}";
    }

    /** Adds a record of the output to a digest, unless it is a closer's. */
    static void check(byte[] bytes, int start, int length, BodyDigest digest) {
        if (!new String(bytes, start, length, ISO_8859_1).contains(CLOSER)) {
            digest.add(bytes, start, length);
        }
    }

    private static Event event(String key, long millis, String json) {
        return new Event(key, Math.floorMod(key.hashCode(), PARTITIONS), millis, json);
    }

    private static String click(String id, String user, long millis) {
        return "{\"id\":\"" + id + "\",\"user\":\"" + user + "\",\"at\":" + millis
                + ",\"event\":\"view\",\"page\":\"/items/" + millis % 5000 + "\"}";
    }

    private static String customer(String user) {
        return "{\"id\":\"" + user + "\",\"name\":\"Customer " + user + "\",\"tier\":\"gold\"}";
    }
}
