package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Db;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The records of every trial: orders of 250 bytes of JSON, numbered from 1. */
final class Orders {
    static final int BYTES = 250;

    /** The columns of a table whose rows, as JSON, are these orders. */
    static final String COLUMNS =
            "n int PRIMARY KEY, id varchar(20), region varchar(20), store int, total decimal(8,2), customer varchar(40), item varchar(40), note varchar(200)";

    private static final String ID_PREFIX = "order-";
    private static final int ID_DIGITS = 7;

    /** An order without its number and its note. */
    private static final int FIXED_BYTES = 131;

    /** The records in one file or object. */
    static final int PER_FILE = 100_000;

    private Orders() {}

    static String json(int number) {
        return new String(ofRow(row(number)), UTF_8);
    }

    /** The note makes up for the length of the number. */
    private static Object[] row(int number) {
        String digits = Integer.toString(number);
        String id = ID_PREFIX + "0".repeat(ID_DIGITS - digits.length()) + digits;
        return new Object[] {
            digits,
            id,
            "north",
            "1042",
            "129.95",
            "Ada Lindqvist",
            "fountain pen",
            "x".repeat(BYTES - FIXED_BYTES - digits.length())
        };
    }

    /** A row with the {@link #COLUMNS} as JSON. The orders' texts need no escapes. */
    static byte[] ofRow(Object[] row) {
        return ("{\"n\":" + row[0] + ",\"id\":\"" + row[1] + "\",\"region\":\"" + row[2] + "\",\"store\":" + row[3]
                        + ",\"total\":" + row[4] + ",\"customer\":\"" + row[5] + "\",\"item\":\"" + row[6]
                        + "\",\"note\":\"" + row[7] + "\"}")
                .getBytes(UTF_8);
    }

    static List<String> first(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(Orders::json).toList();
    }

    /** The first orders in batches of this size. */
    static Stream<List<String>> batches(int count, int size) {
        return IntStream.iterate(0, done -> done < count, done -> done + size)
                .mapToObj(done -> IntStream.rangeClosed(done + 1, Math.min(count, done + size))
                        .mapToObj(Orders::json)
                        .toList());
    }

    /** The same batches, each with a line for every order. */
    static List<byte[]> lines(int count, int size) {
        return batches(count, size)
                .map(batch -> (String.join("\n", batch) + "\n").getBytes(UTF_8))
                .toList();
    }

    /** Inserts the first orders into the table {@code t}, in transactions of 1,000. */
    static void insert(Db db, int count) {
        List<String> statements = new ArrayList<>();
        for (int done = 0; done < count; done += 1000) {
            statements.add(IntStream.rangeClosed(done + 1, Math.min(count, done + 1000))
                    .mapToObj(number ->
                            Stream.of(row(number)).map(String::valueOf).collect(Collectors.joining("','", "('", "')")))
                    .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
        }
        db.run(statements.toArray(String[]::new));
    }

    /** Fails unless these texts hold the id of each of the first orders once, in any order. */
    static void check(Stream<String> arrived, int count) {
        BitSet seen = new BitSet();
        arrived.forEach(text -> {
            int digits = text.indexOf(ID_PREFIX) + ID_PREFIX.length();
            if (digits < ID_PREFIX.length() || text.length() < BYTES / 2) {
                throw new AssertionError("This is not an order: " + text);
            }
            int number = Integer.parseInt(text, digits, digits + ID_DIGITS, 10);
            if (number < 1 || number > count || seen.get(number)) {
                throw new AssertionError("Order " + number + " arrived twice, or was never sent.");
            }
            seen.set(number);
        });
        assertThat(seen.cardinality()).as("orders that arrived").isEqualTo(count);
    }
}
