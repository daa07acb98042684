package io.headrace.plugins.files.sample;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.SplittableRandom;

/** The kinds of value that a {@code generator} source makes. */
public enum GeneratedKind {
    STRING,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    BOOLEAN,
    DATE,
    TIME,
    DATETIME,
    ZONED_DATETIME,
    BYTE_ARRAY,
    UUID,
    SEQUENCE;

    private static final long SECONDS_PER_DAY = 86_400;
    private static final long FIRST_DAY = LocalDate.of(1990, 1, 1).toEpochDay();
    private static final long END_DAY = LocalDate.of(2021, 1, 1).toEpochDay();
    private static final int DECIMAL_PRECISION = 10;
    private static final int DECIMAL_SCALE = 2;
    private static final long MOST_UNSCALED = 9_999_999_999L;
    private static final int RANDOM_BYTES = 16;

    /** Appends a value for the record with this number, counted from 0. */
    void put(long number, SplittableRandom random, Item item) {
        switch (this) {
            case STRING, UUID -> item.putUuid(uuid(random));
            case INTEGER -> item.putWhole(random.nextInt(), FieldType.INTEGER);
            case LONG -> item.putWhole(random.nextLong(), FieldType.LONG);
            case FLOAT -> item.putFloat(random.nextFloat());
            case DOUBLE -> item.putDouble(random.nextDouble());
            case DECIMAL ->
                item.putDecimal(
                        BigDecimal.valueOf(random.nextLong(-MOST_UNSCALED, MOST_UNSCALED + 1), DECIMAL_SCALE),
                        DECIMAL_PRECISION);
            case BOOLEAN -> item.value.append(Boolean.toString(random.nextBoolean()));
            case DATE -> item.putDate(random.nextLong(FIRST_DAY, END_DAY));
            case TIME -> item.putTime(random.nextLong(SECONDS_PER_DAY), 1);
            case DATETIME -> item.putMoment(moment(random));
            case ZONED_DATETIME ->
                item.putTyped(
                        Trees.text(moment(random).atOffset(ZoneOffset.ofHours(random.nextInt(-12, 15)))),
                        FieldType.ZONED_DATETIME);
            case BYTE_ARRAY -> item.putBytes(bytes(random));
            case SEQUENCE -> item.putWhole(number, FieldType.LONG);
        }
    }

    private static Instant moment(SplittableRandom random) {
        return Instant.ofEpochSecond(random.nextLong(FIRST_DAY * SECONDS_PER_DAY, END_DAY * SECONDS_PER_DAY));
    }

    private static byte[] bytes(SplittableRandom random) {
        byte[] bytes = new byte[RANDOM_BYTES];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Sets the version and variant bits of a random UUID. The JDK's own cannot be seeded. */
    private static byte[] uuid(SplittableRandom random) {
        byte[] bytes = bytes(random);
        bytes[6] = (byte) ((bytes[6] & 0x0F) | 0x40);
        bytes[8] = (byte) ((bytes[8] & 0x3F) | 0x80);
        return bytes;
    }
}
