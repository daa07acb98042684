package io.headrace.compare;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;

/** An order that the part {@code lake} writes. It is a function of its number, so that two processes make the same ones. */
record LakeOrder(
        long id, Instant at, String customer, String status, String note, long quantity, double price, boolean paid) {
    private static final Instant FIRST = Instant.parse("2026-01-01T00:00:00Z");
    private static final List<String> STATUSES = List.of("new", "packed", "shipped", "returned");

    static LakeOrder of(long id, int version) {
        SplittableRandom random = new SplittableRandom(id * 1009 + version);
        return new LakeOrder(
                id,
                FIRST.plusMillis(7 * id),
                "customer-" + random.nextInt(100_000),
                STATUSES.get(random.nextInt(STATUSES.size())),
                "order " + HexFormat.of().toHexDigits(random.nextLong()),
                1 + random.nextInt(9),
                random.nextInt(100_000) / 100.0,
                random.nextBoolean());
    }

    String json() {
        return "{\"id\":" + id + ",\"at\":\"" + at + "\",\"customer\":\"" + customer + "\",\"status\":\"" + status
                + "\",\"note\":\"" + note + "\",\"quantity\":" + quantity + ",\"price\":" + price + ",\"paid\":" + paid
                + "}";
    }
}
