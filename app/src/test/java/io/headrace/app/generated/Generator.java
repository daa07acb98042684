package io.headrace.app.generated;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes records of every shape from a seed. Each is {@code {"id":…,"text":…,"v":…}}, and some have typed columns too. */
final class Generator {
    /** The columns that {@link #typed} makes, with the type that each is converted to. */
    static final Map<String, String> TYPES = Map.of(
            "char",
            "char",
            "byte",
            "byte",
            "short",
            "short",
            "long",
            "long",
            "float",
            "float",
            "decimal",
            "decimal",
            "date",
            "date",
            "time",
            "time",
            "datetime",
            "datetime",
            "zoned",
            "zoned_datetime");

    private static final List<String> KEYS = List.of(
            "a",
            "b",
            "A",
            "a.b",
            "a b",
            "a/b",
            "a[0]",
            "*",
            "0",
            "it's",
            "\"q\"",
            "back\\slash",
            "Łódź",
            "東京",
            "🙂",
            "",
            " ",
            "x-y",
            "x_y",
            "<t>",
            "a,b",
            "line\nbreak",
            "null",
            "value",
            "1st");

    private static final List<String> TEXTS = List.of(
            "",
            " ",
            "plain",
            " padded ",
            "007",
            "true",
            "null",
            "a,b;c\td",
            "two\nlines",
            "\"quoted\"",
            "<a>&amp;",
            "=1+1",
            "Łódź 東京 🙂",
            "back\\slash",
            "{\"a\":1}",
            "2026-12-29",
            "bell\u0007");

    private static final List<String> OTHERS = List.of(
            "null",
            "true",
            "false",
            "0",
            "-1",
            "2147483648",
            "9007199254740993",
            "-9223372036854775808",
            "123456789012345678901234567890",
            "0.5",
            "-1.10",
            "1e9",
            "2.5E-3",
            "0.1234567890123456789012345");

    private final List<String> records = new ArrayList<>();
    private final Random random;

    private Generator(long seed) {
        random = new Random(seed);
    }

    /** The record at index n has the id n. */
    static List<String> records(long seed) {
        Generator generator = new Generator(seed);
        for (int i = 0; i < 150; i++) {
            generator.add(i % 5 == 0 ? generator.typed() : "", generator.value(1 + i % 4));
        }
        generator.addLarge();
        generator.add("", "\"the last record\"");
        return generator.records;
    }

    private void addLarge() {
        add(join(3000, i -> "\"c" + i + "\":" + scalar() + ",", ""), "0");
        add("", "[" + join(8000, i -> "{\"p\":" + random.nextInt(1000) + ".25}", ",") + "]");
        add("", "{\"k\":".repeat(500) + scalar() + "}".repeat(500));
        add("", "[".repeat(500) + scalar() + "]".repeat(500));
        add("", "\"" + "long text ".repeat(300_000) + "\"");
        // Each of these lists takes the flows half a minute, so the seed picks one.
        add(
                "",
                "["
                        + switch (random.nextInt(3)) {
                            case 0 -> join(1_000_000, i -> "1", ",");
                            case 1 -> join(2_000_000, i -> "2", ",");
                            default -> join(500_000, i -> "{}", ",");
                        }
                        + "]");
        add(join(1_450_000, i -> "\"_" + Integer.toString(i, Character.MAX_RADIX) + "\":1,", ""), "0");
    }

    private void add(String columns, String value) {
        int id = records.size();
        records.add("{\"id\":%d,\"text\":\"record %d\",%s\"v\":%s}".formatted(id, id, columns, value));
    }

    private String typed() {
        Instant moment = Instant.ofEpochMilli(1000 * random.nextLong(4_000_000_000L) + 1 + random.nextInt(999));
        return """
                "char":"é","byte":%d,"short":%d,"long":%d,"float":%d.5,"decimal":%d.25,"date":"%s","time":"10:%d:07",\
                "datetime":"%s","zoned":"2026-07-01T12:%d:01-05:00",\
                """.formatted(
                        random.nextInt(128),
                        random.nextInt(32_768),
                        random.nextLong() >> random.nextInt(64),
                        random.nextInt(1000),
                        random.nextLong(),
                        LocalDate.ofEpochDay(random.nextInt(40_000) - 10_000),
                        10 + random.nextInt(50),
                        moment,
                        10 + random.nextInt(50));
    }

    private String value(int depth) {
        int size = random.nextInt(5);
        return switch (depth == 0 ? 0 : random.nextInt(4)) {
            case 0 -> scalar();
            case 1 -> "[" + join(size, i -> value(depth - 1), ",") + "]";
            default ->
                random.ints(0, KEYS.size()).distinct().limit(size).boxed().toList().stream()
                        .map(key -> quote(KEYS.get(key)) + ":" + value(depth - 1))
                        .collect(Collectors.joining(",", "{", "}"));
        };
    }

    private String scalar() {
        return random.nextBoolean()
                ? quote(TEXTS.get(random.nextInt(TEXTS.size())))
                : OTHERS.get(random.nextInt(OTHERS.size()));
    }

    private static String quote(String text) {
        return TextNode.valueOf(text).toString();
    }

    private static String join(int count, IntFunction<String> part, String separator) {
        StringBuilder all = new StringBuilder();
        IntStream.range(0, count)
                .forEach(i -> all.append(i == 0 ? "" : separator).append(part.apply(i)));
        return all.toString();
    }
}
