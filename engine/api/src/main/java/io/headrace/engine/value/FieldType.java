package io.headrace.engine.value;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** The types of fields, by their StreamSets names. */
public enum FieldType {
    BOOLEAN,
    CHAR,
    BYTE,
    SHORT,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    BYTE_ARRAY,
    DATE,
    TIME,
    DATETIME,
    ZONED_DATETIME,
    MAP,
    LIST,
    LIST_MAP;

    /** The type that a field's JSON shows. Null is a null string. */
    public static FieldType of(Value value) {
        return switch (value.kind()) {
            case NULL, TEXT -> STRING;
            case BOOLEAN -> BOOLEAN;
            case WHOLE -> value.whole() == (int) value.whole() ? INTEGER : LONG;
            case FRACTION -> DOUBLE;
            case OBJECT -> ofObject(requireNonNull(value.object()));
        };
    }

    static FieldType ofObject(Object object) {
        return object instanceof Map
                ? MAP
                : object instanceof List
                        ? LIST
                        : object instanceof BigDecimal
                                ? DECIMAL
                                : object instanceof byte[]
                                        ? BYTE_ARRAY
                                        : object instanceof LocalDate
                                                ? DATE
                                                : object instanceof LocalTime
                                                        ? TIME
                                                        : object instanceof Instant ? DATETIME : ZONED_DATETIME;
    }

    /** Whether a JSON string with this text can stand for a value of this type. */
    public boolean holds(String text) {
        try {
            restore(new Value().set(text));
            return this == CHAR || this == FLOAT || this == DOUBLE || (compareTo(STRING) >= 0 && compareTo(MAP) < 0);
        } catch (DateTimeException | IllegalArgumentException | RecordFault e) {
            return false;
        }
    }

    /** Turns a value that was read from JSON back into this type. */
    public void restore(Value value) {
        if (value.isNull()) {
            return;
        }
        switch (this) {
            case DECIMAL -> value.set(value.decimal());
            case FLOAT, DOUBLE -> {
                if (value.kind() == Value.Kind.TEXT) {
                    value.setFraction(Double.parseDouble(value.string()));
                }
            }
            case BYTE_ARRAY -> value.set(Base64.getDecoder().decode(value.string()));
            case DATE -> value.set(LocalDate.parse(value.string()));
            case TIME -> value.set(LocalTime.parse(value.string()));
            case DATETIME -> value.set(Trees.instant(value.string()));
            case ZONED_DATETIME -> value.set(OffsetDateTime.parse(value.string()));
            default -> {}
        }
    }
}
