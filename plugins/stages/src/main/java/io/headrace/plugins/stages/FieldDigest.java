package io.headrace.plugins.stages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Hashes values in the binary form that StreamSets gives them: numbers little-endian in the width of their type, times as
 * milliseconds in a long, and strings and decimals as UTF-8. For one thread.
 */
final class FieldDigest {
    private final MessageDigest digest;
    private final byte[] separator;
    private final Value scratch = new Value();

    FieldDigest(Hash.Algorithm algorithm, @Nullable String separator) {
        try {
            this.digest = MessageDigest.getInstance(algorithm.javaName);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this JVM lacks the algorithm " + algorithm.javaName, e);
        }
        this.separator = separator == null ? new byte[0] : separator.getBytes(UTF_8);
    }

    String ofAll(Collection<FieldNode> fields) {
        digest.reset();
        fields.forEach(field -> add(field.value(scratch), field.type()));
        return HexFormat.of().formatHex(digest.digest());
    }

    /** The digest of a value as that type. Throws an unchecked exception if the value does not fit the type. */
    String of(Value value, FieldType type) {
        digest.reset();
        add(value, type);
        return HexFormat.of().formatHex(digest.digest());
    }

    private void add(Value value, FieldType type) {
        switch (type) {
            case BOOLEAN -> addBits(value.bool() ? 1 : 0, 1);
            case CHAR -> value.string().chars().forEach(unit -> addBits(unit, Character.BYTES));
            case BYTE -> addBits(value.decimal().byteValueExact(), Byte.BYTES);
            case SHORT -> addBits(value.decimal().shortValueExact(), Short.BYTES);
            case INTEGER -> addBits(value.decimal().intValueExact(), Integer.BYTES);
            case LONG -> addBits(value.decimal().longValueExact(), Long.BYTES);
            case FLOAT -> addBits(Float.floatToRawIntBits((float) value.fraction()), Float.BYTES);
            case DOUBLE -> addBits(Double.doubleToRawLongBits(value.fraction()), Double.BYTES);
            case DATE, TIME, DATETIME -> addBits(requireNonNull(value.instant()).toEpochMilli(), Long.BYTES);
            case DECIMAL -> digest.update(value.decimal().toString().getBytes(UTF_8));
            case STRING -> digest.update(value.textBytes(), value.textStart(), value.textEnd() - value.textStart());
            case BYTE_ARRAY -> digest.update((byte[]) requireNonNull(value.object()));
            // StreamSets hashes nothing for a zoned time, which gives all of them one digest.
            case ZONED_DATETIME -> digest.update(value.string().getBytes(UTF_8));
            case MAP, LIST, LIST_MAP -> {}
        }
        digest.update(separator);
    }

    private void addBits(long bits, int bytes) {
        for (int i = 0; i < bytes; i++) {
            digest.update((byte) (bits >>> (Byte.SIZE * i)));
        }
    }
}
